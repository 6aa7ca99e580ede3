"""The inputs that every verb takes."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from onoma_core.corpus import Source
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.inputs import read_documents
from onoma_core.formats.records import from_record, to_record

Item = str | Mapping[str, Any] | Document
Inputs = Item | Path | Iterable[Item] | Iterable[Path]


def as_source(inputs: Inputs, *, gold: bool = False, text_column: str | None = None) -> Source:
    """A string is always text, and only a `Path` is read: a user's text must never open a file."""
    items: list[Any] = [inputs] if isinstance(inputs, str | Mapping | Document | Path) else list(inputs)
    if items and all(isinstance(item, Path) for item in items):
        return lambda: read_documents(items, gold=gold, text_column=text_column)
    if items and all(map(_names_a_file, items)):
        raise InputError(
            f"{items[0]!r} is the name of a file or folder. Pass Path({items[0]!r}) to read it, "
            f"or {{'text': {items[0]!r}}} if it is the text."
        )
    documents: dict[str, Document] = {}
    for number, item in enumerate(items, 1):
        if not isinstance(item, str | Mapping | Document):
            raise InputError(f"Input {number} is {item!r:.60}. Give texts and records, or only paths.")
        record = to_record(item) if isinstance(item, Document) else item
        record = {"text": record} if isinstance(record, str) else record
        document = from_record(record, f"Input {number}", str(number), gold=gold)
        if documents.setdefault(document.id, document) is not document:
            raise InputError(f"Input {number} repeats the id {document.id!r}. Give each record its own id.")
    return documents.values


def _names_a_file(item: object) -> bool:
    # Unlike Path.exists, this takes any string, however long.
    return isinstance(item, str) and any(map(str.isalnum, item)) and os.path.exists(item)  # noqa: PTH110
