"""Reads a word list: a text file with an entry on each line, or a column of a table."""

from collections.abc import Iterable
from pathlib import Path

import regex

from onoma_core.errors import InputError
from onoma_core.formats.columns import plain_name
from onoma_core.formats.inputs import table_records
from onoma_core.formats.text_files import read_lines

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
# Only these, since a label file may come from someone else and its words are copied into run.json.
WORD_LIST_SUFFIXES = (".txt", *TABLE_SUFFIXES)

# A spreadsheet puts quotes around a cell with a comma in it.
_QUOTED = regex.compile(r'"((?:[^"]|"")*)"')
_MANY_ON_A_LINE = regex.compile(r"[,;].*[,;]")


def read_word_list(path: Path, column: str | None = None) -> tuple[str, ...]:
    suffix = path.suffix.lower()
    if suffix not in WORD_LIST_SUFFIXES:
        raise InputError(f"{path} is no word list. Save it as one of {', '.join(WORD_LIST_SUFFIXES)}.")
    if suffix == ".txt" and column:
        raise InputError(f"{path} is text, and has no column {column!r}. Leave out the column.")
    cells = _lines(path) if suffix == ".txt" else _column(path, column)
    entries = tuple(dict.fromkeys(entry for cell in cells if (entry := " ".join(cell.split()))))
    if not entries:
        raise InputError(f"{path} holds no words. Write one entry on each line.")
    if len(entries) == 1 and _MANY_ON_A_LINE.search(entries[0]):
        raise InputError(f"{path} seems to hold all its words on one line. Write one entry on each line.")
    return entries


def _lines(path: Path) -> Iterable[str]:
    for number, line in enumerate(read_lines(path), 1):
        entry = line.replace("\ufeff", "").strip()
        if entry == "#" or entry.startswith("# "):
            continue
        if "\t" in entry:
            raise InputError(
                f"{path}, line {number} holds a tab, as a table does. Write one entry on each line, "
                "or save the table as .tsv and name its column."
            )
        yield quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(entry)) else entry


def _column(path: Path, column: str | None) -> Iterable[str]:
    if not column:
        raise InputError(
            f"{path} is a table. Name its column in the label file, as in "
            f"`{{file: {path.name}, column: name}}`, or save the words as .txt, one on each line."
        )
    for _, record in table_records(path, column):
        cells = {plain_name(name): cell for name, cell in record.items()}
        if plain_name(column) not in cells:
            raise InputError(f"{path} has no column {column!r}. Name one of {', '.join(record):.400}.")
        if (cell := cells[plain_name(column)]) is not None:
            yield str(cell)
