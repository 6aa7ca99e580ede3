"""Reads candidate mentions with the encoder: where each lies, and which labels its predicted words suit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from onoma_core.embeddings import Embedder
from onoma_core.labels import LabelSet
from owner_bridge.cached_encoder import encode_mentions
from owner_bridge.masked_model import VIEWS_READING
from owner_bridge.projection import unit
from owner_bridge.prompt_rows import MarkedText
from owner_bridge.views import View, standard_views


class ReadMentions(NamedTuple):
    """`fit` has a row per mention and a column per label."""

    views: list[View]
    fit: np.ndarray


async def read_against_labels(
    texts: Sequence[MarkedText], labels: LabelSet, encoder: str, embedder: Embedder
) -> ReadMentions:
    """There must be at least one mention."""
    states, words = await encode_mentions(embedder.outputs, encoder, VIEWS_READING, texts)
    strings = [text[start:end] for text, spans in texts for start, end in spans]
    definitions = [f"{labels.shown(label.name)}: {label.description}".strip(": ") for label in labels]
    meanings = (await embedder.embed(labels.shown_names) + await embedder.embed(definitions)) / 2
    vocabulary = sorted({word for scores in words for word in scores})
    vector_of = dict(zip(vocabulary, await embedder.embed(vocabulary), strict=True))
    nothing = np.zeros(meanings.shape[1])
    predicted = [
        sum((share * vector_of[word] for word, share in scores.items()), nothing) for scores in words
    ]
    return ReadMentions(
        standard_views(states, await embedder.embed(strings)), unit(np.array(predicted)) @ meanings.T
    )
