"""Moves cache entries between machines as JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import regex

from onoma_core.errors import InputError
from onoma_core.formats.records import json_line
from onoma_core.formats.text_files import read_lines
from onoma_core.llm.cache import FORMAT, Cache
from onoma_core.llm.gateway import stored_answers
from onoma_core.runs.folder import partial_file

_START = regex.compile(rb'{"format": \d+, "key": |$')
_KEY = regex.compile(r"[a-z]+:[0-9a-f]{64}(:\d+)?")


def export_cache(cache: Cache, file: Path, keys: Iterable[str] | None = None) -> int:
    """Write these entries, or all, and return how many that was."""
    if file.exists() and not _is_an_export(file):
        raise InputError(f"{file} exists, and is not an earlier export. Choose another name.")
    wanted = sorted(set(cache if keys is None else keys))
    if keys is not None and (lost := sum(cache.get(key) is None for key in wanted)):
        raise InputError(
            f"The cache in {cache.folder} lacks {lost} of the run's {len(wanted)} entries. "
            "Name the cache that the run used with --cache."
        )
    entries = ((key, value) for key in wanted if (value := cache.get(key)) is not None)
    lines = (json_line({"format": FORMAT, "key": key, "value": value}) for key, value in entries)
    # A file that was cut off at a line's end would import as if it were whole.
    with partial_file(file).open("w", encoding="utf-8", newline="\n") as draft:
        count = sum(bool(draft.write(line)) for line in lines)
    partial_file(file).replace(file)
    return count


def _is_an_export(file: Path) -> bool:
    with file.open("rb") as content:
        return bool(_START.match(content.read(40)))


def import_cache(cache: Cache, file: Path) -> tuple[int, int]:
    """Add the file's entries, all or none. Returns how many were added, and how many clashed.

    Where the cache already holds another answer, that one stays: it was paid for, and runs rest on it.
    """
    added = clashed = 0

    def new_entries() -> Iterator[tuple[str, Any]]:
        nonlocal added, clashed
        for key, value in _read_entries(file):
            held = cache.get(key)
            if held == value:
                continue
            if held is None or (key.startswith("llm:") and not any(a.received for a in stored_answers(held))):
                added += 1
                yield key, value
            else:
                clashed += 1

    cache.put(new_entries())
    return added, clashed


def _read_entries(file: Path) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(read_lines(file), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            version, key, value = entry["format"], entry["key"], entry["value"]
            valid = _KEY.fullmatch(key) and (stored_answers(value) or not key.startswith("llm:"))
        except (ValueError, KeyError, TypeError):
            valid = False
        if not valid:
            raise InputError(
                f"{file}, line {number} is not a cache entry, so nothing was imported. "
                "Give a whole file written by `onoma cache export`."
            )
        if version != FORMAT:
            raise InputError(f"{file} is in cache format {version!r}. Upgrade Onoma to read it.")
        yield key, value
