"""A discovery's types as a person edits them. labels.yaml takes the edits; the agents' own file is kept."""

from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from onoma.viewer.stored_run import version_of
from onoma_core.errors import InputError
from onoma_core.formats.labels_file import labels_as_yaml, load_labels
from onoma_core.formats.plain_yaml import read_yaml
from onoma_core.runs.folder import DISCOVERED_LABELS, LABELS, MENTION_POINTS, file_of_run, partial_file

# Which discovered types each saved one stands for, so that a merge can be shown and split later.
_SOURCES = "label-sources.json"


class _Type(msgspec.Struct):
    """The part of an entry that the page shows."""

    name: str
    description: str = ""
    examples: list[str] = []
    size: int = 0
    raw_types: dict[str, int] = {}


class _Listing(msgspec.Struct):
    labels: list[dict[str, Any]]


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


class _LabelsFile:
    """Read as it is written: `load_labels` would follow a word list to a file outside the run folder."""

    def __init__(self, folder: Path, first: str, second: str) -> None:
        file = file_of_run(folder, first if (folder / first).exists() else second)
        try:
            entries = msgspec.convert(read_yaml(file), _Listing).labels
            types = msgspec.convert(entries, list[_Type], strict=False)
        except msgspec.ValidationError as error:
            raise InputError(
                f"{file} cannot be edited here ({error}). Under `labels:`, begin each label with `- name:`."
            ) from None
        self.types = {found.name: found for found in types}
        self.entries = {entry["name"]: entry for entry in entries}


def read_types(folder: Path) -> dict[str, Any] | None:
    """None for a run that discovered nothing."""
    if not any((folder / name).exists() for name in (LABELS, DISCOVERED_LABELS)):
        return None
    saved, discovered = _saved_and_discovered(folder)
    stands_for = _read_json(file_of_run(folder, _SOURCES), dict[str, list[str]]) or {}
    types = []
    for name, found in saved.types.items():
        sources = [source for source in stands_for.get(name, [name]) if source in discovered.types]
        types.append(EditedType(name, found.description, found.examples, sources, name))
    return {
        "version": version_of(folder / LABELS),
        "types": types,
        "discovered": list(discovered.types.values()),
        "map": _read_json(file_of_run(folder, MENTION_POINTS), list[dict[str, Any]]),
    }


def save_types(folder: Path, edits: TypeEdits) -> None:
    if version_of(folder / LABELS) != edits.version:
        raise InputError(f"{folder / LABELS} has changed since this page was loaded. Reload the page.")
    saved, discovered = _saved_and_discovered(folder)
    names = load_labels([edited.name for edited in edits.types]).names
    entries, stands_for = [], {}
    for name, edited in zip(names, edits.types, strict=True):
        stands_for[name] = [source for source in edited.sources if source in discovered.types]
        parts = [discovered.types[source] for source in stands_for[name]]
        raw_types = sum((Counter(part.raw_types) for part in parts), Counter[str]())
        shown = _Type(
            name,
            edited.description,
            edited.examples,
            sum(p.size for p in parts),
            dict(raw_types.most_common()),
        )
        # What the page does not edit, such as a word list, stays as it is.
        earlier = saved.entries.get(edited.saved_as) or discovered.entries.get(name, {})
        entries.append({key: value for key, value in (earlier | msgspec.to_builtins(shown)).items() if value})
    if not (folder / DISCOVERED_LABELS).exists():
        _write(folder, DISCOVERED_LABELS, (folder / LABELS).read_bytes())
    _write(folder, _SOURCES, msgspec.json.encode(stands_for))
    _write(folder, LABELS, labels_as_yaml(entries).encode())


def _saved_and_discovered(folder: Path) -> tuple[_LabelsFile, _LabelsFile]:
    """Where one of the two files is missing, the other stands in."""
    return _LabelsFile(folder, LABELS, DISCOVERED_LABELS), _LabelsFile(folder, DISCOVERED_LABELS, LABELS)


def _read_json(file: Path, shape: Any) -> Any:
    try:
        return msgspec.json.decode(file.read_bytes(), type=shape) if file.exists() else None
    except msgspec.DecodeError as error:
        raise InputError(f"{file} is damaged ({error}). Remove it.") from None


def _write(folder: Path, name: str, content: bytes) -> None:
    unfinished = file_of_run(folder, partial_file(folder / name).name)
    unfinished.write_bytes(content)
    unfinished.replace(folder / name)
