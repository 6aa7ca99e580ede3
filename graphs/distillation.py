"""Schwarz's semi-automatic pipeline: train an initial model, extend its data in three ways, and compare."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langsmith import tracing_context

from onoma_core.errors import InputError
from onoma_core.labels import Label
from onoma_core.llm.cache import digest
from onoma_core.runs.folder import ENTITIES, is_edited, read_record, write_json
from onoma_core.runs.reviews import Review
from onoma_core.runs.writer import RunWriter
from onoma_core.tagger.bio import labels_of
from onoma_core.tagger.lessons import Lesson, agreement, in_passages
from onoma_core.tagger.model_folder import Teacher
from onoma_core.tagger.students import Classroom, Course, Student

AGREED, COMPARISON = "agreed", "comparison.json"


@dataclass(frozen=True)
class Extension:
    """Texts that the initial model has not seen, with the labels of `teachers`."""

    lessons: Sequence[Lesson]
    teachers: Sequence[Teacher]


@dataclass(frozen=True)
class Study:
    """Every model is trained afresh, and shares the `initial` course's dev split and the `test` split."""

    initial: Course
    test: Sequence[Lesson]
    by_llm: Extension
    corrected: Extension | None
    whole_sentences: bool
    out: Path
    classroom: Classroom

    def student(self, name: str, lessons: Iterable[Lesson], teachers: Sequence[Teacher]) -> "State":
        held_out = {lesson.text.strip() for lesson in (*self.initial.dev, *self.test)}
        taken = held_out | {lesson.text.strip() for lesson in self.initial.lessons}
        course = replace(
            self.initial,
            lessons=[*self.initial.lessons, *(part for part in lessons if part.text.strip() not in taken)],
            teachers=[*self.initial.teachers, *teachers],
        )
        return {"students": {name: self.classroom.named(name).teach(course, self.out / name, self.test)}}


class State(TypedDict, total=False):
    students: Annotated[dict[str, Student], operator.or_]
    own_tags: list[Lesson]
    agreed: list[Lesson]
    best: str


def initial_model(state: State, runtime: Runtime[Study]) -> State:
    return runtime.context.student("initial", [], [])


def tagger(state: State, runtime: Runtime[Study]) -> State:
    study = runtime.context
    unseen = study.by_llm.lessons
    found = study.classroom.tagger(state["students"]["initial"].folder).tag(
        [lesson.text for lesson in unseen]
    )
    own = [Lesson(by_llm.text, tuple(tags), id=by_llm.id) for by_llm, tags in zip(unseen, found, strict=True)]
    return {"own_tags": own}


def reconciler(state: State, runtime: Runtime[Study]) -> State:
    """Also writes what is agreed as a run, for a person to correct. Corrections already there are kept."""
    study = runtime.context
    agreed = list(map(agreement, zip(study.by_llm.lessons, state["own_tags"], strict=True)))
    initial = state["students"]["initial"].record
    labels = sorted(
        {*labels_of(initial.tags), *(e.label for by_llm in study.by_llm.lessons for e in by_llm.entities)}
    )
    identity: dict[str, Any] = {
        "method": "agreement",
        "input": {
            "documents": len(agreed),
            "sha256": digest(initial.fingerprint, ascii(study.by_llm.lessons)),
        },
        "labels": [asdict(Label(name)) for name in labels],
    }
    folder = study.out / AGREED
    if not (folder / ENTITIES).exists() or read_record(folder).get("input") != identity["input"]:
        if _is_corrected(folder):
            raise InputError(
                f"{folder} holds corrections of another initial model's tags, or of other texts. "
                "Move it elsewhere, and give --corrected its new place."
            )
        with RunWriter(folder, identity, overwrite=True) as writer:
            for number, lesson in enumerate(agreed, 1):
                writer.add_document(replace(lesson, id=str(number)).as_document())
            writer.finish({}, {"all_settings": {"nested": initial.levels > 1}})
    return {"agreed": agreed}


def _is_corrected(folder: Path) -> bool:
    file = folder / ENTITIES
    if not file.exists():
        return False
    return is_edited(file, read_record(folder)) or bool(Review(folder).decisions)


def strategy_a(state: State, runtime: Runtime[Study]) -> State:
    return runtime.context.student("A", in_passages(state["own_tags"]), [_initial_as_teacher(state)])


def strategy_b(state: State, runtime: Runtime[Study]) -> State:
    study = runtime.context
    parts = [part for part in in_passages(state["agreed"]) if not (study.whole_sentences and part.disputed)]
    return study.student("B", parts, [_initial_as_teacher(state), *study.by_llm.teachers])


def strategy_c(state: State, runtime: Runtime[Study]) -> State:
    corrected = runtime.context.corrected
    assert corrected
    return runtime.context.student("C", in_passages(corrected.lessons), corrected.teachers)


def comparison(state: State, runtime: Runtime[Study]) -> State:
    """The best is chosen on the dev split, so that its figure on the test split stays fair."""
    students = state["students"]
    best = max(students, key=lambda name: students[name].dev_f1 or 0)
    figures = {
        name: {"passages": s.record.training_passages, "dev_f1": s.dev_f1, "test": s.test and asdict(s.test)}
        for name, s in students.items()
    }
    write_json(runtime.context.out / COMPARISON, {"format": 1, "best": best, "models": figures})
    return {"best": best}


def _initial_as_teacher(state: State) -> Teacher:
    return Teacher(name="unseen texts", documents=len(state["own_tags"]), method="the initial model")


def _after_b(state: State, runtime: Runtime[Study]) -> str:
    return "strategy_c" if runtime.context.corrected else "comparison"


# In a row, not side by side: each training takes all the cores, and seeds torch's one generator.
GRAPH = (
    StateGraph(State, context_schema=Study)
    .add_sequence([initial_model, tagger, reconciler, strategy_a, strategy_b])
    .add_sequence([strategy_c, comparison])
    .add_edge(START, "initial_model")
    .add_conditional_edges("strategy_b", _after_b, ["strategy_c", "comparison"])
    .add_edge("comparison", END)
    .compile()
)


def compare_strategies(study: Study) -> tuple[str, dict[str, Student]]:
    """The name of the best model, and all of them."""
    with tracing_context(enabled=False):
        state = GRAPH.invoke({}, context=study)
    return state["best"], state["students"]
