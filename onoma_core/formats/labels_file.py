"""Reads a label set from a list of names, from labels.yaml, or from a list or table of labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from reprlib import repr as brief  # YAML's aliases can make a small file's values too large to print.
from typing import Any

import regex
import yaml

from onoma_core.errors import InputError
from onoma_core.formats.inputs import table_records
from onoma_core.formats.plain_yaml import read_yaml
from onoma_core.formats.text_files import read_lines
from onoma_core.formats.word_list_files import TABLE_SUFFIXES, WORD_LIST_SUFFIXES, read_word_list
from onoma_core.labels import MAX_LABELS, Label, LabelSet, TitleRule, spelling_key

LabelSpec = str | Path | Sequence[str | Label] | Mapping[str, Any] | LabelSet

_FORMAT = "1"
_LABEL_KEYS = ("name", "description", "examples", "prompt_name", "words", "titles", "detected")
# What `onoma discover` notes about a label, for the reader of the file.
_IGNORED_LABEL_KEYS = ("size", "raw_types")
# A slash alone is not enough: "Medication/Vaccine" is a label.
_FILE_LIKE = regex.compile(
    r"\.(?:ya?ml|json|jsonl|txt|toml|csv|tsv|xlsx)$|^(?:\.{0,2}|~|[A-Z]:)[/\\]", regex.I
)
# A word processor puts these in place of the quotes that YAML would take off.
_CURLY_QUOTED = regex.compile(r"[“„‘]([^“”„‘’]*)[”“’]")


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
    cells = {_key(name): str(cell) for name, cell in record.items() if cell is not None}
    if "name" not in map(_key, record):
        raise InputError(f"{path} has no column `name`. Put a header above the labels: name, description.")
    lists = {key for key in ("examples", "words", "titles") if not _is_word_file(cells.get(key))}
    return {key: _names(cell) if key in lists else cell for key, cell in cells.items()}


def _label_set(content: object, folder: Path) -> LabelSet:
    if isinstance(content, Mapping):
        content = _under_the_top(content)
    if isinstance(content, Mapping):
        entries = [_entry(name, details) for name, details in content.items()]
    elif isinstance(content, Sequence) and not isinstance(content, str):
        entries = [_listed_entry(item, number) for number, item in enumerate(content, 1)]
    else:
        raise InputError(
            f"Expected a list of labels, got {brief(content)}. Write it like `labels: [PER, ORG]`."
        )
    return LabelSet(
        (_label(entry, folder) for entry in entries),
        (_title_rule(entry, folder) for entry in entries if entry.get("titles") or entry.get("detected")),
    )


def _under_the_top(content: Mapping[Any, Any]) -> object:
    top = {_key(key): value for key, value in content.items()}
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
        return _known_keys(content, ("labels", "format"), "The top level")["labels"]
    return {name: details for name, details in content.items() if _key(name) != "format"}


def _listed_entry(item: object, number: int) -> dict[str, Any]:
    if isinstance(item, Label):
        return {key: getattr(item, key) for key in _LABEL_KEYS if hasattr(item, key)}
    if not isinstance(item, Mapping):
        return _entry(item, None)
    keys = {_key(key): value for key, value in item.items()}
    if "name" in keys:
        return _entry(keys["name"], item)
    if len(item) == 1 and item.keys().isdisjoint(_LABEL_KEYS):
        return _entry(*next(iter(item.items())))
    raise InputError(f"Label {number} has the keys {list(item)} but no name. Add `name:`.")


def _entry(name: object, details: object) -> dict[str, Any]:
    name = _string(name, "A label's name")
    if not isinstance(details, Mapping):
        details = {"description": details}
    noted = {key: value for key, value in details.items() if _key(key) not in _IGNORED_LABEL_KEYS}
    entry = _known_keys(noted, _LABEL_KEYS, f"The label {name!r}")
    if _string(entry.get("name", name), f"The name of {name!r}") != name:
        raise InputError(
            f"The label {name!r} is also named {entry['name']!r}. Keep one name, or use `prompt_name`."
        )
    return entry | {"name": name}


def _label(entry: Mapping[str, Any], folder: Path) -> Label:
    name = entry["name"]
    return Label(
        name,
        _string(entry.get("description") or "", f"The description of {name!r}"),
        _strings(entry, "examples"),
        _string(entry.get("prompt_name") or "", f"The prompt_name of {name!r}"),
        _word_list(entry, "words", folder),
    )


def _title_rule(entry: Mapping[str, Any], folder: Path) -> TitleRule:
    name = entry["name"]
    if not entry.get("titles"):
        raise InputError(f"The label {name!r} has `detected` but no `titles`. List the titles.")
    detected = _string(entry.get("detected") or "person", f"What {name!r} has as `detected`")
    return TitleRule(name, _word_list(entry, "titles", folder), detected)


def _word_list(entry: Mapping[str, Any], key: str, folder: Path) -> tuple[str, ...]:
    given, owner = entry.get(key), f"The file of the {key} of {entry['name']!r}"
    if _is_word_file(given):
        given = {"file": given}
    if not isinstance(given, Mapping):
        return _strings(entry, key)
    source = _known_keys(given, ("file", "column"), owner)
    file = str(source["file"]) if isinstance(source.get("file"), str | Path) else _string(None, owner)
    return read_word_list(folder / Path(file).expanduser(), _string(source.get("column", ""), owner))


def _is_word_file(value: object) -> bool:
    return isinstance(value, str | Path) and str(value).lower().endswith(WORD_LIST_SUFFIXES)


def _strings(entry: Mapping[str, Any], key: str) -> tuple[str, ...]:
    name, values = entry["name"], entry.get(key) or ()
    if not isinstance(values, list | tuple):
        file = "" if key == "examples" else ", or the name of a .txt file"
        raise InputError(
            f"The label {name!r} has the {key} {brief(values)}. Write a list, like `[Oslo, Lima]`{file}."
        )
    return tuple(_string(value, f"One of the {key} of {name!r}") for value in values)


def _string(value: object, role: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{role} is {brief(value)}. Give one piece of text, in quotes if it holds a colon.")
    text = " ".join(value.split())
    return quoted[1] if (quoted := _CURLY_QUOTED.fullmatch(text)) else text


def _key(written: object) -> str:
    return spelling_key(str(written)).replace(" ", "_")


def _known_keys(mapping: Mapping[Any, Any], known: Sequence[str], owner: str) -> dict[str, Any]:
    """The mapping with its keys in our own spelling."""
    plain: dict[str, Any] = {}
    for key, value in mapping.items():
        if _key(key) not in known:
            raise InputError(f"{owner} has the unknown key {key!r}. Use only {', '.join(known)}.")
        if _key(key) in plain:
            raise InputError(f"{owner} has the key {key!r} twice. Keep one.")
        plain[_key(key)] = value
    return plain
