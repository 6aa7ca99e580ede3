"""The corpus step: several views of each mention become one short vector, and the vectors clusters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma_core.errors import InputError
from owner_bridge.bic import Search
from owner_bridge.clustering import Clustering, cluster
from owner_bridge.masked_model import VIEWS_READING
from owner_bridge.projection import Vectors, principal_axes, unit
from owner_bridge.word_profiles import WordScores, merge_synonyms

_MASK_WEIGHT = 1.5
_DIMENSIONS = 48
_MOST_ANCHORS = 3000
_NEIGHBOURS_PER_ROOT_ANCHOR = 0.5
_SMOOTHING_ROUNDS = 3
_MOST_CLUSTERS = 36
_CHUNK = 2048


class View(NamedTuple):
    """A vector for each mention, and its share of the distance between two. A row of zeros means unknown."""

    vectors: NDArray[Any]
    weight: float = 1.0


def standard_views(states: NDArray[np.float16], text_vectors: NDArray[Any]) -> list[View]:
    """The views in the packed encoder's states, and a sentence embedding of each mention's own text.

    Their weights add up to 6. Append any further view, such as the embedding of an LLM's free-form type.
    """
    masks = len(VIEWS_READING.templates)
    views = [View(states[:, index], _MASK_WEIGHT if index < masks else 1) for index in range(states.shape[1])]
    return [*views, View(text_vectors)]


@dataclass(frozen=True)
class ViewSpace:
    """What is learnt from a sample of mentions, the anchors. A mention's place depends on this alone."""

    view_means: list[Vectors]
    axes: Vectors
    anchors: Vectors
    smoothed_anchors: Vectors

    @classmethod
    def fit(cls, anchor_views: Sequence[View], *, seed: int = 0) -> "ViewSpace":
        means = view_means(anchor_views)
        joined = joined_views(anchor_views, means)
        axes = principal_axes(joined - joined.mean(axis=0), _DIMENSIONS, seed)
        anchors = unit(joined @ axes)
        space = cls(means, axes, anchors, anchors)
        neighbours = space._neighbours(anchors)
        # Placing a mention is the last round.
        for _ in range(_SMOOTHING_ROUNDS - 1):
            space = replace(space, smoothed_anchors=space.smoothed_anchors[neighbours].mean(axis=1))
        return space

    def place(self, views: Sequence[View]) -> Vectors:
        """A unit vector for each mention: the mean of its nearest anchors."""
        placed = np.empty((len(views[0].vectors), self.axes.shape[1]), dtype=np.float32)
        for start in range(0, len(placed), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            projected = joined_views(_rows(views, chunk), self.view_means) @ self.axes
            placed[chunk] = unit(self.smoothed_anchors[self._neighbours(projected)].mean(axis=1))
        return placed

    def _neighbours(self, projected: Vectors) -> NDArray[np.intp]:
        count = max(1, round(_NEIGHBOURS_PER_ROOT_ANCHOR * math.sqrt(len(self.anchors))))
        # Sorted, so that the same neighbours give the very same mean.
        return np.sort(np.argpartition(projected @ self.anchors.T, -count, axis=1)[:, -count:], axis=1)


class ViewClusters(NamedTuple):
    vectors: Vectors
    clustering: Clustering


def cluster_views(
    views: Sequence[View],
    mention_texts: Sequence[str],
    predicted_words: Sequence[WordScores],
    *,
    k: int | None = None,
    search: Search = "brute-force",
    with_raw_types: bool = False,
    seed: int = 0,
) -> ViewClusters:
    """Join, smooth and cluster the views. There are never more clusters than distinct strings.

    Unless `k` is given, clusters with the same predicted words are then merged.
    """
    if not views or any(len(view.vectors) != len(mention_texts) for view in views):
        raise InputError(f"Give at least one view, each with a row for all {len(mention_texts)} mentions.")
    anchors = _one_of_each_string(mention_texts, seed)
    space = ViewSpace.fit(_rows(views, anchors), seed=seed) if len(anchors) else None
    vectors = space.place(views) if space else np.zeros((0, _DIMENSIONS), dtype=np.float32)
    clustering = cluster(
        vectors,
        k=k,
        search=search,
        penalty="before-smoothing" if with_raw_types else "smoothed",
        most_clusters=_MOST_CLUSTERS,
        fit_on=anchors,
        # Smoothed, an LLM's types are tight knots. Every further cluster gains alike, so k would be chance.
        measure_on=space.anchors if space and with_raw_types else None,
        seed=seed,
    )
    if k is None:
        clustering = merge_synonyms(clustering, predicted_words)
    return ViewClusters(vectors, clustering)


def _one_of_each_string(texts: Sequence[str], seed: int) -> NDArray[np.intp]:
    """A frequent string would otherwise be its own neighbourhood, and then its own type."""
    chosen: dict[str, int] = {}
    for index in np.random.default_rng(seed).permutation(len(texts)):
        chosen.setdefault(texts[index].casefold(), index)
    return np.array(sorted(list(chosen.values())[:_MOST_ANCHORS]), dtype=np.intp)


def _rows(views: Sequence[View], rows: slice | NDArray[np.intp]) -> list[View]:
    return [View(view.vectors[rows].astype(np.float32), view.weight) for view in views]


def view_means(views: Sequence[View]) -> list[Vectors]:
    return [_mean_of_known(view.vectors) for view in views]


def _mean_of_known(vectors: NDArray[Any]) -> Vectors:
    known = max(1, np.count_nonzero(vectors.any(axis=1)))
    return np.asarray(vectors.sum(axis=0, dtype=np.float64) / known, dtype=np.float32)


def joined_views(views: Sequence[View], means: Sequence[Vectors]) -> Vectors:
    return np.hstack(
        [
            unit(view.vectors.astype(np.float32) - mean)
            * view.vectors.any(axis=1, keepdims=True)
            * math.sqrt(view.weight)
            for view, mean in zip(views, means, strict=True)
        ]
    )
