"""A discovery's types as a person edits them. labels.yaml takes the edits; the agents' own file is kept."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec
import yaml

from onoma.viewer.stored_run import file_of_run, version_of
from onoma_core.errors import InputError
from onoma_core.formats.labels_file import labels_as_yaml, load_labels
from onoma_core.formats.text_files import read_text
from onoma_core.runs.folder import DISCOVERED_LABELS, LABELS, partial_file, write_json

# Which discovered types each saved one stands for, so that a merge can be shown and split later.
_SOURCES = "label-sources.json"
_MAP = "mentions.json"


class EditedType(msgspec.Struct):
    """`sources` names the discovered types that it stands for, and `saved_as` its entry in labels.yaml."""

    name: str
    description: str
    examples: list[str]
    sources: list[str]
    saved_as: str | None = None


class TypeEdits(msgspec.Struct):
    """`version` is that of the labels.yaml on which the edits were made."""

    version: str
    types: list[EditedType]


def read_types(folder: Path) -> dict[str, Any] | None:
    """None for a run that discovered nothing."""
    file = file_of_run(folder, LABELS)
    if not file.exists() and not (folder / DISCOVERED_LABELS).exists():
        return None
    discovered = _discovered(folder)
    sources = _read_json(file_of_run(folder, _SOURCES), dict[str, list[str]]) or {}
    types = [
        EditedType(
            name,
            entry.get("description", ""),
            entry.get("examples", []),
            [source for source in sources.get(name, [name]) if source in discovered],
            name,
        )
        for name, entry in (_entries(file) if file.exists() else discovered).items()
    ]
    return {
        "version": version_of(file),
        "types": types,
        "discovered": list(discovered.values()),
        "map": _read_json(file_of_run(folder, _MAP), list[dict[str, Any]]),
    }


def save_types(folder: Path, edits: TypeEdits) -> None:
    file, original = file_of_run(folder, LABELS), file_of_run(folder, DISCOVERED_LABELS)
    if version_of(file) != edits.version:
        raise InputError(f"{file} has changed since this page was loaded. Reload the page.")
    discovered = _discovered(folder)
    saved = _entries(file) if file.exists() else discovered
    entries = [_entry(edited, saved, discovered) for edited in edits.types]
    names = load_labels({"labels": entries}).names
    if not original.exists():
        _write(original, file.read_bytes())
    file_of_run(folder, partial_file(folder / _SOURCES).name)
    write_json(folder / _SOURCES, {name: t.sources for name, t in zip(names, edits.types, strict=True)})
    _write(file, labels_as_yaml(entries).encode())


def _entry(edited: EditedType, saved: dict[str, Any], discovered: dict[str, Any]) -> dict[str, Any]:
    """What the page does not edit, such as a word list, stays as it is."""
    parts = [discovered[name] for name in edited.sources if name in discovered]
    raw_types = sum((Counter(part.get("raw_types", {})) for part in parts), Counter())
    entry = {
        "name": " ".join(edited.name.split()),
        "description": edited.description,
        "examples": edited.examples,
    }
    kept = saved.get(edited.saved_as or "") or (parts[0] if parts else {})
    counts = {"size": sum(part.get("size", 0) for part in parts), "raw_types": dict(raw_types.most_common())}
    return {key: value for key, value in (kept | entry | counts).items() if value or key == "name"}


def _discovered(folder: Path) -> dict[str, dict[str, Any]]:
    original = file_of_run(folder, DISCOVERED_LABELS)
    return _entries(original if original.exists() else file_of_run(folder, LABELS))


def _entries(file: Path) -> dict[str, dict[str, Any]]:
    """The labels of a file in any of its forms, with the counts that discovery noted."""
    entries = {label.name: json.loads(json.dumps(asdict(label))) for label in load_labels(file)}
    content = yaml.safe_load(read_text(file))
    listed = content.get("labels") if isinstance(content, dict) else None
    for item in listed if isinstance(listed, list) else []:
        if isinstance(item, dict) and item.get("name") in entries:
            entries[item["name"]] |= {key: item[key] for key in ("size", "raw_types") if key in item}
    return entries


def _read_json(file: Path, shape: Any) -> Any:
    try:
        return msgspec.json.decode(file.read_bytes(), type=shape) if file.exists() else None
    except msgspec.DecodeError as error:
        raise InputError(f"{file} is damaged ({error}). Remove it.") from None


def _write(file: Path, content: bytes) -> None:
    unfinished = file_of_run(file.parent, partial_file(file).name)
    unfinished.write_bytes(content)
    unfinished.replace(file)
