"""The plots of one data set's rows, as PNG files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evals.analysis import Analysis, Row
from evals.error_types import ERROR_TYPES
from evals.report_tables import system_name
from onoma_core.plots import png_axes

_MARKERS = "osD^vP"
_F1 = "Span F1, with its 95% interval"


def draw_f1_against_cost(analysis: Analysis, rows: Sequence[Row], path: Path) -> None:
    """Against tokens, unless every backend has prices."""
    spent = [(row, row.spending) for row in rows if row.spending]
    priced = all(spending.cost for _, spending in spent)
    with png_axes(path, 8, 4.5) as axes:
        for number, (row, spending) in enumerate(spent):
            cost = spending.cost if priced else spending.prompt_tokens + spending.completion_tokens
            _points(axes, [cost], [row], number, system_name(analysis, row.system))
        axes.set(xlabel="Cost of a run" if priced else "Tokens of a run, prompt and completion", ylabel=_F1)
        axes.set_xlim(left=0)
        axes.xaxis.set_major_formatter("{x:g}" if priced else "{x:,.0f}")
        _finish(axes, rows)


def draw_sweep(analysis: Analysis, rows: Sequence[Row], path: Path) -> None:
    values = list(dict.fromkeys(row.system.value for row in rows))
    lines: dict[str, list[Row]] = {}
    for row in rows:
        lines.setdefault(system_name(Analysis(analysis.rows, []), row.system), []).append(row)
    with png_axes(path, 8, 4.5) as axes:
        for number, (name, line) in enumerate(lines.items()):
            # Side by side, so that the intervals do not hide each other.
            shift = (number - (len(lines) - 1) / 2) * 0.2 / len(lines)
            _points(axes, [values.index(row.system.value) + shift for row in line], line, number, name)
        axes.set_xticks(range(len(values)), values)
        axes.set(xlabel=analysis.setting, ylabel=_F1)
        _finish(axes, rows)


def draw_errors(analysis: Analysis, rows: Sequence[Row], path: Path) -> None:
    counts = np.array([list(row.errors.values()) for row in rows])
    with png_axes(path, 9, max(2.4, 1.2 + 0.4 * len(rows))) as axes:
        for kind, sizes, ends in zip(ERROR_TYPES, counts.T, counts.cumsum(axis=1).T, strict=True):
            axes.barh(range(len(rows)), sizes, left=ends - sizes, label=kind)
        axes.set_yticks(range(len(rows)), [system_name(analysis, row.system) for row in rows])
        axes.set(xlabel="Errors", xlim=(0, 1.03 * max(counts.sum(axis=1).max(), 1)))
        axes.invert_yaxis()
        _finish(axes, rows)


def _points(axes: Any, places: Sequence[Any], rows: Sequence[Row], number: int, name: str) -> None:
    figures = [row.span_f1 for row in rows]
    colour, marker = f"C{number % 10}", _MARKERS[number % len(_MARKERS)]
    axes.vlines(places, *zip(*(figure.interval for figure in figures), strict=True), color=colour, alpha=0.5)
    axes.plot(places, [figure.value for figure in figures], color=colour, marker=marker, label=name)


def _finish(axes: Any, rows: Sequence[Row]) -> None:
    axes.set_title(rows[0].system.dataset)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)
