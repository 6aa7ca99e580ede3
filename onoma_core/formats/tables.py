"""Finds the table in rows of cells as people leave them: under a title, with empty rows and columns."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice, zip_longest
from typing import Any, NamedTuple

import regex

from onoma_core.errors import InputError
from onoma_core.formats.columns import SAMPLE_ROWS, is_prose, plain_name

_NUMBER = regex.compile(r"[-+]?\d[\d.,:/ -]*")
# One word, or a survey's question.
_LONE_NAME = regex.compile(r"[\w.-]{1,30}|.*\?")
_YEAR = regex.compile(r"(?:19|20)\d\d")


class Row(NamedTuple):
    place: str
    cells: Sequence[Any]


class Table:
    """`named` says that the header has the wanted column, or without one, a column `text`."""

    def __init__(self, rows: Iterable[Row], text_column: str | None) -> None:
        rows = iter(rows)
        top = list(islice(rows, SAMPLE_ROWS))
        filled = filter(_has_cells, chain(top, rows))
        head = list(islice(filled, SAMPLE_ROWS))
        named = _row_that_names(head, text_column)
        start = _first_full_row(head) if named is None else named
        self.header = head[start] if head else Row("", ())
        self.named = plain_name(text_column or "text") in map(plain_name, self.header.cells)
        self.width = len(_filled_columns(self.header))
        self._rival = None if self.named else _header_below_details(top, self.header)
        if self.named and not text_column:
            self._rival = _header_above_a_value(head, start)
        self._rows = chain(head[start + 1 :], filled)

    def records(self, *, delimited: bool) -> Iterator[tuple[str, dict[str, Any]]]:
        """In `delimited` text, a row of another length shows a separator or line break without quotes."""
        if not self.named and not _looks_like_names(self.header.cells):
            raise InputError(
                f"{self.header.place} does not look like a header: {list(self.header.cells)!r:.120}. "
                "Name the text's column with --text-column, or add a row of column names."
            )
        if self._rival:
            raise InputError(
                f"The header could be at {self.header.place} or at {self._rival.place}. "
                "Name the text's column with --text-column."
            )
        names = _column_names(self.header.cells)
        least = max(_filled_columns(self.header), default=0) + 1
        for place, cells in self._rows:
            if cells == self.header.cells and least > 1:  # Several files joined into one.
                continue
            if delimited and (len(cells) < least or any(map(_is_filled, cells[len(names) :]))):
                raise InputError(
                    f"{place} has {len(cells)} cells, and the header has {least}. Remove the line if it is "
                    "no record, or put quotes around a text that holds the separator or a line break."
                )
            yield (
                place,
                {
                    name or f"column_{number}": cell
                    for number, (name, cell) in enumerate(zip_longest(names, cells), 1)
                    if name or _is_filled(cell)
                },
            )


def _is_filled(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _has_cells(row: Row) -> bool:
    return any(map(_is_filled, row.cells))


def _filled_columns(row: Row) -> set[int]:
    return {column for column, cell in enumerate(row.cells) if _is_filled(cell)}


def _row_that_names(head: Sequence[Row], text_column: str | None) -> int | None:
    wanted = plain_name(text_column or "text")
    found = [n for n, row in enumerate(head) if wanted in (plain_name(cell) for cell in row.cells if cell)]
    if not found or text_column or found[0] == 0:
        return found[0] if found else None
    # "text" may also be a value, as in a column of message types.
    cells = head[found[0]].cells
    return found[0] if _looks_like_names(cells) and all(head[n].cells == cells for n in found) else None


def _first_full_row(head: Sequence[Row]) -> int:
    """The first to fill the columns that most rows do. An index in the first column needs no name."""
    filled = [_filled_columns(row) for row in head]
    # The last rows count double, so that a title does not outvote a short table.
    votes = [*filled, *filled[len(filled) // 2 :]]
    usual = {column for column, count in Counter(chain(*votes)).items() if 2 * count > len(votes)}
    return next((n for n, columns in enumerate(filled) if usual - {0} <= columns), 0)


def _header_below_details(top: Sequence[Row], header: Row) -> Row | None:
    """Export details may be as wide as the table. They hold no sentence, and an empty row follows them."""
    blocks = [list(block) for is_filled, block in groupby(top, _has_cells) if is_filled]
    if len(blocks) < 2 or header not in blocks[0] or len(blocks[1]) < 2:
        return None
    rival = blocks[1][0]
    cells = [str(cell) for row in (*blocks[0], rival) for cell in row.cells]
    is_rival = rival.cells != header.cells and _looks_like_names(rival.cells)
    return rival if is_rival and not any(is_prose([cell]) for cell in cells) else None


def _header_above_a_value(head: Sequence[Row], start: int) -> Row | None:
    """If no sentences stand under the cell "text", it may be a value in a table that began earlier."""
    first, column = _first_full_row(head), list(map(plain_name, head[start].cells)).index("text")
    below = [str(row.cells[column]) for row in head[start + 1 :] if column in _filled_columns(row)]
    is_rival = first < start and _looks_like_names(head[first].cells) and not (below and is_prose(below))
    return head[first] if is_rival else None


def _looks_like_names(cells: Sequence[Any]) -> bool:
    names = [str(cell).strip() for cell in cells if _is_filled(cell)]
    numbers = (name for name in names if _NUMBER.fullmatch(name) and not _YEAR.fullmatch(name))
    sentences = (name for name in names if " " in name and name.endswith((".", "!")) and len(name) > 9)
    may_be_a_title = len(names) == 1 and not _LONE_NAME.fullmatch(names[0])
    return not (any(numbers) or any(sentences) or may_be_a_title)


def _column_names(cells: Sequence[Any]) -> list[str]:
    names: list[str] = []
    for cell in cells:
        name = str(cell).strip() if _is_filled(cell) else ""
        names.append(f"{name}_{len(names) + 1}" if name and name in names else name)
    return names
