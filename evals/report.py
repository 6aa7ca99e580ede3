"""Writes an analysis to a folder: every table in three formats, the plots, and one page with them all."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import regex

from evals.analysis import Analysis
from evals.report_plots import draw_errors, draw_f1_against_cost, draw_sweep
from evals.report_tables import tables_of
from onoma_core.errors import InputError

PAGE = "report.md"
_HEADING = "# Onoma report\n"
_LISTED_FILE = regex.compile(r"^(?:!\[\w+\]|\[(?:CSV|LaTeX)\])\(([\w+=.-]+)\)$", regex.M)


def write_report(analysis: Analysis, folder: Path) -> None:
    """Replaces an earlier report, and nothing else."""
    tables = tables_of(analysis)
    files = {f"{table.name}.csv": table.csv() for table in tables}
    files |= {f"{table.name}.tex": table.latex() for table in tables}
    plots = dict(_plots(analysis))
    _clear(folder, [PAGE, *files, *plots])
    page = [_HEADING]
    for table in tables:
        links = f"[CSV]({table.name}.csv)\n[LaTeX]({table.name}.tex)"
        page.append(f"## {table.title}\n\n{table.markdown()}\n{table.note}\n{links}\n")
    for name, (kind, draw) in plots.items():
        draw(folder / name)
        page.append(f"![{kind}]({name})\n")
    for name, content in ({PAGE: "\n".join(page)} | files).items():
        (folder / name).write_text(content, encoding="utf-8")


def file_name(words: str) -> str:
    return regex.sub(r"[^\w+=.-]+|^\.", "-", words)[:120]


def _clear(folder: Path, wanted: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    page = (folder / PAGE).read_text("utf-8", "replace") if (folder / PAGE).is_file() else ""
    earlier = [PAGE, *_LISTED_FILE.findall(page)] if page.startswith(_HEADING) else []
    if foreign := [name for name in wanted if name not in earlier and (folder / name).exists()]:
        raise InputError(f"{folder / foreign[0]} is not from a report. Move it, or choose another --out.")
    for name in earlier:
        (folder / name).unlink(missing_ok=True)


def _plots(analysis: Analysis) -> Iterator[tuple[str, tuple[str, Callable[[Path], None]]]]:
    """Each plot's file name, with its kind and what draws it."""
    closed = [row for row in analysis.rows if not row.discovers]
    datasets = dict.fromkeys(row.system.dataset for row in closed)
    for dataset in datasets:
        rows = [row for row in closed if row.system.dataset == dataset]
        plots = [
            ("cost", draw_f1_against_cost, sum(row.spending is not None for row in rows) > 1),
            ("sweep", draw_sweep, analysis.setting),
            ("errors", draw_errors, True),
        ]
        for kind, draw, applies in plots:
            if applies:
                name = f"{kind}-{file_name(dataset)}.png" if len(datasets) > 1 else f"{kind}.png"
                yield name, (kind, partial(draw, analysis, rows))
