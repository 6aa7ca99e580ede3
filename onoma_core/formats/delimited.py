"""Reads CSV and TSV, with whichever separator the file uses."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from onoma_core.errors import InputError
from onoma_core.formats.columns import SAMPLE_ROWS, plain_name
from onoma_core.formats.limits import MAX_RECORD_CHARACTERS
from onoma_core.formats.tables import Row, Table
from onoma_core.formats.text_files import File, read_lines

SEPARATORS = "\t;,|"
# No text holds it, so a file of one column keeps its commas.
_NO_SEPARATOR = "\x1f"


def names_the_text(line: str, separators: str, text_column: str | None) -> bool:
    """Whether the line is a header of several columns, one of them the text's."""
    wanted = plain_name(text_column or "text")
    splits = (line.split(separator) for separator in separators if separator in line)
    return any(wanted == plain_name(cell).strip('"') for cells in splits for cell in cells)


def delimited_records(file: File, text_column: str | None) -> Iterator[tuple[str, dict[str, Any]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    head = [line for line in islice(read_lines(file), SAMPLE_ROWS) if line.strip()]
    separator = _separator(head, text_column)
    dialect = {
        "delimiter": separator,
        "skipinitialspace": all(f"{separator} " in line for line in head if separator in line),
        "strict": True,
    }
    # Spreadsheets quote a cell of a TSV file, and most scripts write its quotes as they are.
    if separator in ("\t", _NO_SEPARATOR) and not _quotes_pair_up(file, dialect):
        dialect["quoting"] = csv.QUOTE_NONE
    return Table(_rows(file, dialect), text_column).records(delimited=True)


def _separator(head: Sequence[str], text_column: str | None) -> str:
    """That of the line that names the text, or else the one that gives the most rows the same width."""
    if not head or plain_name(head[0]).strip('"') == plain_name(text_column or "text"):
        return _NO_SEPARATOR
    named = (s for line in head[:20] for s in SEPARATORS if names_the_text(line, s, text_column))
    shares = {separator: _even_share(head, separator) for separator in SEPARATORS}
    best = max(shares, key=lambda separator: shares[separator])
    if shares[best] == 1:
        return best
    # Rows of uneven width must not pass for one column when the first line has a separator.
    uneven = (separator for separator in SEPARATORS if separator in head[0])
    return next(named, best if shares[best] >= 0.5 else next(uneven, _NO_SEPARATOR))


def _even_share(head: Sequence[str], separator: str) -> float:
    widths = Counter(map(len, csv.reader(head, delimiter=separator, skipinitialspace=True)))
    return max((count for width, count in widths.items() if width > 1), default=0) / widths.total()


def _quotes_pair_up(file: File, dialect: dict[str, Any]) -> bool:
    try:
        return all(True for _ in csv.reader(read_lines(file, newline=""), **dialect))
    except csv.Error:
        return False


def _swallows_rows(cells: Sequence[str]) -> bool:
    """Whether a cell holds just the tabs that would make each of its lines a row."""
    return any(cell.count("\t") == cell.count("\n") * (len(cells) - 1) > 0 for cell in cells)


def _rows(file: File, dialect: dict[str, Any]) -> Iterator[Row]:
    reader = csv.reader(read_lines(file, newline=""), **dialect)
    line = 1
    try:
        for cells in reader:
            if dialect["delimiter"] == "\t" and _swallows_rows(cells):
                raise InputError(
                    f"{file}, lines {line} to {reader.line_num} are either one record with a quoted text, or "
                    "several with stray quotes. Save the table as CSV or xlsx, or remove the first quote."
                )
            yield Row(f"{file}, line {line}", cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{file}, line {line} is not valid CSV ({error}). "
            'Close the quotes around its text, and write a quote inside them as "".'
        ) from error
