"""Reads runs and labelled files as lessons. Where several label one text, they teach what they agree on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from onoma.sources import as_source
from onoma_core.documents import Document, Entity, Span
from onoma_core.errors import InputError
from onoma_core.labels import LabelSet, meaning_key
from onoma_core.runs.folder import is_run, read_record
from onoma_core.runs.reviews import Mark, Review, reviewed_documents, uncovered
from onoma_core.runs.traces import TraceIndex
from onoma_core.tagger.lessons import Lesson, agreement, doubting
from onoma_core.tagger.model_folder import Teacher

# A span that lost the vote or the judgement with less support than this was never a serious candidate.
_LEAST_SUPPORT = 0.15
_UNREAD = "?"

Labelled = str | Path | Iterable[str | Path] | Iterable[Document]


@dataclass(frozen=True)
class _Opinion:
    """One teacher's view of a text. In the `settled` sentences it is a person's, and overrules all others."""

    lesson: Lesson
    settled: Sequence[Span] = ()


class Teachers:
    """`labels` limits what is taught. Other spellings of a label become the first that was seen."""

    def __init__(self, labels: LabelSet | None = None, min_score: float = 0) -> None:
        if not 0 <= min_score <= 1:
            raise InputError(f"The least score is {min_score}. Give a number between 0 and 1.")
        self._names = {meaning_key(name): name for name in (labels.names if labels else ())}
        self._limited, self._min_score = labels is not None, min_score
        self._first_run: tuple[Path, set[str]] | None = None

    def read(self, labelled: Labelled) -> tuple[list[Lesson], list[Teacher]]:
        items = [labelled] if isinstance(labelled, str | Path) else list(labelled)
        paths = [Path(item) for item in items if isinstance(item, str | Path)]
        if not items or 0 < len(paths) < len(items):
            raise InputError("Give run folders and labelled files, or else labelled documents.")
        read = [self._of_run(path) if is_run(path) else self._of_file(path) for path in paths]
        read = read or [self._of_documents("documents in memory", as_source(items, gold=True)())]  # type: ignore[arg-type]
        by_text: dict[str, list[_Opinion]] = {}
        for opinions, _ in read:
            for opinion in opinions:
                by_text.setdefault(opinion.lesson.text, []).append(opinion)
        LabelSet(self._names.values())  # Refuses too many labels, and names that no other step could use.
        return list(map(_joint, by_text.values())), [teacher for _, teacher in read]

    def _of_file(self, path: Path) -> tuple[list[_Opinion], Teacher]:
        return self._of_documents(path.name, as_source(path, gold=True)())

    def _of_documents(self, name: str, given: Iterable[Document]) -> tuple[list[_Opinion], Teacher]:
        documents = list(given)
        usable = [_Opinion(self._own(Lesson.of(d, f"{name}, {d.id}"))) for d in documents if d.status == "ok"]
        if usable and not any(document.entities for document in documents):
            raise InputError(f"{name} marks no entities. Label it first, with `onoma extract`.")
        return usable, Teacher(name=name, documents=len(usable), left_out=len(documents) - len(usable))

    def _of_run(self, folder: Path) -> tuple[list[_Opinion], Teacher]:
        record, review, traces = read_record(folder), Review(folder), TraceIndex(folder)
        self._check_labels(folder, {meaning_key(label["name"]) for label in record.get("labels", [])})
        documents = list(reviewed_documents(folder))
        opinions = [o for document in documents if (o := _opinion(document, review, traces))]
        teacher = Teacher(
            name=folder.resolve().name,
            documents=len(opinions),
            left_out=len(documents) - len(opinions),
            method=record.get("method"),
            model=(record.get("backend") or {}).get("model"),
            reviewed=sum(len(opinion.settled) for opinion in opinions),
        )
        return [replace(opinion, lesson=self._own(opinion.lesson)) for opinion in opinions], teacher

    def _check_labels(self, folder: Path, asked: set[str]) -> None:
        """A run that never looked for a label would teach that its mentions are no entities."""
        if not asked:
            return
        if self._limited and (missing := [name for key, name in self._names.items() if key not in asked]):
            raise InputError(f"The run {folder} did not look for {missing[0]!r}. Leave it out of --labels.")
        first, wanted = self._first_run = self._first_run or (folder, asked)
        if not self._limited and asked != wanted:
            raise InputError(
                f"The runs {first} and {folder} differ in the label {min(asked ^ wanted)!r}. "
                "Name the labels that they share with --labels."
            )

    def _own(self, lesson: Lesson) -> Lesson:
        return doubting(replace(lesson, entities=tuple(self._renamed(lesson.entities))), self._min_score)

    def _renamed(self, entities: Iterable[Entity]) -> Iterator[Entity]:
        for entity in entities:
            if (key := meaning_key(entity.label)) in self._names or not self._limited:
                yield replace(entity, label=self._names.setdefault(key, entity.label))


def _opinion(document: Document, review: Review, traces: TraceIndex) -> _Opinion | None:
    """Of a document that is not ok, only the sentences that are ok or settled teach anything."""
    lesson, settled = Lesson.of(document, document.id), review.settled(document)
    text = document.text
    sound, disputed = list(settled), list(lesson.disputed)
    for trace in traces.of(document.id, text, Span(0, len(text))):
        if trace["status"] == "ok":
            sound.append(Span(trace["start"], trace["end"]))
        near = (miss for miss in trace["near_misses"] if miss.score >= _LEAST_SUPPORT)
        disputed += [Entity(m.start, m.end, text[m.start : m.end], m.label, m.score) for m in near]
    rejected = {mark for decision in review.on(document) for mark in decision.rejected}
    disputed = [entity for entity in _outside(settled, disputed) if Mark.of(entity) not in rejected]
    if document.status != "ok":
        if not sound:
            return None
        gaps = uncovered(sound, text)
        disputed += [Entity(start, end, text[start:end], _UNREAD, 0) for start, end in gaps]
        lesson = replace(lesson, entities=tuple(_outside(gaps, lesson.entities)))
    return _Opinion(replace(lesson, disputed=tuple(disputed)), settled)


def _outside(spans: Sequence[Span], entities: Iterable[Entity]) -> list[Entity]:
    return [entity for entity in entities if not any(span.overlaps(entity.span) for span in spans)]


def _joint(opinions: Sequence[_Opinion]) -> Lesson:
    lesson = agreement([opinion.lesson for opinion in opinions])
    for opinion in (opinion for opinion in opinions if opinion.settled):
        confirmed = set(opinion.lesson.entities) - set(_outside(opinion.settled, opinion.lesson.entities))
        lesson = replace(
            lesson,
            entities=tuple(sorted([*confirmed, *_outside(opinion.settled, lesson.entities)])),
            disputed=tuple(_outside(opinion.settled, lesson.disputed)),
        )
    return lesson
