"""The shape of an answer, stated once for prompts, JSON schemas and decoding grammars."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

# Small models write `- mention | label` lines best, and in the fewest tokens; servers enforce JSON.
Style = Literal["lines", "json"]

NO_ROWS = "none"
_TOKENS_PER_ROW = {"lines": 16, "json": 32}


@dataclass(frozen=True, slots=True)
class Column:
    """A cell is one of `options`, or a run of whole words of `quotes`, or with neither, a short phrase."""

    name: str
    options: tuple[str, ...] = ()
    quotes: str = ""


@dataclass(frozen=True, slots=True)
class Table:
    """If `numbered`, the first column counts the rows from 1 to `max_rows`."""

    name: str
    columns: tuple[Column, ...]
    max_rows: int
    min_rows: int = 0
    numbered: bool = False

    def write(self, rows: Iterable[Sequence[str]], style: Style) -> str:
        """The rows as a model should write them."""
        if style == "lines":
            return "\n".join(f"- {' | '.join(row)}" for row in rows) or NO_ROWS
        names = [column.name for column in self.columns]
        records = [dict(zip(names, row, strict=True)) for row in rows]
        return json.dumps({self.name: records}, ensure_ascii=False)

    def token_limit(self, style: Style) -> int:
        return 64 + min(self.max_rows, 40) * _TOKENS_PER_ROW[style]

    def json_schema(self) -> dict[str, Any]:
        cells = {
            column.name: {"type": "string"} | ({"enum": list(column.options)} if column.options else {})
            for column in self.columns
        }
        rows = {"type": "array", "items": _closed_object(cells), "maxItems": self.max_rows}
        return _closed_object({self.name: rows | {"minItems": self.min_rows}})


def _closed_object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
