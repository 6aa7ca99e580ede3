"""Results as tables. A document that is not ok keeps its row, with its status."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import regex

from onoma_core.documents import Document
from onoma_core.extras import require
from onoma_core.formats.exports.job import Job
from onoma_core.formats.records import OWN_FIELDS, json_line, to_record

ENTITY_COLUMNS = ("id", "status", "reason", "start", "end", "mention", "label", "score")
_FORMULA = regex.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = regex.compile(r"[-+]?\d+(?:[.,]\d+)?")
_ROWS_AT_ONCE = 2000


def entity_rows(document: Document) -> Iterator[dict[str, Any]]:
    """A row for each entity. A document with none has one row, with no entity in it."""
    found: list[tuple[Any, ...]] = [(e.start, e.end, e.text, e.label, e.score) for e in document.entities]
    others = {f"input_{k}" if k in ENTITY_COLUMNS else k: value for k, value in document.meta.items()}
    for entity in found or [(None,) * 5]:
        cells = (document.id, document.status, document.reason, *entity)
        yield dict(zip(ENTITY_COLUMNS, cells, strict=True)) | others


def document_row(document: Document) -> dict[str, Any]:
    """A failed document's entities are unknown, and so are None."""
    row = dict.fromkeys(OWN_FIELDS) | to_record(document)
    return row | {"entities": None} if document.status == "failed" else row


def write_jsonl(job: Job, file: Path) -> None:
    with file.open("w", encoding="utf-8", newline="\n") as out:
        out.writelines(json_line(to_record(document)) for document in job.documents())


def write_csv(job: Job, file: Path) -> None:
    others = (name for document in job.documents() for name in next(entity_rows(document)))
    columns = list(dict.fromkeys(ENTITY_COLUMNS) | dict.fromkeys(others))
    # Without a byte order mark, Excel misreads UTF-8.
    with file.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(map(spreadsheet_cell, columns))
        for document in job.documents():
            writer.writerows([spreadsheet_cell(row.get(c)) for c in columns] for row in entity_rows(document))


def spreadsheet_cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    if isinstance(value, list | dict):
        return _as_text(value)
    is_formula = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def write_parquet(job: Job, file: Path) -> None:
    arrow = require("pyarrow", "tables")
    text, whole, real = arrow.string(), arrow.int64(), arrow.float64()
    entity = arrow.struct({"start": whole, "end": whole, "text": text, "label": text, "score": real})
    kinds = _kinds_of_fields(job.documents())
    arrow_types = {bool: arrow.bool_(), int: whole, float: real, str: text}
    columns = dict.fromkeys(OWN_FIELDS, text) | {"entities": arrow.list_(entity)}
    schema = arrow.schema(columns | {name: arrow_types[kind] for name, kind in kinds.items()})

    def row(document: Document) -> dict[str, Any]:
        given = (
            (name, value) for name, value in document.meta.items() if name in kinds and value is not None
        )
        others = {
            name: _as_text(value) if kinds[name] is str else kinds[name](value) for name, value in given
        }
        return document_row(document) | others

    write_parquet_rows(map(row, job.documents()), schema, file)


def write_parquet_rows(rows: Iterator[dict[str, Any]], schema: Any, file: Path) -> None:
    arrow, parquet = require("pyarrow", "tables"), require("pyarrow.parquet", "tables")
    with parquet.ParquetWriter(file, schema) as writer:
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            writer.write_table(arrow.Table.from_pylist(batch, schema))


def _kinds_of_fields(documents: Iterable[Document]) -> dict[str, type]:
    """A column has one type. That of mixed or nested values is text."""
    seen: dict[str, set[type]] = {}
    for document in documents:
        for name, value in document.meta.items():
            kinds = seen.setdefault(name, set())
            if value is not None:
                kinds.add(str if isinstance(value, int) and abs(value) >= 2**63 else type(value))
    simple = {frozenset([kind]): kind for kind in (bool, int, float)} | {frozenset([int, float]): float}
    return {name: simple.get(frozenset(kinds), str) for name, kinds in seen.items() if name not in OWN_FIELDS}


def _as_text(value: Any) -> str:
    text = json_line(value).strip() if isinstance(value, list | dict) else str(value)
    return text.encode(errors="backslashreplace").decode()
