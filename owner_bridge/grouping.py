"""Three ways to sort a corpus's mentions into named groups. A mention's label is the LLM's, or empty."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from onoma_core.documents import Entity
from onoma_core.embeddings import Embedder
from onoma_core.model_outputs import ModelOutputs
from onoma_core.settings import Settings
from owner_bridge.cached_encoder import encode_mentions
from owner_bridge.clustering import Clustering, cluster
from owner_bridge.label_set import Group
from owner_bridge.masked_model import PAPER_READING, VIEWS_READING
from owner_bridge.naming import name_clusters
from owner_bridge.projection import Vectors
from owner_bridge.prompt_rows import MarkedText
from owner_bridge.views import View, cluster_views, standard_views
from owner_bridge.word_profiles import WordScores

_UNTYPED = "entity"
_TYPICAL_MENTIONS = 5
_RAW_TYPE_VIEW_WEIGHT = 4
# The LLM's type counts as one more word predicted for the mention, with this probability.
_RAW_TYPE_WORD_SCORE = 0.6


@dataclass(frozen=True)
class Grouping:
    """`vectors` has a row per mention, if they were encoded."""

    groups: list[Group]
    vectors: Vectors | None = None
    bic_by_k: dict[int, float] = field(default_factory=dict)


def group_by_raw_type(mentions: Sequence[Entity]) -> Grouping:
    """Each type that the LLM wrote is a group of its own."""
    members: dict[str, list[int]] = {}
    for number, mention in enumerate(mentions):
        members.setdefault(mention.label or _UNTYPED, []).append(number)

    def commonest(numbers: list[int]) -> tuple[str, ...]:
        return tuple(
            text for text, _ in Counter(mentions[n].text for n in numbers).most_common(_TYPICAL_MENTIONS)
        )

    return Grouping([Group(name, (), commonest(numbers), numbers) for name, numbers in members.items()])


async def group_by_mask(
    texts: Sequence[MarkedText], mentions: Sequence[Entity], outputs: ModelOutputs, settings: Settings
) -> Grouping:
    """OWNER as in the paper: k-means on the state of one mask."""
    if not mentions:
        return Grouping([])
    states, words = await encode_mentions(outputs, settings.encoder, PAPER_READING, texts)
    vectors = states[:, 0].astype(np.float32)
    clustering = cluster(
        vectors, k=settings.clusters, search=settings.search, penalty=settings.penalty, seed=settings.seed
    )
    return _named(clustering, vectors, mentions, words)


async def group_by_views(
    texts: Sequence[MarkedText],
    mentions: Sequence[Entity],
    raw_types: Sequence[Mapping[str, float]],
    embedder: Embedder,
    settings: Settings,
) -> Grouping:
    """k-means on several views of each mention. One is its `raw_types`: the LLM's, each with its share."""
    if not mentions:
        return Grouping([])
    states, words = await encode_mentions(embedder.outputs, settings.encoder, VIEWS_READING, texts)
    strings = [mention.text for mention in mentions]
    views = standard_views(states, await embedder.embed(strings))
    if names := sorted({name for shares in raw_types for name in shares}):
        vector_of = dict(zip(names, await embedder.embed(names), strict=True))
        unknown = np.zeros_like(vector_of[names[0]])
        meanings = [sum((s * vector_of[name] for name, s in shares.items()), unknown) for shares in raw_types]
        views.append(View(np.array(meanings), _RAW_TYPE_VIEW_WEIGHT))
        words = [
            scores | {name: scores.get(name, 0) + _RAW_TYPE_WORD_SCORE * s for name, s in shares.items()}
            for scores, shares in zip(words, raw_types, strict=True)
        ]
    found = cluster_views(
        views,
        strings,
        words,
        k=settings.clusters,
        search=settings.search,
        with_raw_types=bool(names),
        seed=settings.seed,
    )
    return _named(found.clustering, found.vectors, mentions, words)


def _named(
    clustering: Clustering, vectors: Vectors, mentions: Sequence[Entity], words: Sequence[WordScores]
) -> Grouping:
    names = name_clusters(clustering.labels, vectors, [mention.text for mention in mentions], words)
    members = (
        np.flatnonzero(clustering.labels == number).tolist() for number in np.unique(clustering.labels)
    )
    groups = [
        Group(named.name, named.alternatives, named.typical_mentions, numbers)
        for named, numbers in zip(names, members, strict=True)
    ]
    return Grouping(groups, vectors, clustering.bic_by_k)
