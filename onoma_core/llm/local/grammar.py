"""The llguidance grammar of a table in the `lines` style."""

import json
from collections import Counter
from collections.abc import Iterable

import regex

from onoma_core.llm.tables import NO_ROWS, Column, Table
from onoma_core.word_edges import words

# Hyphens, brackets and each Chinese character count as words here.
MAX_MENTION_WORDS = 20
_PHRASE = r"/\p{L}[\p{L}\p{N}',. -]{0,199}/"
# The end of a cell, a gloss in brackets after a name, and an article or a dangling word at an edge.
_NEVER_IN_A_NAME = regex.compile(r" \| | \(.*\)$|^(a|an|the|and|or|of|in) | (a|an|the|and|or|of|in|to)$")


def table_grammar(table: Table) -> str:
    cells = [f"CELL{index}" for index in range(len(table.columns))]
    rules = [f"{cell}: {_cell(column)}" for cell, column in zip(cells, table.columns, strict=True)]
    if table.numbered:
        rows = [_row([f'"{number}"', *cells[1:]]) for number in range(1, table.max_rows + 1)]
        answer = ' "\\n" '.join(rows)
    else:
        rules.append(f"ROW: {_row(cells)}")
        # A model that has written a line break must still be able to stop, or it invents a row.
        more = (
            f'("\\n" ROW){{{max(table.min_rows - 1, 0)},{table.max_rows - 1}}}' if table.max_rows > 1 else ""
        )
        more += ' "\\n"?'
        answer = f"ROW {more}" if table.min_rows else f'"{NO_ROWS}" | ROW {more}'
    return "\n".join([f"start: {answer}", *rules])


def before_repetition(answer: str, table: Table) -> str | None:
    """The answer up to a row that names something more often than the text does, if there is one.

    A small model that has run out of things to list repeats itself until it is stopped.
    """
    lines = answer.split("\n")
    closed = [line for line in lines[:-1] if line] + ([lines[-1]] if " |" in lines[-1] else [])
    quoted = " ".join(table.columns[0].quotes.split())
    seen: Counter[str] = Counter()
    for index, line in enumerate(closed):
        cell = line.removeprefix("- ").partition(" |")[0]
        seen[cell] += 1
        if seen[cell] > max(1, quoted.count(cell)):
            return "\n".join(lines[:index])
    return None


def _row(cells: list[str]) -> str:
    return '"- " ' + ' " | " '.join(cells)


def _cell(column: Column) -> str:
    if column.quotes:
        return _any_of(_quotable(column.quotes))
    return _any_of(column.options) if column.options else _PHRASE


def _any_of(strings: Iterable[str]) -> str:
    return " | ".join(json.dumps(string, ensure_ascii=False) for string in dict.fromkeys(strings))


def _quotable(text: str) -> list[str]:
    units = words(text)
    runs = (
        " ".join(text[first.start : last.end].split())
        for index, first in enumerate(units)
        for last in units[index : index + MAX_MENTION_WORDS]
    )
    return [run for run in runs if _could_be_a_name(run)] or [NO_ROWS]


def _could_be_a_name(run: str) -> bool:
    balanced = run.count("(") == run.count(")")
    return balanced and any(map(str.isalnum, run)) and not _NEVER_IN_A_NAME.search(run)
