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


def labels_of(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(label_of(tag) for tag in tags if tag != OUTSIDE))


def words_of(span: Span, words: Sequence[Span]) -> slice:
    """The words that a span touches."""
    first = bisect_right(words, span.start, key=lambda word: word.end)
    return slice(first, bisect_left(words, span.end, key=lambda word: word.start))


def to_tags(words: Sequence[Span], entities: Iterable[Entity]) -> list[str]:
    """A word takes one tag, so the longest of overlapping entities is kept."""
    tags = [OUTSIDE] * len(words)
    for entity in sorted(entities, key=lambda entity: (entity.start - entity.end, entity.start)):
        own = words_of(entity.span, words)
        if set(tags[own]) == {OUTSIDE}:
            tags[own] = [f"B-{entity.label}", *[f"I-{entity.label}"] * (own.stop - own.start - 1)]
    return tags


def levels(entities: Sequence[Entity]) -> list[list[Entity]]:
    """The outermost entities; then the same with each that holds others replaced by those, and so on.

    An entity that holds none is in every later level, so that the rare inner levels have much to learn from.
    """
    outermost = [entity for entity in entities if not any(_holds(other, entity) for other in entities)]
    parents = [entity for entity in outermost if any(_holds(entity, other) for other in entities)]
    return [outermost, *(levels([e for e in entities if e not in parents]) if parents else [])]


def _holds(outer: Entity, inner: Entity) -> bool:
    return outer.span != inner.span and outer.span.contains(inner.span)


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
