"""The tables that end `onoma eval`."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

from rich import box
from rich.table import Column, Table

from evals.evaluation import Evaluation
from onoma.terminal import console, printable


def table(first: str, *others: str) -> Table:
    columns = (Column(name, justify="right", overflow="fold") for name in others)
    return Table(Column(first, overflow="fold"), *columns, box=box.SIMPLE_HEAD, pad_edge=False, padding=0)


def _with_interval(value: float, interval: tuple[float, float]) -> str:
    return f"{value:.1f} ({interval[0]:.0f}-{interval[1]:.0f})"


def show_evaluations(evaluations: Sequence[Evaluation]) -> None:
    out, first = console(), evaluations[0]
    scope = "all" if first.sentences == first.available else f"a sample of {first.sentences} of the"
    out.print(f"{first.dataset}: {scope} {first.available:,} {first.split} sentences", style="bold")

    scores = table("Method", "Seed", "Precision", "Recall", "Span F1", "Surface F1", "Not ok")
    costs = table("Method", "Seed", "Prompt tokens", "Completion tokens", "Cache hits", "Seconds")
    for method, group in groupby(evaluations, key=lambda evaluation: evaluation.method):
        runs = list(group)
        for run in runs:
            span, usage = run.scores.span, run.summary.usage
            scores.add_row(
                method,
                str(run.seed),
                f"{span.precision:.1f}",
                f"{span.recall:.1f}",
                _with_interval(span.f1, run.scores.span_interval),
                _with_interval(run.scores.surface.f1, run.scores.surface_interval),
                str(run.sentences - run.summary.counts["ok"]),
            )
            costs.add_row(
                method,
                str(run.seed),
                f"{usage.prompt_tokens:,}",
                f"{usage.completion_tokens:,}",
                f"{usage.cache_hits:,} of {usage.samples:,}",
                f"{run.summary.seconds:,.1f}",
            )
        if len(runs) > 1:
            figures = [
                (s.span.precision, s.span.recall, s.span.f1, s.surface.f1) for s in (r.scores for r in runs)
            ]
            scores.add_row(method, "mean", *(f"{fmean(column):.1f}" for column in zip(*figures, strict=True)))
        out.print(_per_label(method, runs))
    out.print(scores, costs, "In brackets: 95% bootstrap intervals over the sentences.")
    for evaluation in evaluations:
        print(f"Results are in {printable(str(evaluation.summary.folder))}")


def _per_label(method: str, runs: Sequence[Evaluation]) -> Table:
    """Over several samples, each figure is the mean of those in which the label occurs."""
    labels = table(f"Label ({method})", "Gold", "Precision", "Recall", "Span F1")
    for label in sorted({label for run in runs for label in run.scores.per_label}):
        found = [run.scores.per_label[label] for run in runs if label in run.scores.per_label]
        figures = zip(*((score.precision, score.recall, score.f1) for score in found), strict=True)
        gold = sum(score.gold for score in found)
        labels.add_row(printable(label), str(gold), *(f"{fmean(column):.1f}" for column in figures))
    return labels
