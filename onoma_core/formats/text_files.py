"""Turns a file's bytes into text: gzipped or not, in UTF-8, UTF-16 or Windows-1252, and of any size."""

import gzip
import io
import shutil
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer
import regex

from onoma_core.errors import InputError
from onoma_core.formats.limits import MAX_CHARACTERS, MAX_RECORD_CHARACTERS, too_long

_BLOCK = 1 << 18
# Any bytes pass for Windows-1252. These would be Cyrillic, Greek or Chinese, or UTF-8 with a damaged part.
_NOT_WESTERN = regex.compile(
    rb"([\xa1-\xff])(?!\1)[\xa1-\xff]{4}|\xc3[\xa1-\xbc]|\xe2\x80[\x93-\xa6]"
    # Inside a word, these are letters of Mac Roman, which Excel for Mac wrote, or of Central Europe.
    rb"|[a-z][\x87-\x8a\x8e\x9f][a-z]|[a-z]{2}[\xb3\xb9][a-z]"
)


class Piped:
    """What came through a pipe, kept in a temporary file because inputs are read more than once."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self.name = name
        with tempfile.NamedTemporaryFile(prefix="onoma-", delete=False) as copy:
            self._path = Path(copy.name)
            weakref.finalize(self, self._path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)

    def open(self, mode: str) -> IO[Any]:
        return self._path.open(mode)

    def __str__(self) -> str:
        return self.name


File = Path | Piped


@contextmanager
def open_bytes(file: File) -> Iterator[Any]:
    try:
        with file.open("rb") as content:
            is_gzip = content.read(2) == b"\x1f\x8b"
            content.seek(0)
            yield gzip.GzipFile(fileobj=content) if is_gzip else content
    # Not a clause for each class: a reader may be closed at exit, when the gzip module is gone.
    except Exception as error:
        if isinstance(error, gzip.BadGzipFile | EOFError | zlib.error):
            raise InputError(f"{file} is a damaged gzip file ({error}). Compress it again.") from error
        if not isinstance(error, OSError):
            raise
        cause = error.strerror or error
        raise InputError(f"Cannot read {file}: {cause}. Check the path and its permissions.") from error


def read_text(file: File, legacy_encoding: str = "cp1252") -> str:
    """The whole text, with its line ends left as they are."""
    pieces: list[str] = []
    for piece in read_pieces(file, legacy_encoding):
        pieces.append(piece)
        if (len(pieces) - 1) * _BLOCK + len(piece) > MAX_CHARACTERS:
            raise too_long(file)
    return "".join(pieces)


def read_pieces(file: File, legacy_encoding: str = "cp1252") -> Iterator[str]:
    with _open_text(file, "", legacy_encoding) as text:
        yield from iter(lambda: text.read(_BLOCK), "")


def read_lines(file: File, *, newline: str | None = None) -> Iterator[str]:
    """The lines, split at LF, CRLF and CR only. `newline` is as for `open`."""
    with _open_text(file, newline, "cp1252") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_RECORD_CHARACTERS:
                raise too_long(f"{file}, line {number}")
            yield line


@contextmanager
def _open_text(file: File, newline: str | None, legacy_encoding: str) -> Iterator[IO[str]]:
    with open_bytes(file) as content:
        encoding = _encoding(_telling_block(content), legacy_encoding)
        if encoding is None:
            raise InputError(
                f"{file} is binary, holds NUL characters, or is in an encoding other than UTF-8, "
                "UTF-16 with a byte order mark, and Windows-1252. Save it as UTF-8 text."
            )
        content.seek(0)
        try:
            with io.TextIOWrapper(content, encoding, newline=newline) as text:
                yield text
        except UnicodeDecodeError as error:
            raise InputError(f"{file} changes its encoding part of the way. Save it as UTF-8.") from error


def _telling_block(content: IO[bytes]) -> bytes:
    """The first block that is not plain ASCII, up to the end of a character."""
    while block := bytearray(content.read(_BLOCK)):
        if not block.isascii() or 0 in block:
            while not block[-2:].isascii() and len(block) < MAX_CHARACTERS and (more := content.read(2)):
                block += more
            return bytes(block)
    return b""


def _encoding(sample: bytes, legacy_encoding: str) -> str | None:
    if not sample:
        return "utf_8"
    # The library scores how much text looks like prose. That must neither reject text full of
    # symbols nor put a legacy encoding ahead of valid Unicode.
    readings = charset_normalizer.from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", legacy_encoding],
        threshold=float("inf"),
        preemptive_behaviour=False,
    )
    best = min(readings, key=lambda reading: not reading.encoding.startswith("utf"), default=None)
    if best is None or "\0" in str(best) or (best.encoding == "cp1252" and _NOT_WESTERN.search(sample)):
        return None
    return "utf_8_sig" if best.encoding == "utf_8" else best.encoding
