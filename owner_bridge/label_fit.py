"""Reads candidate mentions with the encoder: where each lies, and which labels its predicted words suit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex
from scipy.special import softmax

from onoma_core.embeddings import Embedder
from onoma_core.labels import LabelSet
from owner_bridge.cached_encoder import encode_mentions
from owner_bridge.masked_model import VIEWS_READING
from owner_bridge.projection import unit
from owner_bridge.prompt_rows import MarkedText
from owner_bridge.views import View, standard_views

_NEGATION = regex.compile(r"\b(?:not|no other)\b")
_ABOUT_NAMES = frozenset({"title", "named", "kind"})
_SHARPNESS = 10


class ReadMentions(NamedTuple):
    """The arrays have a row per mention and a column per label.

    `fit` is the similarity between the label and the mention's predicted words as a whole. In `votes`, each
    of those words is shared out among the labels by their nearest keyword.
    """

    views: list[View]
    fit: np.ndarray
    votes: np.ndarray


async def read_against_labels(
    texts: Sequence[MarkedText], labels: LabelSet, encoder: str, embedder: Embedder
) -> ReadMentions:
    """There must be at least one mention."""
    states, words = await encode_mentions(embedder.outputs, encoder, VIEWS_READING, texts)
    strings = [text[start:end] for text, spans in texts for start, end in spans]
    definitions = [f"{labels.shown(label.name)}: {label.description}".strip(": ") for label in labels]
    meanings = (await embedder.embed(labels.shown_names) + await embedder.embed(definitions)) / 2
    vocabulary = sorted({word for scores in words for word in scores})
    vectors = (await embedder.embed(vocabulary)).reshape(len(vocabulary), meanings.shape[1])
    keywords = [await embedder.embed(_keywords(labels.shown(x.name), x.description)) for x in labels]
    nearest = np.column_stack([(vectors @ each.T).max(axis=1) for each in keywords])

    def averaged(rows: np.ndarray) -> np.ndarray:
        """For each mention, the mean of its predicted words' rows."""
        row_of, nothing = dict(zip(vocabulary, rows, strict=True)), np.zeros(rows.shape[1])
        sums = [sum((share * row_of[word] for word, share in scores.items()), nothing) for scores in words]
        return np.array(sums) / [[sum(scores.values()) or 1] for scores in words]

    return ReadMentions(
        standard_views(states, await embedder.embed(strings)),
        unit(averaged(vectors)) @ meanings.T,
        averaged(softmax(_SHARPNESS * nearest, axis=1)),
    )


def _keywords(name: str, description: str) -> list[str]:
    """In "the title of a song or film", both song and film stand for the label."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    affirmed = _NEGATION.split(description)[0]
    words = regex.findall(r"\w+", affirmed)
    return [name, *(word for word in words if word.lower() not in ENGLISH_STOP_WORDS | _ABOUT_NAMES)]
