"""The tables that end `onoma eval` and `onoma discover`."""

from collections.abc import Callable, Sequence
from itertools import groupby
from statistics import fmean

from rich import box
from rich.table import Column, Table

from evals.evaluation import Evaluation
from graphs.discovery_runner import Discovery
from onoma.terminal import console, printable


def _table(first: str, *numbers: str, words: Sequence[str] = ()) -> Table:
    columns = [Column(name, justify="right", overflow="fold") for name in numbers]
    columns += [Column(name, overflow="fold") for name in words]
    return Table(
        Column(first, overflow="fold"), *columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True
    )


def show_evaluations(evaluations: Sequence[Evaluation]) -> None:
    out, first = console(), evaluations[0]
    scope = "all" if first.sentences == first.available else f"a sample of {first.sentences} of the"
    out.print(f"{first.dataset}: {scope} {first.available:,} {first.split} sentences", style="bold")
    if closed := [run for run in evaluations if run.types is None]:
        for method, runs in groupby(closed, key=lambda run: run.method):
            out.print(_per_label(method, list(runs)))
        out.print(_by_method(closed, _entity_figures))
        out.print("In brackets: 95% bootstrap intervals over the sentences.")
    if open_world := [run for run in evaluations if run.types]:
        out.print(_by_method(open_world, _type_figures))
    out.print(_by_method(evaluations, _cost_figures))
    for evaluation in evaluations:
        print(f"Results are in {printable(str(evaluation.summary.folder))}")


# A column's heading, its value, and what follows the value.
_Figures = list[tuple[str, float, str]]


def _entity_figures(run: Evaluation) -> _Figures:
    scores = run.scores
    return [
        ("Precision", scores.span.precision, ""),
        ("Recall", scores.span.recall, ""),
        ("Span F1", scores.span.f1, " ({:.0f}-{:.0f})".format(*scores.span_interval)),
        ("Surface F1", scores.surface.f1, " ({:.0f}-{:.0f})".format(*scores.surface_interval)),
    ]


def _type_figures(run: Evaluation) -> _Figures:
    assert run.types
    return [
        ("Mention F1", run.scores.mention.f1, ""),
        ("AMI", 100 * run.types.ami, ""),
        ("ARI", 100 * run.types.ari, ""),
        ("Types found", run.types.predicted_types, ""),
        ("True types", run.types.gold_types, ""),
    ]


def _cost_figures(run: Evaluation) -> _Figures:
    usage = run.summary.usage
    return [
        ("Not ok", run.sentences - run.summary.counts["ok"], ""),
        ("Prompt tokens", usage.prompt_tokens, ""),
        ("Completion tokens", usage.completion_tokens, ""),
        ("Cache hits", usage.cache_hits, f" of {usage.samples:,}"),
        ("Seconds", run.summary.seconds, ""),
    ]


def _by_method(evaluations: Sequence[Evaluation], figures: Callable[[Evaluation], _Figures]) -> Table:
    table = _table("Method", "Seed", *(heading for heading, _, _ in figures(evaluations[0])))
    for method, group in groupby(evaluations, key=lambda run: run.method):
        rows = {run.seed: figures(run) for run in group}
        for seed, row in rows.items():
            table.add_row(method, str(seed), *(f"{round(value, 1):,}{more}" for _, value, more in row))
        if len(rows) > 1:
            means = (fmean(value for _, value, _ in column) for column in zip(*rows.values(), strict=True))
            table.add_row(method, "mean", *(f"{mean:,.1f}" for mean in means))
    return table


def _per_label(method: str, runs: Sequence[Evaluation]) -> Table:
    """Over several samples, each figure is the mean of those in which the label occurs."""
    labels = _table(f"Label ({method})", "Gold", "Precision", "Recall", "Span F1")
    for label in sorted({label for run in runs for label in run.scores.per_label}):
        found = [run.scores.per_label[label] for run in runs if label in run.scores.per_label]
        figures = zip(*((score.precision, score.recall, score.f1) for score in found), strict=True)
        gold = sum(score.gold for score in found)
        labels.add_row(printable(label), str(gold), *(f"{fmean(column):.1f}" for column in figures))
    return labels


def show_discovery(found: Discovery) -> None:
    if found.sampled < found.sentences:
        print(
            f"The sample holds {found.sampled:,} of the {found.sentences:,} sentences; --pool changes that."
        )
    if not any(entity_type.size for entity_type in found.types):
        print("No mention was found, and so no new type. Try more text, or another --method.")
    if found.types:
        table = _table("Type", "Mentions", words=["Description", "Typical mentions"])
        for shown in found.types:
            name = f"{shown.name} (known)" if shown.known else shown.name
            cells = name, f"{shown.size:,}", shown.description, ", ".join(shown.examples[:3])
            table.add_row(*map(printable, cells))
        console().print(table)
        print(f"Next: onoma extract INPUT --labels {printable(str(found.labels_file))}")
