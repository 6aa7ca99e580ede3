"""Lessons as rows of subwords with their targets, and the batches of an epoch."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from onoma_core.documents import Entity, Span
from onoma_core.subwords import SubwordSplitter
from onoma_core.tagger.bio import levels, to_tags, words_of
from onoma_core.tagger.lessons import Lesson
from onoma_core.tagger.windows import windows

_BATCHES_SORTED_TOGETHER = 50
# An entity with 4 of 5 votes is right half as often as one with all five.
_POWER_OF_VOTES = 3


class Example(NamedTuple):
    """`targets` and `weights` are indexed by subword and level. Only a word's first subword has a weight."""

    ids: list[int]
    targets: np.ndarray
    weights: np.ndarray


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


def examples(lesson: Lesson, reader: SubwordSplitter, tags: Sequence[str], depth: int) -> Iterator[Example]:
    parts = windows(lesson.text, reader)
    words = [word for window in parts for word in window.words]
    own = levels(lesson.entities)
    padded = [own[min(level, len(own) - 1)] for level in range(depth)]
    targets = np.array([[tags.index(tag) for tag in to_tags(words, level)] for level in padded]).T
    weights = np.array([_weights(words, level, lesson.disputed) for level in padded]).T
    done = 0
    for window in parts:
        shape, labelled = (len(window.ids), depth), slice(done, done + len(window.words))
        example = Example(window.ids, np.zeros(shape, np.int64), np.zeros(shape, np.float32))
        example.targets[window.first_subwords] = targets[labelled]
        example.weights[window.first_subwords] = weights[labelled]
        done = labelled.stop
        if example.weights.any():
            yield example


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
