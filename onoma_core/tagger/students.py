"""Trains a student into its folder, and measures it."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from time import monotonic

from onoma_core.devices import choose_device
from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError
from onoma_core.pretrained import model_identity
from onoma_core.progress import Progress, no_progress
from onoma_core.scoring import Scores, score
from onoma_core.tagger.lessons import Lesson
from onoma_core.tagger.model_card import model_card
from onoma_core.tagger.model_folder import (
    CARD,
    INT8,
    ModelRecord,
    Teacher,
    read_model_record,
    replacing,
    write_model_record,
)
from onoma_core.tagger.networks import Network
from onoma_core.tagger.recipe import Recipe
from onoma_core.tagger.tagging import TokenTagger, tag_by_passage

MIN_SCORE = 0.45
_SAMPLE_ROWS, _SAMPLE_SUBWORDS = 24, 32
# With fewer held-out entities than this, the choice of an epoch would be chance.
_ENTITIES_TO_STOP_EARLY = 20


@dataclass(frozen=True)
class Course:
    """All that a student learns from, and the held-out lessons that it is measured on."""

    lessons: Sequence[Lesson]
    dev: Sequence[Lesson]
    teachers: Sequence[Teacher]
    recipe: Recipe

    @cached_property
    def fingerprint(self) -> str:
        parts = self.lessons, self.dev, self.recipe, model_identity(self.recipe.base)
        return hashlib.sha256(ascii(parts).encode()).hexdigest()


@dataclass(frozen=True)
class Student:
    """A trained model. `test` is how it scores, as `onoma tag` runs it, on the test split if there is one."""

    folder: Path
    record: ModelRecord
    test: Scores | None

    @property
    def dev_f1(self) -> float | None:
        """Its agreement with its teachers on the held-out passages."""
        return self.record.agreement.span.f1 if self.record.agreement else None


@dataclass(frozen=True)
class Classroom:
    """How students are trained here, as opposed to what they learn."""

    overwrite: bool = False
    device: str | None = None
    progress: Progress = no_progress

    def named(self, name: str) -> "Classroom":
        return replace(self, progress=lambda stage, total: self.progress(f"{name}: {stage}", total))

    def tagger(self, folder: Path) -> TokenTagger:
        return TokenTagger(folder, device=self.device)

    def teach(self, course: Course, out: Path, test: Sequence[Lesson] = ()) -> Student:
        """A folder that already holds the student of this very course is left as it is."""
        record = None
        # `replacing` decides about a folder whose record cannot be read.
        with suppress(InputError):
            record = read_model_record(out)
        if not record or record.fingerprint != course.fingerprint:
            with replacing(out, overwrite=self.overwrite) as folder:
                record = self._train(course, folder)
        scores = score_on(test, self.tagger(out).tag([lesson.text for lesson in test])) if test else None
        return Student(out, record, scores)

    def _train(self, course: Course, folder: Path) -> ModelRecord:
        from onoma_core.tagger.int8_export import export_int8
        from onoma_core.tagger.training import train

        started = monotonic()
        examine = partial(_examine, course.dev)
        dev_entities = sum(len(lesson.entities) for lesson in course.dev)
        examiner = examine if dev_entities >= _ENTITIES_TO_STOP_EARLY else None
        trained = train(course.lessons, course.recipe, choose_device(self.device), self.progress, examiner)
        network = trained.network
        agreement = examine(network) if dev_entities else None

        advance = self.progress("Saving the model", 2)
        network.model.save(folder)
        network.reader.tokenizer.save_pretrained(folder)
        advance()
        spread = course.lessons[:: max(1, len(course.lessons) // _SAMPLE_ROWS)]
        rows = [network.reader.read(lesson.text).ids[:_SAMPLE_SUBWORDS] for lesson in spread]
        export_int8(network.model, network.reader.inputs(rows, "cpu"), folder / INT8)
        advance()
        record = ModelRecord(
            fingerprint=course.fingerprint,
            tags=network.tags,
            levels=trained.levels,
            longest_input=network.reader.longest_input,
            min_score=MIN_SCORE,
            recipe=course.recipe,
            teachers=list(course.teachers),
            taught=dict(Counter(e.label for lesson in course.lessons for e in lesson.entities).most_common()),
            masked=sum(len(lesson.disputed) for lesson in course.lessons),
            training_passages=len(course.lessons),
            dev_passages=len(course.dev),
            marks=[round(mark, 1) for mark in trained.marks],
            kept_epoch=trained.kept_epoch,
            agreement=agreement,
            seconds=round(monotonic() - started, 1),
        )
        (folder / CARD).write_text(model_card(record), encoding="utf-8")
        write_model_record(folder, record)
        return record


def _examine(lessons: Sequence[Lesson], network: Network) -> Scores:
    return score_on(lessons, tag_by_passage(network, [lesson.text for lesson in lessons], MIN_SCORE))


def score_on(lessons: Sequence[Lesson], found: Sequence[Sequence[Entity]]) -> Scores:
    """An entity within a disputed span is not held against the student, since nobody knows the answer."""
    wanted = [Document(lesson.id, lesson.text, lesson.entities) for lesson in lessons]
    judged = [
        replace(document, entities=tuple(entity for entity in entities if _can_be_judged(entity, lesson)))
        for document, lesson, entities in zip(wanted, lessons, found, strict=True)
    ]
    return score(judged, wanted)


def _can_be_judged(entity: Entity, lesson: Lesson) -> bool:
    taught = any(entity.span.overlaps(other.span) for other in lesson.entities)
    return taught or not any(other.span.contains(entity.span) for other in lesson.disputed)
