"""Reads documents from the files that a user names, whatever their format."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import regex

from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats import binary_files
from onoma_core.formats.columns import as_documents, is_prose, plain_name
from onoma_core.formats.conll import looks_like_conll, read_conll
from onoma_core.formats.delimited import SEPARATORS, delimited_records, names_the_text
from onoma_core.formats.file_lists import NamedFile, list_files
from onoma_core.formats.json_files import json_records
from onoma_core.formats.text_files import File, Piped, open_bytes, read_lines, read_pieces, read_text

_SUFFIXES = {
    "text": ".txt .text .md .markdown .rst .log",
    "json": ".json .jsonl .ndjson",
    "csv": ".csv .tsv",
    "xlsx": ".xlsx .xlsm",
    "parquet": ".parquet",
    "conll": ".conll .iob .iob2 .bio",
    "pdf": ".pdf",
    "docx": ".docx",
    "html": ".html .htm .xhtml",
}
FORMAT_OF_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_PAGE_READERS = {"pdf": binary_files.read_pdf, "docx": binary_files.read_docx, "html": binary_files.read_html}
_JSON_START = regex.compile(r'\s*(?:\[\s*)?\{\s*"|\s*\[\s*"')
_HTML_START = regex.compile(r"\s*<(?:!doctype html|html)", regex.I)


def read_documents(
    paths: Sequence[Path], *, gold: bool = False, text_column: str | None = None
) -> Iterator[Document]:
    """Streams the documents in order. The input's entities and status are kept only with `gold`."""
    yield from InputFiles(paths, gold=gold, text_column=text_column).read()


class InputFiles:
    """The files are listed once, and pipes copied, so that every `read` gives the same documents."""

    def __init__(self, paths: Sequence[Path], *, gold: bool, text_column: str | None) -> None:
        self._paths, self._gold, self._text_column = paths, gold, text_column
        self._files = [(named, _format(named.file, text_column)) for named in list_files(paths)]

    def read(self) -> Iterator[Document]:
        ids: set[str] = set()
        for named, kind in self._files:
            for place, document in self._read_file(named, kind):
                if document.id in ids:
                    raise InputError(
                        f"{place}: an earlier document also has the id {document.id!r}. Name each file "
                        "once, and give each record its own id (one with none gets its number), or rename "
                        "the field to have them all numbered."
                    )
                ids.add(document.id)
                yield document
        if not ids:
            paths = ", ".join(map(str, self._paths))
            raise InputError(f"Found no documents in {paths}. Give a file that holds text.")

    def _read_file(self, named: NamedFile, kind: str) -> Iterator[tuple[str, Document]]:
        file, name = named
        gold, column = self._gold, self._text_column
        id_prefix = f"{name}:" if len(self._files) > 1 else ""
        if kind == "conll":
            return read_conll(read_lines(file), str(file), id_prefix=id_prefix, gold=gold)
        if kind == "text" or kind in _PAGE_READERS:
            if gold:
                raise _no_entities(file)
            document = Document(name, read_text(file)) if kind == "text" else _PAGE_READERS[kind](file, name)
            return iter([(str(file), document)])
        records = _records(file, kind, column)
        records = _with_entities(records, file) if gold else records
        return as_documents(
            records, file, id_prefix=id_prefix, gold=gold, text_column=column, cells=kind != "json"
        )


def table_records(path: Path, column: str | None = None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place and cells, from CSV, TSV, xlsx or Parquet. `column` helps to find the header."""
    return _records(path, FORMAT_OF_SUFFIX[_suffix(path)], column)


def _records(file: File, kind: str, text_column: str | None) -> Iterator[tuple[str, Any]]:
    if kind == "json":
        return _unwrapped(json_records(read_pieces(file), file), text_column)
    if kind == "csv":
        return delimited_records(file, text_column)
    if kind == "xlsx":
        return binary_files.workbook_records(file, text_column)
    return binary_files.parquet_records(file)


def _unwrapped(records: Iterator[tuple[str, Any]], text_column: str | None) -> Iterator[tuple[str, Any]]:
    """A lone object like {"articles": [...]} stands for its list of records."""
    head = list(islice(records, 2))
    if len(head) == 1 and isinstance(whole := head[0][1], dict):
        lists = [k for k, v in whole.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
        is_record = {plain_name(text_column or "text"), "entities"} & set(map(plain_name, whole))
        if len(lists) == 1 and not is_record:
            prose = [k for k, v in whole.items() if isinstance(v, str) and is_prose([v])]
            if prose and not text_column:  # Such as a post with its comments.
                raise InputError(
                    f"{head[0][0]}: the text could be in {prose[0]!r} or in the records of {lists[0]!r}. "
                    "Name its field with --text-column."
                )
            return ((f"{head[0][0]}, record {n}", record) for n, record in enumerate(whole[lists[0]], 1))
    return chain(head, records)


def _with_entities(records: Iterator[tuple[str, Any]], file: File) -> Iterator[tuple[str, Any]]:
    """Entities under another name must not be taken for none."""
    count, marked = 0, False
    for place, record in records:
        count += 1
        marked = marked or (isinstance(record, Mapping) and "entities" in map(plain_name, record))
        yield place, record
    if count and not marked:
        raise _no_entities(file)


def _no_entities(file: File) -> InputError:
    return InputError(f'{file} has no entities marked. Give CoNLL, or records with a list of "entities".')


def _suffix(file: File) -> str:
    return "" if isinstance(file, Piped) else Path(file.name.lower().removesuffix(".gz")).suffix


def _format(file: File, text_column: str | None) -> str:
    suffix = _suffix(file)
    if suffix in FORMAT_OF_SUFFIX and suffix not in (".txt", ".tsv"):
        return FORMAT_OF_SUFFIX[suffix]
    if not suffix and (kind := _binary_format(file)):
        return kind
    try:
        start = next(read_pieces(file), "")
    except InputError:
        if suffix in ("", ".txt", ".tsv"):
            raise
        start = ""
    lines = regex.split(r"\r\n?|\n", start, maxsplit=2000)[:2000]
    if not suffix and (_JSON_START.match(start) or _HTML_START.match(start)):
        return "json" if _JSON_START.match(start) else "html"
    if looks_like_conll(lines):
        return "conll"
    if suffix == ".txt":  # Excel saves its "Unicode text" under this suffix.
        separators = SEPARATORS if text_column else "\t"
        return "csv" if any(names_the_text(line, separators, text_column) for line in lines[:5]) else "text"
    if not suffix:
        return "csv" if text_column or names_the_text(lines[0], SEPARATORS, None) else "text"
    if suffix == ".tsv":
        return "csv"
    raise InputError(
        f"Cannot read the format of {file}. Leave it out, as with a glob like 'folder/**/*.txt', "
        f"or save it as one of {', '.join(suffixes.split()[0] for suffixes in _SUFFIXES.values())}."
    )


def _binary_format(file: File) -> str | None:
    with open_bytes(file) as content:
        start = content.read(4)
        if start == b"PK\x03\x04":
            return "docx" if b"word/document" in content.read() else "xlsx"
    return {b"%PDF": "pdf", b"PAR1": "parquet"}.get(start)
