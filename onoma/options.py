"""The keyword options that every verb shares, and the inputs that it takes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from graphs.session import Session
from onoma_core.corpus import Source
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.inputs import read_documents
from onoma_core.formats.records import from_record, to_record
from onoma_core.labels import Label
from onoma_core.llm.budget import Limits
from onoma_core.llm.config import choose_backend
from onoma_core.progress import Progress, no_progress

Item = str | Mapping[str, Any] | Document
Inputs = Item | Path | Iterable[Item] | Iterable[Path]
Labels = str | Path | Sequence[str | Label] | Mapping[str, Any]


class Options(TypedDict, total=False):
    """As on the command line. `settings` takes what `--set` does."""

    backend: str | None
    model: str | None
    base_url: str | None
    concurrency: int | None
    cache: str | Path | None
    offline: bool
    out: str | Path | None
    overwrite: bool
    max_tokens: int | None
    max_cost: float | None
    pool: int | None
    seed: int | None
    nested: bool | None
    settings: Mapping[str, Any]
    progress: Progress


def open_session(options: Options) -> Session:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise InputError(f"There is no option {min(unknown)!r}. Use {', '.join(Options.__annotations__)}.")
    backend = choose_backend(
        options.get("backend"),
        model=options.get("model"),
        base_url=options.get("base_url"),
        concurrency=options.get("concurrency"),
    )
    limits = Limits(options.get("max_tokens"), options.get("max_cost"))
    limits.check(backend)
    out, cache = options.get("out"), options.get("cache")
    return Session(
        backend,
        out=Path(out) if out else None,
        cache=Path(cache) if cache else None,
        offline=options.get("offline", False),
        overwrite=options.get("overwrite", False),
        limits=limits,
        progress=options.get("progress", no_progress),
    )


def given_settings(options: Options) -> dict[str, Any]:
    named = {name: value for name in ("pool", "seed", "nested") if (value := options.get(name)) is not None}
    return dict(options.get("settings", {})) | named


def as_source(inputs: Inputs, *, gold: bool = False) -> Source:
    """A string is always text, and only a `Path` is read: a user's text must never open a file."""
    items: list[Any] = [inputs] if isinstance(inputs, str | Mapping | Document | Path) else list(inputs)
    if items and all(isinstance(item, Path) for item in items):
        return lambda: read_documents(items, gold=gold)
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
