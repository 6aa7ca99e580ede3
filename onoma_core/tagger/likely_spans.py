"""Entities from the words' tag probabilities, each weighed as a whole span.

Taking each word's likeliest tag breaks a name apart wherever a model hesitates, which a student of a few
hundred sentences often does.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from onoma_core.documents import Entity, Span
from onoma_core.grounding import without_overlaps
from onoma_core.tagger.bio import OUTSIDE, label_of, labels_of


class SpanDecoder:
    """A score is the chance that a span starts, goes on and ends where it does, times that of its label."""

    def __init__(self, tags: Sequence[str], min_score: float) -> None:
        self._labels = labels_of(tags)
        self._min_score = min_score
        self._opens = np.array([tag.startswith("B-") for tag in tags], dtype=float)
        self._continues = np.array([tag != OUTSIDE for tag in tags]) - self._opens
        self._label_of_tag = np.array([[label_of(t) == label for label in self._labels] for t in tags], float)

    def __call__(self, text: str, words: Sequence[Span], chances: np.ndarray) -> list[Entity]:
        """`chances` is indexed by word, level of nesting and tag."""
        levels = chances.swapaxes(0, 1)
        found = [entity for level in levels for entity in self._entities(text, words, level)]
        return without_overlaps(found, nested=len(levels) > 1)

    def _entities(self, text: str, words: Sequence[Span], chances: np.ndarray) -> list[Entity]:
        by_label = chances @ self._label_of_tag
        found = []
        for first, last, chance in self._spans(chances @ self._opens, chances @ self._continues):
            labels = by_label[first : last + 1].sum(axis=0)
            if (score := float(chance * labels.max() / labels.sum())) >= self._min_score:
                start, end = words[first].start, words[last].end
                label = self._labels[labels.argmax()]
                found.append(Entity(start, end, text[start:end], label, round(score, 4)))
        return without_overlaps(found, nested=False)

    def _spans(self, opens: np.ndarray, continues: np.ndarray) -> Iterator[tuple[int, int, float]]:
        # An I after an O opens an entity too.
        starts = opens + continues * (1 - np.append(0, (opens + continues)[:-1]))
        goes_on = [*continues[1:].tolist(), 0.0]
        for first in np.flatnonzero(starts >= self._min_score).tolist():
            chance, last = float(starts[first]), first
            while chance >= self._min_score:
                if (whole := chance * (1 - goes_on[last])) >= self._min_score:
                    yield first, last, whole
                chance *= goes_on[last]
                last += 1
