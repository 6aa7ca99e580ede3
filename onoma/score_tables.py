"""The tables that end `onoma eval`, `onoma score` and `onoma discover`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.table import Column, Table

from onoma.terminal import console, printable

if TYPE_CHECKING:
    from evals.analysis import Analysis
    from evals.sweep import Comparison
    from evals.table_formats import FigureTable
    from graphs.discovery_runner import Discovery

_MOST_DETAILS = 21


def _table(*columns: Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)


def _column(name: str, *, words: bool = True) -> Column:
    return Column(name, justify="left" if words else "right", overflow="fold")


def show_comparison(comparison: "Comparison") -> None:
    for run in {run.dataset: run for run in comparison}.values():
        scope = "all" if run.sentences == run.available else f"a sample of {run.sentences:,} of the"
        console().print(
            printable(f"{run.dataset}: {scope} {run.available:,} {run.split} sentences"), style="bold"
        )
    _show_tables(comparison.analysis)
    print(printable(f"Results are in {comparison.folder}, with all tables and plots in its folder report."))
    if not all(run.summary.ok for run in comparison):
        print("Run the same command again to retry what failed.")


def show_scores(analysis: "Analysis", out: Path | None) -> None:
    console().print(f"{len(analysis.rows[0].runs[0].ids):,} documents", style="bold")
    _show_tables(analysis)
    for row in analysis.rows:
        by_label = row.runs[0].scores.per_label.values()
        used = [score for score in by_label if score.predicted]
        if used and not row.discovers and not any(score.gold for score in used):
            print(
                printable(f"{row.system.method} uses none of the gold's labels. Rename them, or add --types.")
            )
    print(printable(f"The tables and plots are in {out}") if out else "--out DIR writes tables and plots.")


def _show_tables(analysis: "Analysis") -> None:
    from evals.report_tables import SPENDING, tables_of

    out = console()
    for table in tables_of(analysis):
        if table.name in ("differences", "labels", "seeds") and len(table.rows) > _MOST_DETAILS:
            continue
        out.print(f"\n{table.title}", style="bold")
        names = [name for name in table.columns if table.holds_words(name)]
        # Too wide for a terminal in one piece.
        spent = [name for name in table.columns if name in SPENDING] if "Seconds" in table.columns else []
        out.print(_drawn(table, [name for name in table.columns if name not in spent]), table.note)
        if spent:
            out.print(_drawn(table, names + spent))


def _drawn(table: "FigureTable", names: Sequence[str]) -> Table:
    lines = [[printable(cell) for cell in line] for line in table.lines()]
    places = [table.columns.index(name) for name in names]
    drawn = _table(
        *(_column(lines[0][place], words=table.holds_words(table.columns[place])) for place in places)
    )
    for column, place in zip(drawn.columns, places, strict=True):
        # A heading breaks into lines before any figure does.
        column.max_width = max(map(len, [*lines[0][place].split(), *(line[place] for line in lines[1:])]))
    for line in lines[1:]:
        drawn.add_row(*(line[place] for place in places))
    return drawn


def show_discovery(found: "Discovery") -> None:
    if found.sampled < found.sentences:
        print(
            f"The sample holds {found.sampled:,} of the {found.sentences:,} sentences; --pool changes that."
        )
    if not any(entity_type.size for entity_type in found.types):
        print("No mention was found, and so no new type. Try more text, or another --method.")
    if found.types:
        table = _table(
            _column("Type"),
            _column("Mentions", words=False),
            *map(_column, ("Description", "Typical mentions")),
        )
        for shown in found.types:
            name = f"{shown.name} (known)" if shown.known else shown.name
            cells = name, f"{shown.size:,}", shown.description, ", ".join(shown.examples[:3])
            table.add_row(*map(printable, cells))
        console().print(table)
        print(f"Next: onoma extract INPUT --labels {printable(str(found.labels_file))}")
