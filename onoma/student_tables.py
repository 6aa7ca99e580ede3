"""What `onoma distill` prints."""

from collections.abc import Mapping

from rich import box
from rich.table import Table
from rich.text import Text

from onoma.distilling import Distillation
from onoma.terminal import console, printable
from onoma_core.scoring import Scores, label_f1
from onoma_core.tagger.lessons import RARE_LABEL_SENTENCES
from onoma_core.tagger.students import Student


def show_distillation(result: Distillation) -> None:
    out, record = console(), result.record
    if result.strategies:
        out.print(_comparison(result.strategies))
    left_out = sum(teacher.left_out for teacher in record.teachers)
    lines = [
        f"The best on the dev split is {result.folder.name}." if result.strategies else "",
        f"Trained on {record.training_passages:,} passages in {record.seconds:,.0f} s, keeping epoch "
        f"{record.kept_epoch}.",
        f"Disputed spans masked: {record.masked:,}. Failed documents left out: {left_out:,}.",
        f"Agreement with the teacher: {_f1(record.agreement)} F1, on {record.dev_passages:,} unseen passages."
        if record.agreement
        else "Too little to hold any out, so the model is unmeasured. Label a few hundred sentences.",
        f"On the test split: {_f1(result.test)} F1." if result.test else "",
    ]
    print(printable("\n".join(filter(None, lines))))
    out.print(_labels(result))
    if rare := [label for label, count in record.taught.items() if count < RARE_LABEL_SENTENCES]:
        print(printable(f"Too rare to learn well: {', '.join(rare)}. Label more texts that hold them."))
    print(printable(f"Tag with: onoma tag {result.folder} INPUT"))


def _labels(student: Student) -> Table:
    splits = {"Agreement": student.record.agreement, "Test F1": student.test}
    measured = {name: scores for name, scores in splits.items() if scores}
    rows = [
        [label, f"{count:,}", *(label_f1(scores, label) for scores in measured.values())]
        for label, count in student.record.taught.items()
    ]
    return _table(["Label", "Entities taught", *measured], rows)


def _comparison(students: Mapping[str, Student]) -> Table:
    labels = dict.fromkeys(label for student in students.values() for label in student.record.taught)
    rows = [
        ["Passages", *(f"{student.record.training_passages:,}" for student in students.values())],
        ["Dev F1", *(_f1(student.record.agreement) for student in students.values())],
        ["Test F1", *(_f1(student.test) for student in students.values())],
        *([f"  {label}", *(label_f1(s.test, label) for s in students.values())] for label in labels),
    ]
    return _table(["", *students], rows)


def _table(header: list[str], rows: list[list[str]]) -> Table:
    table = Table(*header, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def _f1(scores: Scores | None) -> str:
    return "{:.1f} ({:.0f}–{:.0f})".format(scores.span.f1, *scores.span_interval) if scores else "-"
