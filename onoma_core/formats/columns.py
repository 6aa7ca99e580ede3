"""Makes documents of a user's records: finds the field with the text, and keeps the id and the rest."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from statistics import fmean
from typing import Any, get_args

from onoma_core.documents import Document, Status
from onoma_core.errors import InputError
from onoma_core.formats.records import OWN_FIELDS, from_record
from onoma_core.word_edges import words

SAMPLE_ROWS = 200
_PROSE_WORDS = 4
# In a script without spaces each character counts as a word, so a short name would pass for prose.
_LONGEST_NAME = 15


def plain_name(name: object) -> str:
    return " ".join(str(name).split()).casefold()


def is_prose(cells: Sequence[str]) -> bool:
    """Whether the cells hold sentences, and not names, dates or addresses of pages."""
    return fmean(map(_word_count, cells)) >= _PROSE_WORDS


def _word_count(cell: str) -> int:
    if cell.isascii():
        return sum(any(map(str.isalpha, part)) for part in cell[:200].split())
    return sum(cell[start].isalpha() for start, _ in words(cell[:200]))


def find_text_column(records: Sequence[Mapping[Any, Any]], wanted: str | None, source: object) -> Any:
    """The column that is wanted; or else `text`, the only one with words, or the only one with sentences."""
    names = list(dict.fromkeys(name for record in records for name in record))
    if (wanted or "text") in names:
        return wanted or "text"
    if alike := [name for name in names if plain_name(name) == plain_name(wanted or "text")]:
        return alike[0]
    listed = f"{', '.join(map(repr, names)):.400}"
    if wanted:
        raise InputError(f"{source} has no column {wanted!r}, only {listed}. Name one with --text-column.")
    worded = {
        name: cells
        for name in names
        if plain_name(name) not in OWN_FIELDS and (cells := _cells_with_words(records, name))
    }
    # Beside a field like {"data": {"text": ...}} or a list of tokens, a lone "lang": "en" is not the text.
    nests = any(isinstance(v, dict | list) for r in records for k, v in r.items() if k not in OWN_FIELDS)
    fitting = [name for name in worded if (len(worded) == 1 and not nests) or is_prose(worded[name])]
    if len(fitting) == 1:
        _check_header(records, fitting[0], source)
        return fitting[0]
    problem = f"could be in {' or '.join(map(repr, fitting))}" if fitting else f"is in none of {listed}"
    raise InputError(f"{source}: the text {problem}. Name its column with --text-column.")


def _check_header(records: Sequence[Mapping[Any, Any]], column: Any, source: object) -> None:
    """A table with no header would lose its first record. A survey's question is a name, though."""
    name = str(column)
    recurs = any(isinstance(cell, str) and cell == key for record in records for key, cell in record.items())
    if len(name) > _LONGEST_NAME and is_prose([name]) and (recurs or not name.endswith("?")):
        raise InputError(
            f"{source} may have no header, as the text's column is named {name!r:.80}. "
            "Add a row of column names, or if that is its name, give it to --text-column."
        )


def _cells_with_words(records: Sequence[Mapping[Any, Any]], name: Any) -> list[str]:
    cells = (record.get(name) for record in records)
    return [cell for cell in cells if isinstance(cell, str) and any(map(str.isalpha, cell))]


def as_documents(
    records: Iterable[tuple[str, Any]],
    source: object,
    *,
    id_prefix: str = "",
    gold: bool,
    text_column: str | None,
    cells: bool = False,
    first: int = 1,
) -> Iterator[tuple[str, Document]]:
    """Each record's place and document. The `cells` of a table may be empty, or hold a number as text."""
    records = iter(records)
    head = list(islice(records, SAMPLE_ROWS))
    sample = [record for _, record in head if isinstance(record, Mapping)]
    column = find_text_column(sample, text_column, source) if sample else text_column or "text"
    keys, has_text = {column: "text"}, False
    for count, (place, record) in enumerate(chain(head, records), first):
        if isinstance(record, str):
            record = {"text": record}
        elif isinstance(record, Mapping):
            record = _renamed(record, keys, gold=gold)
            if "text" not in record:
                raise InputError(f"{place} has no field {column!r}. Give it one, or remove the record.")
            if cells:
                record = _from_cells(record)
                has_text = has_text or bool(record["text"])
        yield place, from_record(record, place, f"{id_prefix}{count}", gold=gold)
    if cells and head and not has_text:
        raise InputError(
            f"{source}: the column {column!r} is empty. Name another with --text-column, "
            "or if it holds formulas, save their values."
        )


def _renamed(record: Mapping[Any, Any], keys: dict[Any, str], *, gold: bool) -> dict[str, Any]:
    """A user's own field with a name like one of ours, such as a ticket's status, becomes input_status."""
    for name in record:
        if name not in keys:
            keys[name] = _key(name, record, text_column=next(iter(keys)))
    renamed = {keys[name]: value for name, value in record.items()}
    if not gold and not _is_a_result(renamed):
        for name in ("status", "reason", "entities"):
            if name in renamed:
                free = f"input_{name}"
                while free in renamed:
                    free = f"input_{free}"
                renamed[free] = renamed.pop(name)
    return renamed


def _is_a_result(record: Mapping[str, Any]) -> bool:
    entities, status = record.get("entities", ""), record.get("status", "ok")
    if not isinstance(entities, list):
        return entities is None and status == "failed"
    return status in get_args(Status) and all(isinstance(e, Mapping) and "start" in e for e in entities)


def _key(name: Any, record: Mapping[Any, Any], text_column: Any) -> str:
    plain = plain_name(name)
    if plain == plain_name(text_column) and text_column not in record:
        return "text"
    if name == "text":
        return "input_text"
    return plain if plain in ("id", "entities") and plain not in record else str(name)


def _from_cells(record: dict[str, Any]) -> dict[str, Any]:
    record = {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in record.items()}
    for name in ("id", "text"):
        cell = record.get(name)
        if not isinstance(cell, str | bytes | list | dict):
            whole = isinstance(cell, float) and cell.is_integer()
            record[name] = "" if cell is None else str(int(cell) if whole else cell)
    if isinstance(record["id"], str):
        record["id"] = record["id"].strip()
    return record
