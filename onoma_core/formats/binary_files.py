"""Reads the formats that need a library: the rows of xlsx and Parquet, and the text of PDF, DOCX and HTML."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import accumulate
from typing import Any

import regex
from charset_normalizer.utils import any_specified_encoding

from onoma_core.documents import Document
from onoma_core.errors import InputError, OnomaError
from onoma_core.extras import require
from onoma_core.formats.limits import MAX_CHARACTERS, too_deep, too_long
from onoma_core.formats.tables import Row, Table
from onoma_core.formats.text_files import File, open_bytes, read_text

_UNSEEN_TAGS = ("script", "style", "template", "noscript", "svg")
_BLOCK_TAGS = (
    "address article aside blockquote body button caption center dd details div dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary "
    "table td textarea th title ul"
)
# Stand for line breaks until the page's own white space has been collapsed.
_LINE_BREAK, _BLOCK_BREAK = "\u2028", "\u2029"


@contextmanager
def _opened_as(kind: str, file: File) -> Iterator[Any]:
    with open_bytes(file) as content:
        try:
            yield content
        except OnomaError:
            raise
        # These libraries report a damaged file by whichever error they happen to meet.
        except Exception as error:
            raise InputError(
                f"{file} cannot be read as {kind}: {str(error).rstrip('.'):.200}. "
                f"Save it again as {kind}, without a password."
            ) from error


def parquet_records(file: File) -> Iterator[tuple[str, dict[str, Any]]]:
    parquet = require("pyarrow.parquet", "tables")
    with _opened_as("Parquet", file) as content:
        batches = parquet.ParquetFile(content, buffer_size=1 << 20, pre_buffer=False).iter_batches(1000)
        for number, record in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            yield f"{file}, row {number}", record


def workbook_records(file: File, text_column: str | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """The rows of every visible sheet that has the text's column, or else of the only table."""
    openpyxl = require("openpyxl", "tables")
    with _opened_as("xlsx", file) as content:
        with warnings.catch_warnings(action="ignore"):  # About styles.
            workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
        sheets = (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")
        tables = {sheet.title: Table(_sheet_rows(sheet, file), text_column) for sheet in sheets}
        chosen = [title for title, table in tables.items() if table.named]
        if not chosen:
            wide = [title for title, table in tables.items() if table.width > 1]
            chosen = wide or [title for title, table in tables.items() if table.width]
            if len(chosen) > 1:
                raise InputError(
                    f"{file} has the sheets {', '.join(map(repr, chosen))}, and none has a column "
                    f"{text_column or 'text'!r}. Name the text's column with --text-column."
                )
        for title in chosen:
            yield from tables[title].records(delimited=False)


def _sheet_rows(sheet: Any, file: File) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state a wrong size.
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        place = f"{file}, sheet {sheet.title}, row {number}"
        yield Row(place, [unescape(cell) if isinstance(cell, str) else cell for cell in cells])


def read_pdf(file: File, name: str) -> Document:
    pdfium = require("pypdfium2", "documents")
    with _opened_as("PDF", file) as content, closing(pdfium.PdfDocument(content.read())) as pdf:
        pages = [page.get_textpage().get_text_range() for page in pdf]
    pages = [_rejoined(page).replace("\r\n", "\n").strip() for page in pages]
    meta = {"page_starts": [0, *accumulate(len(page) + 2 for page in pages[:-1])]}
    if empty := [number for number, page in enumerate(pages, 1) if not page]:
        meta["pages_without_text"] = empty
    return _document(file, name, "\n\n".join(pages), meta)


def _rejoined(page: str) -> str:
    """The library marks a hyphen at a line's end. It is part of the word in Rolls-Royce and COVID-19."""
    page = regex.sub(r"(?<=\p{Ll})[\x02\ufffe](?=\p{Lu})|[\x02\ufffe](?=\d)", "-", page)
    return regex.sub(r"[\x02\ufffe]", "", page)


def read_docx(file: File, name: str) -> Document:
    mammoth = require("mammoth", "documents")
    with _opened_as("DOCX", file) as content:
        html = mammoth.convert_to_html(content, convert_image=lambda image: []).value
    without_note_links = regex.sub(r'<a href="#(?:foot|end)note-[^>]*>[^<]*</a>', "", html)
    return _document(file, name, _visible_text(without_note_links, file), {})


def read_html(file: File, name: str) -> Document:
    with open_bytes(file) as content:
        declared = any_specified_encoding(content.read(2048))
    # As browsers do, take Latin-1 to mean Windows-1252.
    legacy = "cp1252" if declared in (None, "latin_1", "ascii", "utf_8", "utf_16") else str(declared)
    return _document(file, name, _visible_text(read_text(file, legacy), file), {})


def _visible_text(html: str, file: File) -> str:
    """A blank line follows each block, so that no sentence runs from a heading or a cell into the next."""
    etree = require("lxml.etree", "documents")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    # A browser shows what follows these tags, and the parser would drop it.
    html = regex.sub(r"(?i)</(?:body|html)\s*>", "", html)
    root = etree.fromstring(html.encode(), parser) if html.strip() else None
    if any("depth" in problem.message for problem in parser.error_log):
        raise too_deep(file)
    if root is None:
        return ""
    etree.strip_elements(root, *_UNSEEN_TAGS, with_tail=False)
    blocks = set(_BLOCK_TAGS.split())
    parts: list[str] = []
    open_pres = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in blocks or (element.tag == "br" and event == "end"):
            parts.append(_LINE_BREAK if element.tag == "br" else _BLOCK_BREAK)
        if element.tag == "pre":
            open_pres += 1 if event == "start" else -1
        text = (element.text if event == "start" else element.tail) or ""
        parts.append(text.replace("\n", _LINE_BREAK) if open_pres else text)
    collapsed = regex.sub(r"[ \t\r\n\f]+", " ", "".join(parts))
    paragraphs = (block.strip() for block in collapsed.split(_BLOCK_BREAK))
    return regex.sub(f" ?{_LINE_BREAK} ?", "\n", "\n\n".join(filter(None, paragraphs)))


def _document(file: File, name: str, text: str, meta: dict[str, Any]) -> Document:
    if not text.strip():
        raise InputError(f"{file} holds no text. If it is a scan, run OCR on it first; or else leave it out.")
    if len(text) > MAX_CHARACTERS:
        raise too_long(file)
    return Document(name, text, meta=meta)
