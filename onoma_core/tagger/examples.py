"""Lessons as rows of subwords with their targets, and the batches of an epoch."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import sqrt
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from onoma_core.documents import Entity, Span
from onoma_core.subwords import SubwordSplitter
from onoma_core.tagger.bio import labels_of, levels, tag_names, to_tags, words_of
from onoma_core.tagger.lessons import Lesson
from onoma_core.tagger.windows import Window, Words, windows

_BATCHES_SORTED_TOGETHER = 50
# An entity with 4 of 5 votes is right half as often as one with all five.
_POWER_OF_VOTES = 3
_MOST_BOOST = 6


class Targets(NamedTuple):
    """Classes and their weights in the loss. Only a word's first subword has a weight."""

    classes: np.ndarray
    weights: np.ndarray

    def in_window(self, window: Window) -> "Targets":
        """From a row per word of the text to a row per subword of the window."""
        shape = len(window.ids), self.classes.shape[1]
        placed = Targets(np.zeros(shape, np.int64), np.zeros(shape, np.float32))
        for theirs, ours in zip(placed, self, strict=True):
            theirs[window.first_subwords] = ours[window.words]
        return placed


class Example(NamedTuple):
    """`tags` has a column per level of nesting, and `spans` one per number of further subwords."""

    ids: list[int]
    tags: Targets
    spans: Targets


def weighed(lessons: Sequence[Lesson]) -> list[Lesson]:
    """The lessons with each entity's score replaced by its weight in the loss.

    The mean weight is 1, as for any other word, so that a teacher's low scores do not teach silence.
    """
    scores = [entity.score for lesson in lessons for entity in lesson.entities]
    # Shares of votes are mostly 1. Other scores are probabilities, and a power would silence whole labels.
    power = _POWER_OF_VOTES if median(scores) == 1 else 1
    mean = fmean(score**power for score in scores) or 1
    return [
        replace(lesson, entities=tuple(replace(e, score=e.score**power / mean) for e in lesson.entities))
        for lesson in lessons
    ]


def label_boosts(lessons: Sequence[Lesson]) -> dict[str, float]:
    """The weight of each label's spans. A rare label would otherwise be lost to a common one."""
    counts = Counter(entity.label for lesson in lessons for entity in lesson.entities)
    return {label: min(sqrt(max(counts.values()) / count), _MOST_BOOST) for label, count in counts.items()}


def examples(
    lesson: Lesson, reader: SubwordSplitter, boosts: Mapping[str, float], depth: int
) -> Iterator[Example]:
    tags = tag_names(boosts)
    words, parts = windows(lesson.text, reader)
    if not parts:
        return
    own = levels(lesson.entities)
    padded = [own[min(level, len(own) - 1)] for level in range(depth)]
    by_tag = Targets(
        np.array([[tags.index(tag) for tag in to_tags(words.spans, level)] for level in padded]).T,
        np.array([_weights(words.spans, level, lesson.disputed) for level in padded]).T,
    )
    by_span = _span_targets(lesson, words, labels_of(tags), boosts, by_tag.weights[:, 0] > 0)
    for window in parts:
        example = Example(window.ids, by_tag.in_window(window), by_span.in_window(window))
        if example.tags.weights.any():
            yield example


def _span_targets(
    lesson: Lesson, words: Words, labels: Sequence[str], boosts: Mapping[str, float], is_taught: np.ndarray
) -> Targets:
    """A span is masked if it is disputed, or if all of its words are."""
    lasts = words.last_words()
    taught_before = np.append(0, np.cumsum(is_taught))
    weights = (lasts >= 0) & (taught_before[lasts + 1] > taught_before[:-1, None])
    classes = np.zeros_like(lasts)
    for entities, is_right in ((lesson.disputed, False), (lesson.entities, True)):
        for entity in entities:
            own = words_of(entity.span, words.spans)
            if own.start < own.stop:
                place = own.start, lasts[own.start] == own.stop - 1
                weights[place], classes[place] = is_right, labels.index(entity.label) + 1 if is_right else 0
    return Targets(classes, weights * np.array([1, *map(boosts.get, labels)])[classes])


def _weights(words: Sequence[Span], entities: Sequence[Entity], disputed: Sequence[Entity]) -> np.ndarray:
    weights = np.ones(len(words))
    for entity in disputed:
        weights[words_of(entity.span, words)] = 0
    for entity in entities:
        weights[words_of(entity.span, words)] = entity.score
    return weights


def epoch(rows: Sequence[Example], batch_size: int, shuffler: random.Random) -> list[list[Example]]:
    """Random batches of similar lengths, so that little time goes on padding."""
    shuffled = shuffler.sample(rows, len(rows))
    pool_size = batch_size * _BATCHES_SORTED_TOGETHER
    batches = []
    for start in range(0, len(shuffled), pool_size):
        pool = sorted(shuffled[start : start + pool_size], key=lambda example: len(example.ids))
        batches += [pool[first : first + batch_size] for first in range(0, len(pool), batch_size)]
    shuffler.shuffle(batches)
    return batches
