"""k-means over mention vectors, with k given or chosen by BIC."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onoma_core.errors import InputError
from owner_bridge.bic import Penalty, Search, bic, brute_force_search, ternary_search
from owner_bridge.projection import Vectors, principal_axes

MOST_CLUSTERS = 50

_MOST_FITTED = 10_000
_SEARCH_DIMENSIONS = 64
_FINAL_RESTARTS = 10
# BIC falls without bound as k nears the number of points, so a small input needs a lower ceiling.
_CLUSTERS_PER_ROOT_POINT = 1.3

Labels = NDArray[np.intp]


@dataclass(frozen=True)
class Clustering:
    """Clusters are numbered from the largest. `bic_by_k` is empty when there was no search."""

    labels: Labels
    bic_by_k: dict[int, float]

    @property
    def k(self) -> int:
        return len(np.unique(self.labels))

    def merged(self, groups: Sequence[int] | Labels) -> "Clustering":
        """Join the clusters that have the same number in `groups`, which has one for each cluster."""
        group_of = np.asarray(groups, dtype=np.intp)
        by_size = np.argsort(-np.bincount(group_of[self.labels]), kind="stable")
        renumbered = np.argsort(by_size)[group_of]
        return replace(self, labels=renumbered[self.labels])


def cluster(
    vectors: NDArray[Any],
    *,
    k: int | None = None,
    search: Search = "ternary",
    penalty: Penalty = "authors",
    most_clusters: int = MOST_CLUSTERS,
    fit_on: NDArray[np.intp] | None = None,
    measure_on: Vectors | None = None,
    seed: int = 0,
) -> Clustering:
    """Cluster the rows of `vectors`. There are never more clusters than distinct rows, whatever `k` is.

    The centroids are fitted on the rows `fit_on`: by default all, or a sample of 10,000. The search measures
    their error on `measure_on`, if given: another vector for each of those rows.
    """
    if (wanted := most_clusters if k is None else k) < 1:
        raise InputError(f"Cannot make {wanted} clusters. Ask for at least 1.")
    if len(vectors) == 0:
        return Clustering(np.zeros(0, dtype=np.intp), {})
    if fit_on is None:
        fit_on = np.sort(np.random.default_rng(seed).permutation(len(vectors))[:_MOST_FITTED])
    means = _KMeans(vectors[fit_on].astype(np.float32), measure_on, seed)
    curve: dict[int, float] = {}
    if k is None:
        curve = _bic_curve(means, search, penalty, most_clusters)
        k = min(curve, key=curve.__getitem__)
    centroids = means.centroids(min(k, means.distinct))
    used, labels = np.unique(_nearest(vectors, centroids), return_inverse=True)
    return Clustering(labels, curve).merged(np.arange(len(used)))


def _nearest(vectors: NDArray[Any], centroids: Vectors) -> Labels:
    return np.argmin((centroids**2).sum(axis=1) - 2 * (vectors @ centroids.T), axis=1)


class _KMeans:
    """Runs on the leading principal components, but measures its error among all the dimensions."""

    def __init__(self, points: Vectors, measured: Vectors | None, seed: int) -> None:
        self.points = points
        self.distinct = len({point.tobytes() for point in points})
        self._seed = seed
        self._reduced = points - points.mean(axis=0)
        self._centred = self._reduced if measured is None else measured - measured.mean(axis=0)
        self._total_error = float(np.square(self._centred).sum(dtype=np.float64))
        if points.shape[1] > _SEARCH_DIMENSIONS:
            self._reduced = self._reduced @ principal_axes(self._reduced, _SEARCH_DIMENSIONS, seed)

    def squared_error(self, k: int) -> float:
        means, sizes = _group_means(self._centred, self._labels(k, restarts=1))
        return self._total_error - float(sizes @ np.square(means).sum(axis=1, dtype=np.float64))

    def centroids(self, k: int) -> Vectors:
        return _group_means(self.points, self._labels(k, restarts=_FINAL_RESTARTS))[0]

    def _labels(self, k: int, restarts: int) -> Labels:
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning

        # Points that differ only by rounding leave clusters empty, and those are dropped.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return KMeans(k, n_init=restarts, random_state=self._seed).fit_predict(self._reduced)


def _group_means(points: Vectors, labels: Labels) -> tuple[Vectors, NDArray[np.intp]]:
    groups, sizes = np.unique(labels, return_counts=True)
    return np.stack([points[labels == group].mean(axis=0) for group in groups]), sizes


def _bic_curve(means: _KMeans, search: Search, penalty: Penalty, most_clusters: int) -> dict[int, float]:
    count = len(means.points)
    most = min(most_clusters, means.distinct, round(_CLUSTERS_PER_ROOT_POINT * math.sqrt(count)))

    def bic_of(k: int) -> float:
        return bic(means.squared_error(k), count, k, penalty)

    if search == "ternary":
        return ternary_search(bic_of, math.isqrt(count), most)
    return brute_force_search(bic_of, most)
