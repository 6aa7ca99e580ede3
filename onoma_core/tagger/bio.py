"""Entities as one B, I or O tag for each word, and back."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from onoma_core.documents import Entity, Span

OUTSIDE = "O"


class TaggedWord(NamedTuple):
    span: Span
    tag: str
    probability: float


def tag_names(labels: Iterable[str]) -> list[str]:
    return [OUTSIDE, *(f"{prefix}-{label}" for label in sorted(set(labels)) for prefix in "BI")]


def label_of(tag: str) -> str:
    return tag[2:] if tag.startswith(("B-", "I-")) else tag


def to_tags(words: Sequence[Span], entities: Iterable[Entity]) -> list[str]:
    """A word takes one tag, so the longest of overlapping entities is kept."""
    tags = [OUTSIDE] * len(words)
    for entity in sorted(entities, key=lambda entity: (entity.start - entity.end, entity.start)):
        first = bisect_right(words, entity.start, key=lambda word: word.end)
        stop = bisect_left(words, entity.end, key=lambda word: word.start)
        if set(tags[first:stop]) == {OUTSIDE}:
            tags[first:stop] = [f"B-{entity.label}", *[f"I-{entity.label}"] * (stop - first - 1)]
    return tags


def to_entities(text: str, words: Iterable[TaggedWord]) -> list[Entity]:
    """An I that continues nothing opens an entity, as it does in checkpoints trained on IOB1."""
    runs: list[list[TaggedWord]] = []
    previous = OUTSIDE
    for word in words:
        if word.tag != OUTSIDE:
            if word.tag.startswith("B-") or previous == OUTSIDE or label_of(word.tag) != label_of(previous):
                runs.append([])
            runs[-1].append(word)
        previous = word.tag
    return [_entity(text, run) for run in runs]


def _entity(text: str, run: list[TaggedWord]) -> Entity:
    start, end = run[0].span.start, run[-1].span.end
    score = round(fmean(word.probability for word in run), 4)
    return Entity(start, end, text[start:end], label_of(run[0].tag), score)
