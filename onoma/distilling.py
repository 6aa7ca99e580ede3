"""`distill`: a small tagger, trained on the labels of runs or files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from onoma.teachers import Labelled, Teachers
from onoma_core.errors import InputError
from onoma_core.formats.labels_file import LabelSpec, load_labels
from onoma_core.progress import Progress, no_progress
from onoma_core.runs.folder import DEFAULT_RUNS
from onoma_core.tagger.lessons import Lesson, hold_out, in_passages
from onoma_core.tagger.recipe import make_recipe
from onoma_core.tagger.students import Classroom, Course, Student

# Beyond this, more held-out passages cost time and tell nothing new.
_MOST_HELD_OUT = 1000


@dataclass(frozen=True)
class Distillation(Student):
    """The student. With `extend`, it is the best on the dev split of those in `strategies`."""

    strategies: Mapping[str, Student] = field(default_factory=dict)


def distill(
    labelled: Labelled,
    *,
    out: str | Path | None = None,
    overwrite: bool = False,
    labels: LabelSpec | None = None,
    min_score: float = 0,
    test: Labelled | None = None,
    extend: Labelled | None = None,
    corrected: Labelled | None = None,
    whole_sentences: bool = False,
    base: str | Path | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    freeze: float | None = None,
    seed: int | None = None,
    device: str | None = None,
    progress: Progress = no_progress,
) -> Distillation:
    """Train on run folders and labelled files, or on documents such as those that `extract` returns.

    Writes a model folder, like `onoma distill`. docs/distilling.md describes the options.
    """
    if extend is None and (corrected is not None or whole_sentences):
        raise InputError("--corrected and --whole-sentences go with --extend. Add it, or leave them out.")
    recipe = make_recipe(
        base=base and str(base),
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        freeze=freeze,
        seed=seed,
    )
    reader = Teachers(None if labels is None else load_labels(labels), min_score)
    documents, teachers = reader.read(labelled)
    lessons = in_passages(documents)
    if not lessons:
        raise InputError("No document has the status ok, and some text. Run `onoma extract` again to retry.")
    tenth = min(len(lessons) // 10, _MOST_HELD_OUT)
    tested: list[Lesson] = []
    if test is not None:
        tested = reader.read(test)[0]
        texts = {part.text.strip() for part in in_passages(tested)}
        lessons = [lesson for lesson in lessons if lesson.text.strip() not in texts]
        if not lessons:
            raise InputError("Every text is also in the test set. Give --test other texts.")
    elif extend is not None:
        lessons, tested = hold_out(lessons, tenth, recipe.seed)
    lessons, dev = hold_out(lessons, tenth if extend is None else 2 * tenth, recipe.seed)
    course = Course(lessons, dev, teachers, recipe)
    folder = (
        Path(out)
        if out
        else DEFAULT_RUNS / f"{'model' if extend is None else 'models'}-{course.fingerprint[:8]}"
    )
    classroom = Classroom(overwrite, device, progress)
    if extend is None:
        return Distillation(**vars(classroom.teach(course, folder, tested)))

    from graphs.distillation import Extension, Study, compare_strategies

    if not all(any(lesson.entities for lesson in split) for split in (dev, tested)):
        raise InputError("There are too few entities to hold some out and compare models. Label more texts.")
    by_llm, by_person = Extension(*reader.read(extend)), None
    if corrected is not None:
        corrections, correctors = reader.read(corrected)
        by_person = Extension(_certain(corrections), correctors)
    best, students = compare_strategies(
        Study(course, tested, by_llm, by_person, whole_sentences, folder, classroom)
    )
    return Distillation(**vars(students[best]), strategies=students)


def _certain(lessons: Sequence[Lesson]) -> list[Lesson]:
    """What a person has left standing counts in full, whatever a model once scored it."""
    return [
        replace(lesson, entities=tuple(replace(entity, score=1.0) for entity in lesson.entities))
        for lesson in lessons
    ]
