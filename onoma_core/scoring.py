"""Precision, recall and F1 of predicted entities against gold ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError
from onoma_core.resampling import f1_interval

# What must match for a span, a surface and a mention to be correct.
_KEYS = attrgetter("label", "start", "end"), attrgetter("label", "text"), attrgetter("start", "end")
_LABEL = itemgetter(0)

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


class Counts(NamedTuple):
    """A row per document: correct, predicted and gold."""

    span: np.ndarray
    surface: np.ndarray


def score(predicted: Sequence[Document], gold: Sequence[Document]) -> Scores:
    """Scores documents paired in order. Every gold entity of a failed document is a miss."""
    return score_with_counts(predicted, gold)[0]


def score_with_counts(predicted: Sequence[Document], gold: Sequence[Document]) -> tuple[Scores, Counts]:
    rows = []
    labels: tuple[list[str], ...] = [], [], []
    for found, wanted in _paired_entities(predicted, gold):
        row: list[int] = []
        for key in _KEYS:
            ours, theirs = set(map(key, found)), set(map(key, wanted))
            sets = ours & theirs, ours, theirs
            if not row:
                for listed, keys in zip(labels, sets, strict=True):
                    listed += map(_LABEL, keys)
            row += map(len, sets)
        rows.append(row)
    span, surface, mention = np.hsplit(np.array(rows, dtype=np.int64).reshape(-1, 9), 3)
    correct, listed_by_us, in_gold = map(Counter, labels)
    scores = Scores(
        span=_score(*span.sum(axis=0).tolist()),
        per_label={
            label: _score(correct[label], listed_by_us[label], in_gold[label])
            for label in sorted(listed_by_us | in_gold)
        },
        surface=_score(*surface.sum(axis=0).tolist()),
        mention=_score(*mention.sum(axis=0).tolist()),
        span_interval=f1_interval(span),
        surface_interval=f1_interval(surface),
    )
    return scores, Counts(span, surface)


def label_f1(scores: Scores | None, label: str) -> str:
    """For a table: with the number of entities behind it, since a held-out split may have very few."""
    score = scores.per_label.get(label) if scores else None
    return f"{score.f1:.1f} (n={score.gold:,})" if score and score.gold else "-"


def paired(predicted: Sequence[Document], gold: Sequence[Document]) -> Iterator[tuple[Document, Document]]:
    fix = "Give the same documents in the same order."
    if len(predicted) != len(gold):
        raise InputError(f"Got {len(predicted)} predicted documents and {len(gold)} gold ones. {fix}")
    for found, wanted in zip(predicted, gold, strict=True):
        if found.text != wanted.text:
            raise InputError(f"The texts of predicted {found.id!r} and gold {wanted.id!r} differ. {fix}")
        yield found, wanted


def _paired_entities(predicted: Sequence[Document], gold: Sequence[Document]) -> list[_Pair]:
    return [(() if p.status == "failed" else p.entities, g.entities) for p, g in paired(predicted, gold)]


def _score(correct: int, predicted: int, gold: int) -> Score:
    precision = 100 * correct / max(predicted, 1)
    recall = 100 * correct / max(gold, 1)
    return Score(precision, recall, 200 * correct / max(predicted + gold, 1), correct, predicted, gold)
