"""Entities from a tagger's probabilities, each weighed as a whole span.

Taking each word's likeliest tag breaks a name apart wherever a model hesitates, which a student of a few
hundred sentences often does.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from onoma_core.documents import Entity
from onoma_core.grounding import without_overlaps
from onoma_core.tagger.bio import OUTSIDE, label_of, labels_of
from onoma_core.tagger.windows import Words

_HEADS_SHARE = 0.75


class Chances(NamedTuple):
    """Both have a row per word or subword. `tags` goes on by level of nesting and tag.

    `spans`, from a student's span head, goes on by further subwords and label. Label 0 is no entity.
    """

    tags: np.ndarray
    spans: np.ndarray | None = None


class _Level(NamedTuple):
    """Each word's chances of starting an entity, of being followed by more of it, and of each label."""

    starts: list[float]
    goes_on: list[float]
    by_label: np.ndarray

    def likely(self, least: float) -> Iterator[tuple[int, int]]:
        for first, chance in enumerate(self.starts):
            last = first
            while chance >= least:
                if chance * (1 - self.goes_on[last]) >= least:
                    yield first, last
                chance *= self.goes_on[last]
                last += 1

    def chances(self, first: int, last: int) -> np.ndarray:
        """That a span starts, goes on and ends where it does, times that of each label."""
        chance = prod(self.goes_on[first:last], start=self.starts[first]) * (1 - self.goes_on[last])
        labels = self.by_label[first : last + 1].sum(axis=0)
        return chance * labels / (labels.sum() or 1)


class SpanDecoder:
    """A score is a weighted mean of the tags' opinion and the span head's, where there is one."""

    def __init__(self, tags: Sequence[str], min_score: float) -> None:
        self._labels = labels_of(tags)
        self._min_score = min_score
        self._opens = np.array([tag.startswith("B-") for tag in tags], dtype=float)
        self._continues = np.array([tag != OUTSIDE for tag in tags]) - self._opens
        self._label_of_tag = np.array([[label_of(t) == label for label in self._labels] for t in tags], float)

    def __call__(self, text: str, words: Words, chances: Chances) -> list[Entity]:
        levels = list(map(self._level, chances.tags.swapaxes(0, 1)))
        # A mean can reach the least score only if one of its opinions does.
        candidates = {span for level in levels for span in level.likely(self._min_score)}
        if chances.spans is not None:
            likely = chances.spans[:, :, 1:].max(axis=-1) >= self._min_score
            lasts = words.last_words()
            candidates |= {
                (first, lasts[first, n]) for first, n in np.argwhere(likely & (lasts >= 0)).tolist()
            }
        found = []
        for first, last in sorted(candidates):
            labels = max((level.chances(first, last) for level in levels), key=np.max)
            further = words.lasts[last] - words.firsts[first]
            if chances.spans is not None and further < chances.spans.shape[1]:
                labels = labels + _HEADS_SHARE * (chances.spans[first, further, 1:] - labels)
            if (score := float(labels.max())) >= self._min_score:
                start, end = words.spans[first].start, words.spans[last].end
                found.append(
                    Entity(start, end, text[start:end], self._labels[labels.argmax()], round(score, 4))
                )
        return without_overlaps(found, nested=len(levels) > 1)

    def _level(self, chances: np.ndarray) -> _Level:
        opens, continues = chances @ self._opens, chances @ self._continues
        # An I after an O opens an entity too.
        starts = opens + continues * (1 - np.append(0, (opens + continues)[:-1]))
        return _Level(starts.tolist(), [*continues[1:].tolist(), 0.0], chances @ self._label_of_tag)
