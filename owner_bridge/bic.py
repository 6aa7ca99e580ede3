"""The Bayesian information criterion for k-means, and the two searches for its minimum."""

import math
from collections.abc import Callable
from typing import Literal

Penalty = Literal["authors", "paper", "smoothed", "before-smoothing"]
Search = Literal["ternary", "brute-force"]

_AUTHORS_FOLDS = 5
# Smoothing makes neighbours near copies of each other, so they are worth few independent points.
# At 40, one more cluster must remove 9% of the remaining variance, and at 140 it must remove 3.5%.
_FIXED_POINTS = {"smoothed": 40, "before-smoothing": 140}
# Below e, a smaller sample would be penalised less, and below 1 rewarded.
_FEWEST_POINTS = 3


def bic(squared_error: float, points: int, k: int, penalty: Penalty) -> float:
    """n ln(mean squared error) + k ln n, where the penalty says what n is.

    For OWNER's paper it is the number of points. The authors' code computes BIC on one fold of five, which
    amounts to a fifth of that.
    """
    counted = {"paper": points, "authors": points / _AUTHORS_FOLDS, **_FIXED_POINTS}[penalty]
    n = max(counted, _FEWEST_POINTS)
    return n * math.log(max(squared_error / points, 1e-12)) + k * math.log(n)


def brute_force_search(bic_of: Callable[[int], float], most: int) -> dict[int, float]:
    """The BIC of every k from 2 to `most`."""
    return {k: bic_of(k) for k in range(min(2, most), most + 1)}


def ternary_search(bic_of: Callable[[int], float], first_high: int, most: int) -> dict[int, float]:
    """The BIC of each k that OWNER's search visits. Its interval may grow from `first_high` up to `most`."""
    curve: dict[int, float] = {}

    def lowest(*candidates: int) -> int:
        curve.update({k: bic_of(k) for k in candidates if k not in curve})
        return min(candidates, key=curve.__getitem__)

    low, high, may_grow = 1, min(max(first_high, 6), most), True
    while high - low >= 5:
        step = (high - low) // 3
        left, right = low + step, high - step
        best = lowest(low, left, right, high)
        may_grow = may_grow and best == high < most
        if may_grow:
            high = min(high + step, most)
        else:
            low, high = {low: (low, left), left: (low, right), right: (left, high), high: (right, high)}[best]
    lowest(*range(low, high + 1))
    return dict(sorted(curve.items()))
