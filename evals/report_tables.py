"""The tables of an analysis."""

from collections.abc import Callable, Iterator
from statistics import fmean

from evals.analysis import Analysis, Row, ScoredRun, System
from evals.table_formats import Cell, FigureTable, Small

_Cells = dict[str, Cell]
SPENDING = ("Not ok", "Prompt tokens", "Completion tokens", "Cost", "Seconds", "Cached %")
_INTERVALS = "In brackets: 95% bootstrap intervals over the sentences."
_PAPERS = "A paper's figure is its own, from other samples and the model named."


def tables_of(analysis: Analysis) -> list[FigureTable]:
    """Those that have a row."""
    closed = [row for row in analysis.rows if not row.discovers]
    open_world = [row for row in analysis.rows if row.discovers]
    papers = f" {_PAPERS}" * any(row.published for row in analysis.rows)

    def each(rows: list[Row], cells: Callable[[Row], _Cells]) -> list[_Cells]:
        return [_names(analysis, row.system) | cells(row) for row in rows]

    def parts(rows: list[Row], cells: Callable[[Row], Iterator[_Cells]]) -> list[_Cells]:
        return [_names(analysis, row.system) | part for row in rows for part in cells(row)]

    tables = [
        FigureTable("benchmarks", "Surface F1 by data set", _INTERVALS + papers, _wide(analysis, closed)),
        FigureTable(
            "results",
            "Results",
            _INTERVALS + papers,
            each(closed, lambda row: _accuracy(row) | _spent(row) | {"Paper's surface F1": row.published}),
        ),
        FigureTable(
            "types",
            "Discovered types",
            f"Read AMI beside mention F1.{papers}",
            each(open_world, lambda row: _types(row) | _spent(row) | {"Paper's AMI": row.published}),
        ),
        FigureTable(
            "differences",
            "Differences in span F1",
            f"The second less the first, with p from a paired randomisation test. {_INTERVALS}",
            list(_differences(analysis)),
        ),
        FigureTable(
            "errors", "Errors", "Counts, on spans.", each(closed, lambda row: dict(row.errors.items()))
        ),
        FigureTable("labels", "By label", "", parts(closed, _labels)),
        FigureTable("seeds", "By seed", "", parts([row for row in analysis.rows if row.runs[1:]], _seeds)),
    ]
    return [table for table in tables if table.rows]


def system_name(analysis: Analysis, system: System) -> str:
    """Within its data set."""
    backend = f" on {system.backend}" * _varies(analysis, "backend")
    return f"{system.method}{backend}" + f", {analysis.setting}={system.value}" * bool(analysis.setting)


def _varies(analysis: Analysis, field: str) -> bool:
    return len({getattr(row.system, field) for row in analysis.rows}) > 1


def _names(analysis: Analysis, system: System) -> _Cells:
    return {
        "Data set": system.dataset if _varies(analysis, "dataset") else None,
        "Backend": system.backend if _varies(analysis, "backend") else None,
        "Method": system.method,
        analysis.setting: system.value,
    }


def _mean(row: Row, figure: Callable[[ScoredRun], float]) -> float:
    return fmean(map(figure, row.runs))


def _accuracy(row: Row) -> _Cells:
    return {
        "Precision": _mean(row, lambda run: run.scores.span.precision),
        "Recall": _mean(row, lambda run: run.scores.span.recall),
        "Span F1": row.span_f1,
        "Surface F1": row.surface_f1,
    }


def _types(row: Row) -> _Cells:
    found = [run.types for run in row.runs if run.types]
    return {
        "Mention F1": _mean(row, lambda run: run.scores.mention.f1),
        "AMI": 100 * fmean(types.ami for types in found),
        "ARI": 100 * fmean(types.ari for types in found),
        "Types found": round(fmean(types.predicted_types for types in found)),
        "True types": round(fmean(types.gold_types for types in found)),
    }


def _spent(row: Row) -> _Cells:
    cells: _Cells = {"Not ok": sum(run.not_ok for run in row.runs)}
    if spending := row.spending:
        cells |= {
            "Prompt tokens": round(spending.prompt_tokens),
            "Completion tokens": round(spending.completion_tokens),
            "Cost": None if spending.cost is None else Small(spending.cost),
            "Seconds": spending.seconds,
            "Cached %": round(100 * spending.cached),
        }
    return cells


def _wide(analysis: Analysis, rows: list[Row]) -> list[_Cells]:
    """A paper's main table: methods down and data sets across, then the paper's own figures."""
    lines: dict[System, _Cells] = {}
    datasets = list(dict.fromkeys(row.system.dataset for row in rows))
    blank: _Cells = dict.fromkeys([*datasets, *(f"{name}, paper's" for name in datasets)])
    for row in rows if datasets[1:] else ():
        system, name = row.system._replace(dataset=""), row.system.dataset
        line = lines.setdefault(system, _names(analysis, system) | blank)
        line |= {name: row.surface_f1, f"{name}, paper's": row.published}
    return list(lines.values())


def _differences(analysis: Analysis) -> Iterator[_Cells]:
    for difference in analysis.differences:
        yield {
            "Data set": _names(analysis, difference.first)["Data set"],
            "First": system_name(analysis, difference.first),
            "Second": system_name(analysis, difference.second),
            "Difference": difference.f1,
            "p": Small(difference.p),
            "p (Holm)": Small(difference.p_holm) if analysis.differences[1:] else None,
        }


def _labels(row: Row) -> Iterator[_Cells]:
    """Each figure is the mean over the samples that hold the label."""
    for label in sorted({label for run in row.runs for label in run.scores.per_label}):
        found = [run.scores.per_label[label] for run in row.runs if label in run.scores.per_label]
        yield {
            "Label": label,
            "Gold": sum(score.gold for score in found),
            "Precision": fmean(score.precision for score in found),
            "Recall": fmean(score.recall for score in found),
            "Span F1": fmean(score.f1 for score in found),
        }


def _seeds(row: Row) -> Iterator[_Cells]:
    for run in row.runs:
        alone = Row(row.system, [run])
        yield {"Seed": run.seed} | (_types(alone) if row.discovers else _accuracy(alone))
