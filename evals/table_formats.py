"""A table of figures, as Markdown, CSV and LaTeX."""

import csv
import io
from dataclasses import dataclass

import regex

from evals.analysis import Measured
from evals.published import Published
from onoma_core.formats.exports.rows import spreadsheet_cell


class Small(float):
    """A cost or a p-value, which one decimal would hide."""


Cell = str | int | float | Measured | Published | None

_MARKDOWN = regex.compile(r"[\\`*|<>\[\]&$~]|(?<!\w)_|_(?!\w)")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"}
)


@dataclass(frozen=True)
class FigureTable:
    """`name` is that of its files. A column with no figure at all is left out."""

    name: str
    title: str
    note: str
    rows: list[dict[str, Cell]]

    @property
    def columns(self) -> list[str]:
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(row.get(name) not in (None, "") for row in self.rows)]

    def holds_words(self, column: str) -> bool:
        return any(isinstance(row.get(column), str) for row in self.rows)

    def lines(self) -> list[list[str]]:
        """The heading and the rows, as people read them."""
        columns = self.columns
        return [
            [_shown(cell) for cell in line] for line in (columns, *(map(r.get, columns) for r in self.rows))
        ]

    def markdown(self) -> str:
        head, *body = ([_MARKDOWN.sub(r"\\\g<0>", cell) for cell in line] for line in self.lines())
        rule = ["---" if self.holds_words(column) else "--:" for column in self.columns]
        return "".join(f"| {' | '.join(line)} |\n" for line in (head, rule, *body))

    def latex(self) -> str:
        head, *body = (" & ".join(cell.translate(_LATEX) for cell in line) + r" \\" for line in self.lines())
        alignment = "".join("l" if self.holds_words(column) else "r" for column in self.columns)
        opening = f"% {self.title}. {self.note}", r"% Needs \usepackage{booktabs}."
        rules = rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"
        return "\n".join([*opening, *rules, "\\end{tabular}\n"])

    def csv(self) -> str:
        """Unrounded, and with a column for each number."""
        columns = self.columns
        rows = [
            {k: v for name in columns for k, v in _split(name, row.get(name)).items()} for row in self.rows
        ]
        names = list(dict.fromkeys(name for row in rows for name in row))
        content = io.StringIO()
        lines: list[list] = [names, *([row.get(name) for name in names] for row in rows)]
        csv.writer(content, lineterminator="\n").writerows(map(spreadsheet_cell, line) for line in lines)
        return content.getvalue()


def _shown(cell: Cell) -> str:
    match cell:
        case None:
            return ""
        case str():
            return " ".join(cell.split())
        case Measured(value, (low, high)):
            return f"{value:.1f} ({low:.1f} to {high:.1f})"
        case Published(value, model):
            return f"{value:.1f} ({model})"
        case Small():
            return f"{cell:.4f}"
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:,.1f}"


def _split(name: str, cell: Cell) -> dict[str, object]:
    match cell:
        case Measured(value, (low, high)):
            return {name: value, f"{name} low": low, f"{name} high": high}
        case Published(value, model):
            return {name: value, f"{name} model": model}
    return {name: cell}
