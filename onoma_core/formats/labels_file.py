"""Reads a label set from a list of names, from labels.yaml, or from a list or table of labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import regex
import yaml

from onoma_core.errors import InputError
from onoma_core.formats.inputs import table_records
from onoma_core.formats.label_entries import (
    LABEL_KEYS,
    is_word_file,
    known_keys,
    label_of_entry,
    listed_entry,
    named_entry,
    plain_key,
    title_rule_of_entry,
)
from onoma_core.formats.plain_yaml import read_yaml
from onoma_core.formats.text_files import read_lines
from onoma_core.formats.word_list_files import TABLE_SUFFIXES
from onoma_core.labels import MAX_LABELS, Label, LabelSet

LabelSpec = str | Path | Sequence[str | Label] | Mapping[str, Any] | LabelSet

_FORMAT = "1"
# A slash alone is not enough: "Medication/Vaccine" is a label.
_FILE_LIKE = regex.compile(
    r"\.(?:ya?ml|json|jsonl|txt|toml|csv|tsv|xlsx)$|^(?:\.{0,2}|~|[A-Z]:)[/\\]", regex.I
)


def load_labels(spec: LabelSpec) -> LabelSet:
    """Takes names such as "PER,ORG", the path of a label file, or what such a file would hold."""
    if not (labels := _load(spec)):
        place = f"{spec}: " if isinstance(spec, str | Path) and str(spec).strip() else ""
        raise InputError(f"{place}Got 0 labels. Give between 1 and {MAX_LABELS}.")
    return labels


def labels_as_yaml(labels: Sequence[Mapping[str, Any]]) -> str:
    content = {"format": int(_FORMAT), "labels": list(labels)}
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)


def _load(spec: LabelSpec) -> LabelSet:
    if isinstance(spec, LabelSet):
        return spec
    if isinstance(spec, Path) or (isinstance(spec, str) and _names_a_file(spec)):
        path = Path(spec).expanduser()
        content = _read_file(path)
        try:
            return _label_set(content, path.parent)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    return _label_set(_names(spec) if isinstance(spec, str) else spec, Path())


def _names(text: str) -> list[str]:
    return [name for name in regex.split(r"[,;\n]", text) if name.strip()]


def _names_a_file(spec: str) -> bool:
    if _FILE_LIKE.search(spec):
        return True
    try:
        return Path(spec).is_file()
    except OSError:  # A list of names can be too long for a path.
        return False


def _read_file(path: Path) -> object:
    if path.suffix.lower() in TABLE_SUFFIXES:
        return [_table_entry(record, path) for _, record in table_records(path, "name")]
    content = read_yaml(path)
    if path.suffix.lower() == ".txt" and isinstance(content, str):
        return _names("".join(line for line in read_lines(path) if not line.startswith("#")))
    return content


def _table_entry(record: Mapping[str, Any], path: Path) -> dict[str, Any]:
    cells = {plain_key(name): str(cell) for name, cell in record.items() if cell is not None}
    if "name" not in map(plain_key, record):
        raise InputError(f"{path} has no column `name`. Put a header above the labels: name, description.")
    lists = {key for key in ("examples", "words", "titles") if not is_word_file(cells.get(key))}
    return {key: _names(cell) if key in lists else cell for key, cell in cells.items() if key in LABEL_KEYS}


def _label_set(content: object, folder: Path) -> LabelSet:
    if isinstance(content, Mapping):
        content = _under_the_top(content)
    entries: list[dict[str, Any] | Label]
    if isinstance(content, Mapping):
        entries = [named_entry(name, details) for name, details in content.items()]
    elif isinstance(content, Sequence) and not isinstance(content, str):
        entries = [listed_entry(item, number) for number, item in enumerate(content, 1)]
    else:
        raise InputError(
            f"Expected a list of labels, got {brief(content)}. Write it like `labels: [PER, ORG]`."
        )
    ruled = [e for e in entries if isinstance(e, dict) and (e.get("titles") or e.get("detected"))]
    return LabelSet(
        (entry if isinstance(entry, Label) else label_of_entry(entry, folder) for entry in entries),
        (title_rule_of_entry(entry, folder) for entry in ruled),
    )


def _under_the_top(content: Mapping[Any, Any]) -> object:
    top = {plain_key(key): value for key, value in content.items()}
    # "Labels" with a description is a label, as in a corpus on music.
    has_list = "labels" in content or (
        isinstance(top.get("labels"), list | dict) and top.keys() <= {"labels", "format"}
    )
    if not has_list and not str(top.get("format")).isdecimal():
        return content
    if str(top.get("format", _FORMAT)) != _FORMAT:
        raise InputError(
            f"The format is {brief(top['format'])}; this version reads {_FORMAT}. Upgrade Onoma."
        )
    if has_list:
        return known_keys(content, ("labels", "format"), "The top level")["labels"]
    return {name: details for name, details in content.items() if plain_key(name) != "format"}
