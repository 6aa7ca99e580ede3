"""Checks what a label file says of one label, and reads the word lists that it names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from reprlib import repr as brief  # YAML's aliases can make a small file's values too large to print.
from typing import Any

import regex

from onoma_core.errors import InputError
from onoma_core.formats.word_list_files import WORD_LIST_SUFFIXES, read_word_list
from onoma_core.labels import Label, TitleRule, spelling_key

LABEL_KEYS = ("name", "description", "examples", "prompt_name", "words", "titles", "detected")
# What `onoma discover` notes about a label, for the reader of the file.
_IGNORED_LABEL_KEYS = ("size", "raw_types")
# A word processor puts these in place of the quotes that YAML would take off.
_CURLY_QUOTED = regex.compile(r"[“„‘]([^“”„‘’]*)[”“’]")


def listed_entry(item: object, number: int) -> dict[str, Any] | Label:
    if isinstance(item, Label):
        return item
    if not isinstance(item, Mapping):
        return named_entry(item, None)
    keys = {plain_key(key): value for key, value in item.items()}
    if "name" in keys:
        return named_entry(keys["name"], item)
    if len(item) == 1 and item.keys().isdisjoint(LABEL_KEYS):
        return named_entry(*next(iter(item.items())))
    raise InputError(f"Label {number} has the keys {list(item)} but no name. Add `name:`.")


def named_entry(name: object, details: object) -> dict[str, Any]:
    name = _string(name, "A label's name")
    if not isinstance(details, Mapping):
        details = {"description": details}
    noted = {key: value for key, value in details.items() if plain_key(key) not in _IGNORED_LABEL_KEYS}
    entry = known_keys(noted, LABEL_KEYS, f"The label {name!r}")
    if _string(entry.get("name", name), f"The name of {name!r}") != name:
        raise InputError(
            f"The label {name!r} is also named {entry['name']!r}. Keep one name, or use `prompt_name`."
        )
    return entry | {"name": name}


def label_of_entry(entry: Mapping[str, Any], folder: Path) -> Label:
    name = entry["name"]
    return Label(
        name,
        _string(entry.get("description") or "", f"The description of {name!r}"),
        _strings(entry, "examples"),
        _string(entry.get("prompt_name") or "", f"The prompt_name of {name!r}"),
        _word_list(entry, "words", folder),
    )


def title_rule_of_entry(entry: Mapping[str, Any], folder: Path) -> TitleRule:
    name = entry["name"]
    if not entry.get("titles"):
        raise InputError(f"The label {name!r} has `detected` but no `titles`. List the titles.")
    detected = _string(entry.get("detected") or "person", f"What {name!r} has as `detected`")
    return TitleRule(name, _word_list(entry, "titles", folder), detected)


def _word_list(entry: Mapping[str, Any], key: str, folder: Path) -> tuple[str, ...]:
    given, owner = entry.get(key), f"The file of the {key} of {entry['name']!r}"
    if is_word_file(given):
        given = {"file": given}
    if not isinstance(given, Mapping):
        return _strings(entry, key)
    source = known_keys(given, ("file", "column"), owner)
    file = str(source["file"]) if isinstance(source.get("file"), str | Path) else _string(None, owner)
    return read_word_list(folder / Path(file).expanduser(), _string(source.get("column", ""), owner))


def is_word_file(value: object) -> bool:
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


def plain_key(written: object) -> str:
    return spelling_key(str(written)).replace(" ", "_")


def known_keys(mapping: Mapping[Any, Any], known: Sequence[str], owner: str) -> dict[str, Any]:
    """The mapping with its keys in our own spelling."""
    plain: dict[str, Any] = {}
    for key, value in mapping.items():
        if plain_key(key) not in known:
            raise InputError(f"{owner} has the unknown key {key!r}. Use only {', '.join(known)}.")
        if plain_key(key) in plain:
            raise InputError(f"{owner} has the key {key!r} twice. Keep one.")
        plain[plain_key(key)] = value
    return plain
