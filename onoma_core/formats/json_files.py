"""Streams the records of a JSON file: one list of them, or one after another as in JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import regex

from onoma_core.errors import InputError
from onoma_core.formats.limits import MAX_RECORD_CHARACTERS, too_deep, too_long

# pandas users write NaN for an empty cell, and other readers of our output would reject it.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
# Joining files leaves the byte order mark of each between the records.
_FILLED = regex.compile(r"[^\s\ufeff,]")
# An error this near the end of what has been read may only be a token that was cut.
_LONGEST_TOKEN = 16


def json_records(pieces: Iterable[str], source: object) -> Iterator[tuple[str, Any]]:
    """Each record's place and value. The text may come in pieces of any size."""
    text = _Cursor(iter(pieces), source)
    while mark := text.next_mark():
        if mark != "[":
            yield text.place, text.value()
            continue
        text.step()
        count = 0
        while (mark := text.next_mark()) != "]":
            if not mark:
                raise InputError(f"{source} ends inside its list of records. Was the file cut off?")
            count += 1
            yield f"{text.place}, record {count}", text.value()
        text.step()


class _Cursor:
    def __init__(self, pieces: Iterator[str], source: object) -> None:
        self._pieces, self._source = pieces, source
        self._text, self._position, self._line = "", 0, 1

    @property
    def place(self) -> str:
        return f"{self._source}, line {self._line}"

    def next_mark(self) -> str:
        """The first character of what comes next, or nothing at the end."""
        while not (found := _FILLED.search(self._text, self._position)):
            self._move_to(len(self._text))
            if not self._read_more():
                return ""
        self._move_to(found.start())
        return found.group()

    def step(self) -> None:
        self._position += 1

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except RecursionError:
                raise too_deep(self.place) from None
            except ValueError as error:
                cause, at = getattr(error, "msg", str(error)), getattr(error, "pos", self._position)
                line = self._line + self._text.count("\n", self._position, at)
                may_be_cut = cause.startswith("Unterminated") or at > len(self._text) - _LONGEST_TOKEN
                if not (may_be_cut and self._read_more()):
                    raise InputError(
                        f"{self.place} is not valid JSON ({cause.removesuffix(' at')} at line {line}). "
                        'Write a list of objects like {"text": "..."}, or one object a line.'
                    ) from error
            else:
                self._move_to(end)
                return value

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """Doubles what is left, so that a long record is parsed only a few times."""
        parts = [self._text[self._position :]]
        size = left = len(parts[0])
        if left > MAX_RECORD_CHARACTERS:
            raise too_long(self.place)
        while size <= 2 * left and (piece := next(self._pieces, None)) is not None:
            parts.append(piece)
            size += len(piece)
        self._text, self._position = "".join(parts), 0
        return size > left
