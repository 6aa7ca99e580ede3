"""Intervals and tests for F1, with the document as the unit.

Counts have a row per document, and three columns per run: correct, predicted and gold. The figure is the
mean of the runs' F1. Equal rows are drawn together, so the time barely grows with the documents.
"""

from collections.abc import Sequence

import numpy as np

_RESAMPLES = 1000
_BATCHES_OF_SWAPS = 10

Interval = tuple[float, float]


def f1_interval(counts: np.ndarray) -> Interval:
    """The 95% percentile bootstrap interval."""
    return _middle(_mean_f1(_resampled_totals(counts))) if len(counts) else (0.0, 0.0)


def difference_interval(first: np.ndarray, second: np.ndarray) -> Interval:
    """Of the second's F1 less the first's. Both sides get the same resamples."""
    totals = np.hsplit(_resampled_totals(np.hstack([first, second])), 2)
    return _middle(_mean_f1(totals[1]) - _mean_f1(totals[0]))


def paired_p_value(first: np.ndarray, second: np.ndarray) -> float:
    """Two-sided approximate randomisation: how often swapping documents' results makes as large a gap."""
    ours, theirs = first.sum(axis=0), second.sum(axis=0)
    gap = abs(_mean_f1(theirs) - _mean_f1(ours))
    rows, frequencies = np.unique(second - first, axis=0, return_counts=True)
    chance, as_large = np.random.default_rng(0), 0
    for _ in range(_BATCHES_OF_SWAPS):
        moved = chance.binomial(frequencies, 0.5, (_RESAMPLES, len(rows))) @ rows
        as_large += int((abs(_mean_f1(theirs - moved) - _mean_f1(ours + moved)) >= gap - 1e-9).sum())
    return (as_large + 1) / (_BATCHES_OF_SWAPS * _RESAMPLES + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values adjusted for being one of many."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)].tolist()


def _resampled_totals(counts: np.ndarray) -> np.ndarray:
    rows, frequencies = np.unique(counts, axis=0, return_counts=True)
    return np.random.default_rng(0).multinomial(len(counts), frequencies / len(counts), _RESAMPLES) @ rows


def _mean_f1(totals: np.ndarray) -> np.ndarray:
    correct, predicted, gold = (totals[..., column::3] for column in range(3))
    return (200 * correct / np.maximum(predicted + gold, 1)).mean(axis=-1)


def _middle(values: np.ndarray) -> Interval:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
