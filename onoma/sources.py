"""The inputs that every verb takes."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from onoma_core.corpus import Source
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.columns import as_documents, plain_name
from onoma_core.formats.inputs import FORMAT_OF_SUFFIX, InputFiles
from onoma_core.formats.records import from_record, to_record

Item = str | Mapping[str, Any] | Document
Inputs = Item | Path | Iterable[Item] | Iterable[Path]


def as_source(inputs: Inputs, *, gold: bool = False, text_column: str | None = None) -> Source:
    """A string is always text, and only a `Path` is read: a user's text must never open a file."""
    # Whoever holds a DataFrame has imported pandas already.
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(inputs, pandas.DataFrame | pandas.Series):
        rows = as_documents(_rows(inputs), "The DataFrame", gold=gold, text_column=text_column, cells=True)
        return _held(rows)
    is_several = isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes | Mapping)
    items: list[Any] = list(inputs) if is_several else [inputs]  # type: ignore[arg-type]
    if items and all(isinstance(item, Path) for item in items):
        return InputFiles(items, gold=gold, text_column=text_column).read
    if items and all(map(_names_a_file, items)):
        raise InputError(
            f"{items[0]!r} is the name of a file or folder. Pass Path({items[0]!r}) to read it, "
            f"or {{'text': {items[0]!r}}} if it is the text."
        )
    placed = [(f"Input {number}", item) for number, item in enumerate(items, 1)]
    for place, item in placed:
        if not isinstance(item, str | Mapping | Document):
            raise InputError(f"{place} is {item!r:.60}. Give texts and records, or only paths.")
    if all(isinstance(item, Document) for item in items):
        return _held((place, from_record(to_record(item), place, place, gold=gold)) for place, item in placed)
    records = ((place, to_record(item) if isinstance(item, Document) else item) for place, item in placed)
    return _held(as_documents(records, "The input", gold=gold, text_column=text_column))


def _held(placed: Iterable[tuple[str, Document]]) -> Source:
    documents: dict[str, Document] = {}
    for place, document in placed:
        if documents.setdefault(document.id, document) is not document:
            raise InputError(f"{place} repeats the id {document.id!r}. Give each record its own id.")
    return documents.values


def _rows(table: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Without a column `id`, the index gives the ids, so that results can be joined to the rows."""
    frame = table.to_frame("text") if table.ndim == 1 else table
    if not frame.columns.is_unique:
        raise InputError("The DataFrame has two columns of one name. Rename one.")
    has_ids = "id" in map(plain_name, frame.columns)
    if not has_ids and not frame.index.is_unique:
        raise InputError("The index repeats a value. Call reset_index(drop=True), or add a column `id`.")
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    for index, record in zip(frame.index, records, strict=True):
        # Lists that came from Parquet are NumPy arrays.
        plain = {name: cell.tolist() if hasattr(cell, "tolist") else cell for name, cell in record.items()}
        yield f"Row {index}", plain if has_ids else plain | {"id": str(index)}


def _names_a_file(item: object) -> bool:
    if not isinstance(item, str) or not any(map(str.isalnum, item)):
        return False
    is_glob = "*" in item and " " not in item and item.endswith(tuple(FORMAT_OF_SUFFIX))
    # Unlike Path.exists, this takes any string, however long.
    return is_glob or os.path.exists(item)  # noqa: PTH110
