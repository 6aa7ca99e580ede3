"""Precision, recall and F1 of predicted entities against gold ones."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError

_RESAMPLES = 1000

_Pair = tuple[Sequence[Entity], Sequence[Entity]]


@dataclass(frozen=True, slots=True)
class Score:
    """Micro-averaged figures in percent, and the counts behind them."""

    precision: float
    recall: float
    f1: float
    correct: int
    predicted: int
    gold: int


@dataclass(frozen=True, slots=True)
class Scores:
    """`span` and `per_label` need the offsets and the label to match, and `mention` the offsets alone.

    `surface` compares each document's set of (string, label), as the authors of CMAS do.
    The intervals are 95% bootstrap intervals of F1 over documents.
    """

    span: Score
    per_label: dict[str, Score]
    surface: Score
    mention: Score
    span_interval: tuple[float, float]
    surface_interval: tuple[float, float]


def score(predicted: Sequence[Document], gold: Sequence[Document]) -> Scores:
    """Scores documents paired in order. Every gold entity of a failed document is a miss."""
    pairs = _paired_entities(predicted, gold)
    span = _counts(pairs, _labelled_span)
    surface = _counts(pairs, lambda entity: (entity.text, entity.label))
    return Scores(
        span=_score(*span.sum(axis=0).tolist()),
        per_label=_per_label(pairs),
        surface=_score(*surface.sum(axis=0).tolist()),
        mention=_score(*_counts(pairs, lambda entity: entity.span).sum(axis=0).tolist()),
        span_interval=_f1_interval(span),
        surface_interval=_f1_interval(surface),
    )


def _paired_entities(predicted: Sequence[Document], gold: Sequence[Document]) -> list[_Pair]:
    fix = "Give the same documents in the same order."
    if len(predicted) != len(gold):
        raise InputError(f"Got {len(predicted)} predicted documents and {len(gold)} gold ones. {fix}")
    pairs: list[_Pair] = []
    for found, wanted in zip(predicted, gold, strict=True):
        if found.text != wanted.text:
            raise InputError(f"The texts of predicted {found.id!r} and gold {wanted.id!r} differ. {fix}")
        pairs.append((() if found.status == "failed" else found.entities, wanted.entities))
    return pairs


def _labelled_span(entity: Entity) -> tuple[int, int, str]:
    return entity.start, entity.end, entity.label


def _counts(pairs: Sequence[_Pair], key: Callable[[Entity], Hashable]) -> np.ndarray:
    """A row per document: correct, predicted and gold."""
    sets = ((set(map(key, found)), set(map(key, wanted))) for found, wanted in pairs)
    rows = [(len(found & wanted), len(found), len(wanted)) for found, wanted in sets]
    return np.array(rows, dtype=np.int64).reshape(-1, 3)


def _per_label(pairs: Sequence[_Pair]) -> dict[str, Score]:
    found, wanted = (
        {(number, *_labelled_span(entity)) for number, pair in enumerate(pairs) for entity in pair[side]}
        for side in (0, 1)
    )
    correct, predicted, gold = (Counter(key[-1] for key in keys) for keys in (found & wanted, found, wanted))
    return {
        label: _score(correct[label], predicted[label], gold[label]) for label in sorted(predicted | gold)
    }


def _score(correct: int, predicted: int, gold: int) -> Score:
    precision = 100 * correct / max(predicted, 1)
    recall = 100 * correct / max(gold, 1)
    return Score(precision, recall, 200 * correct / max(predicted + gold, 1), correct, predicted, gold)


def _f1_interval(counts: np.ndarray) -> tuple[float, float]:
    if not len(counts):
        return 0.0, 0.0
    # Resampling documents is a multinomial draw over their distinct rows, which are few.
    rows, frequencies = np.unique(counts, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(counts), frequencies / len(counts), size=_RESAMPLES)
    correct, predicted, gold = (draws @ rows).T
    low, high = np.percentile(200 * correct / np.maximum(predicted + gold, 1), [2.5, 97.5])
    return float(low), float(high)
