"""What a tagger is taught: entities, and the spans on which its teachers are in doubt."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean

from onoma_core.documents import Document, Entity, Span
from onoma_core.formats.records import from_record, to_record
from onoma_core.tagger.windows import passages

# A label with so few sentences cannot spare one for measuring.
RARE_LABEL_SENTENCES = 10


@dataclass(frozen=True, slots=True)
class Lesson:
    """The words of a `disputed` span are taught neither as an entity nor as none, unless one covers them."""

    text: str
    entities: tuple[Entity, ...] = ()
    disputed: tuple[Entity, ...] = ()
    id: str = ""

    @classmethod
    def of(cls, document: Document, place: str) -> "Lesson":
        """A record's field `disputed` lists spans as `entities` does. Any other such field is the user's."""
        listed = document.meta.get("disputed")
        spans = listed if isinstance(listed, list) and all(isinstance(s, dict) for s in listed) else []
        disputed = from_record(
            {"text": document.text, "entities": spans}, f"{place}, disputed", "", gold=True
        )
        return cls(document.text, document.entities, disputed.entities, document.id)

    def as_document(self) -> Document:
        disputed = to_record(Document(self.id, self.text, self.disputed))["entities"]
        return Document(self.id, self.text, self.entities, meta={"disputed": disputed} if disputed else {})


def agreement(opinions: Sequence[Lesson]) -> Lesson:
    """The entities that all the lessons on one text give the same span and label. The rest is disputed."""
    scores: dict[Entity, list[float]] = {}
    for opinion in opinions:
        for entity, score in {replace(e, score=1.0): e.score for e in opinion.entities}.items():
            scores.setdefault(entity, []).append(score)
    agreed, disputed = [], {entity for opinion in opinions for entity in opinion.disputed}
    for entity, given in sorted(scores.items()):
        if len(given) == len(opinions):
            agreed.append(replace(entity, score=round(fmean(given), 4)))
        else:
            disputed.add(replace(entity, score=round(sum(given) / len(opinions), 4)))
    return replace(opinions[0], entities=tuple(agreed), disputed=tuple(sorted(disputed)))


def doubting(lesson: Lesson, min_score: float) -> Lesson:
    """The lesson with its entities under `min_score` disputed."""
    sure = tuple(entity for entity in lesson.entities if entity.score >= min_score)
    unsure = tuple(entity for entity in lesson.entities if entity.score < min_score)
    return replace(lesson, entities=sure, disputed=lesson.disputed + unsure)


def in_passages(lessons: Iterable[Lesson]) -> list[Lesson]:
    """The texts in the passages that a student reads, but uncut wherever a span runs on into the next."""
    return [part for lesson in lessons for part in _passages(lesson)]


def _passages(lesson: Lesson) -> Iterator[Lesson]:
    marked = (*lesson.entities, *lesson.disputed)
    inside = {offset for entity in marked for offset in range(entity.start + 1, entity.end)}
    starts = [passage.start for passage in passages(lesson.text)[1:]]
    cuts = [0, *(start for start in starts if start not in inside), len(lesson.text)]
    pieces = [Span(*pair) for pair in pairwise(cuts)]
    for piece, entities, disputed in zip(
        pieces, _dealt(lesson.entities, pieces), _dealt(lesson.disputed, pieces), strict=True
    ):
        if text := lesson.text[piece.start : piece.end].rstrip():
            yield Lesson(text, entities, disputed)


def _dealt(entities: Sequence[Entity], pieces: Sequence[Span]) -> Iterator[tuple[Entity, ...]]:
    waiting = sorted(entities, reverse=True)
    for start, end in pieces:
        own = []
        while waiting and waiting[-1].start < end:
            own.append(waiting.pop().moved(-start))
        yield tuple(own)


def sentences_per_label(lessons: Sequence[Lesson]) -> Counter[str]:
    return Counter(label for lesson in lessons for label in sorted({e.label for e in lesson.entities}))


def hold_out(lessons: Sequence[Lesson], size: int, seed: int) -> tuple[list[Lesson], list[Lesson]]:
    """The lessons to train on, and up to `size` others. No text is in both, and rare labels stay."""
    remaining = sentences_per_label(lessons)
    copies = Counter(lesson.text.strip() for lesson in lessons)
    held: dict[str, Lesson] = {}
    for lesson in random.Random(seed).sample(lessons, len(lessons)):
        text, labels = lesson.text.strip(), {entity.label for entity in lesson.entities}
        spare = all(remaining[label] - copies[text] >= RARE_LABEL_SENTENCES for label in labels)
        if len(held) < size and spare and text not in held:
            held[text] = lesson
            remaining.subtract(dict.fromkeys(labels, copies[text]))
    return [lesson for lesson in lessons if lesson.text.strip() not in held], list(held.values())
