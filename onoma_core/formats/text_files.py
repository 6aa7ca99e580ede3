"""Turns a file's bytes into text, with its line ends left as they are."""

import io
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from onoma_core.errors import InputError

_STREAM_FROM_MEGABYTES = 4


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from error
    # The library scores how much text looks like prose. That must neither reject text full of
    # symbols nor put Windows-1252 ahead of valid Unicode.
    readings = charset_normalizer.from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=float("inf"),
        preemptive_behaviour=False,
    )
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(
            f"{path} is binary, or in an encoding that Onoma does not read. Save it as UTF-8 text."
        )
    return text


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a file, split at LF, CRLF and CR only. A large file is streamed, and must be UTF-8."""
    try:
        if path.stat().st_size < _STREAM_FROM_MEGABYTES * 1_000_000:
            yield from split_lines(read_text(path))
        else:
            with path.open(encoding="utf-8-sig") as lines:
                yield from lines
    except OSError as error:
        raise _unreadable(path, error) from error
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is over {_STREAM_FROM_MEGABYTES} MB and is not UTF-8. Save it as UTF-8 text."
        ) from error


def split_lines(text: str) -> Iterator[str]:
    """Unlike `str.splitlines`, this does not split at U+2028, which a JSON string may hold."""
    return io.StringIO(text, newline=None)


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.")
