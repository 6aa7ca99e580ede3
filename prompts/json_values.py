"""Finds the JSON values and Python literals in a model's answer, however they are wrapped."""

import ast
import json
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import json_repair
import regex

_LINE_END = regex.compile(r"[ \t`.]*(?:[\r\n]|\Z)")
_MAX_DEPTH = 20
_CLOSER = {"[": "]", "{": "}", "(": ")"}

# Stricter than "any bracket", so that "[1]" or "[Ca2+]" in prose is not taken for a value.
_VALUE_START = regex.compile(r"""\[\s*+(?:[\[\]{("']|\Z)|\{\s*+(?:["'}]|\w++\s*+:|\Z)""")
_TOKEN = regex.compile(
    r""""(?:[^"\\]++|\\.)*+"?|'(?<=[\[{(,:]\s*')(?:[^'\\]++|\\.|'(?=\w))*+'?|[\[\]{}(),]""", regex.DOTALL
)
# A quoted string that is neither empty nor a key.
_STRING_VALUE = regex.compile(
    r"""(?:""|'')(*SKIP)(*FAIL)|(?:"(?:[^"\\]|\\.)*+"|'[^']*+')(?:\s*+:(*SKIP)(*FAIL))?"""
)


class JsonValue(NamedTuple):
    """`value` is None when nothing could be read. One that is `cut_off` holds what came before the cut."""

    value: Any
    cut_off: bool
    ends_line: bool


def json_values(answer: str) -> Iterator[JsonValue]:
    """Each outermost list or object, in order."""
    position = 0
    while opening := _VALUE_START.search(answer, position):
        source, end = _balanced_source(answer, opening.start())
        if end is None:
            yield JsonValue(_parse(source), cut_off=True, ends_line=True)
            return
        ends_line = _LINE_END.match(answer, pos=end) is not None
        yield JsonValue(_parse(source), cut_off=False, ends_line=ends_line)
        position = end


def _balanced_source(answer: str, start: int) -> tuple[str, int | None]:
    """The value's source and its end. One that never ends is closed after its last complete item."""
    closers = ""
    complete_until, closers_then = start, ""
    for token in _TOKEN.finditer(answer, start):
        mark = token.group()
        if mark in _CLOSER:
            closers = _CLOSER[mark] + closers
            if len(closers) > _MAX_DEPTH:
                break
        elif mark in ("]", "}", ")"):
            closers = closers[1:]
            if not closers:
                return answer[start : token.end()], token.end()
            complete_until, closers_then = token.end(), closers
        elif mark == ",":
            complete_until, closers_then = token.start(), closers
    return answer[start:complete_until] + closers_then, None


def _parse(source: str) -> Any:
    for parser in (_parse_json, _parse_python, json_repair.loads):
        try:
            value = parser(source)
        # json-repair asserts on some of the input that it cannot repair.
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, AssertionError):
            continue
        if parser is json_repair.loads and _lost_every_string(source, value):
            return None
        return value if isinstance(value, list | dict) else None
    return None


def _lost_every_string(source: str, repaired: Any) -> bool:
    """A repair may drop what it cannot place, and what is left would read as "no entities"."""
    return bool(_STRING_VALUE.search(source)) and not _STRING_VALUE.search(json.dumps(repaired))


def _parse_json(source: str) -> Any:
    return json.loads(source, strict=False, object_pairs_hook=_objects_keeping_repeated_keys)


def _parse_python(source: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(source)


def _objects_keeping_repeated_keys(pairs: list[tuple[str, Any]]) -> Any:
    """A repeated key starts a new object, as {"Florence": "PER", "Florence": "LOC"} is two mentions."""
    objects: list[dict[str, Any]] = [{}]
    for key, value in pairs:
        if key in objects[-1]:
            objects.append({})
        objects[-1][key] = value
    return objects if len(objects) > 1 else objects[0]
