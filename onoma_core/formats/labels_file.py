"""Reads a label set from a list of names or from labels.yaml."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import regex
import yaml

from onoma_core.errors import InputError
from onoma_core.formats.text_files import read_text
from onoma_core.labels import MAX_LABELS, Label, LabelSet

_FORMAT = "1"
_LABEL_KEYS = ("name", "description", "examples", "prompt_name", "words")
# What `onoma discover` notes about a label, for the reader of the file.
_IGNORED_LABEL_KEYS = ("size", "raw_types")
# A slash alone is not enough: "Medication/Vaccine" is a label.
_FILE_LIKE = regex.compile(r"\.(?:ya?ml|json|jsonl|txt|toml|csv|tsv)$|^(?:\.{0,2}|~|[A-Z]:)[/\\]", regex.I)


class _Loader(yaml.BaseLoader):
    """Reads every scalar as a string, so that NO and 1.0 stay names, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen: set[str] = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return mapping


def load_labels(spec: str | Path | Sequence[str | Label] | Mapping[str, Any] | LabelSet) -> LabelSet:
    """Takes names such as "PER,ORG", the path of a YAML file, or what such a file would hold."""
    if not (labels := _load(spec)):
        place = f"{spec}: " if isinstance(spec, str | Path) and str(spec).strip() else ""
        raise InputError(f"{place}Got 0 labels. Give between 1 and {MAX_LABELS}.")
    return labels


def labels_as_yaml(labels: Sequence[Mapping[str, Any]]) -> str:
    content = {"format": int(_FORMAT), "labels": list(labels)}
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)


def _load(spec: str | Path | Sequence[str | Label] | Mapping[str, Any] | LabelSet) -> LabelSet:
    if isinstance(spec, LabelSet):
        return spec
    if isinstance(spec, Path) or (isinstance(spec, str) and _names_a_file(spec)):
        path = Path(spec).expanduser()
        content = _read_yaml(path)
        try:
            return _label_set(content)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    if isinstance(spec, str):
        return LabelSet(name.strip() for name in spec.split(",") if name.strip())
    return _label_set(spec)


def _names_a_file(spec: str) -> bool:
    if _FILE_LIKE.search(spec):
        return True
    try:
        return Path(spec).is_file()
    except OSError:  # A list of names can be too long for a path.
        return False


def _read_yaml(path: Path) -> object:
    try:
        return yaml.load(read_text(path), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{path}{line} is not valid YAML: {error.problem}. "
            "Check the keys and the indentation, and put quotes around text that holds a colon."
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}. Save it as plain YAML text.") from error


def _label_set(content: object) -> LabelSet:
    if isinstance(content, Mapping) and ("labels" in content or str(content.get("format")).isdecimal()):
        if str(content.get("format", _FORMAT)) != _FORMAT:
            raise InputError(
                f"The format is {content['format']!r}; this version reads {_FORMAT}. Upgrade Onoma."
            )
        if "labels" in content:
            _refuse_unknown_keys(content, ("labels", "format"), "The top level")
            content = content["labels"]
        else:
            content = {name: details for name, details in content.items() if name != "format"}
    if isinstance(content, Mapping):
        return LabelSet(_named_label(name, details) for name, details in content.items())
    if isinstance(content, Sequence) and not isinstance(content, str):
        return LabelSet(_listed_label(item, number) for number, item in enumerate(content, 1))
    raise InputError(f"Expected a list of labels, got {content!r:.60}. Write it like `labels: [PER, ORG]`.")


def _listed_label(item: object, number: int) -> Label:
    if isinstance(item, Label):
        return item
    if not isinstance(item, Mapping):
        return _named_label(item, None)
    if "name" in item:
        return _named_label(item["name"], item)
    if len(item) == 1 and item.keys().isdisjoint(_LABEL_KEYS):
        return _named_label(*next(iter(item.items())))
    raise InputError(f"Label {number} has the keys {list(item)} but no name. Add `name:`.")


def _named_label(name: object, details: object) -> Label:
    name = _string(name, "A label's name")
    if not isinstance(details, Mapping):
        details = {"description": details}
    owner = f"The label {name!r}"
    _refuse_unknown_keys([key for key in details if key not in _IGNORED_LABEL_KEYS], _LABEL_KEYS, owner)
    if _string(details.get("name", name), f"The name of {name!r}") != name:
        raise InputError(f"{owner} is also named {details['name']!r}. Keep one name, or use `prompt_name`.")
    return Label(
        name,
        _string(details.get("description") or "", f"The description of {name!r}"),
        _strings(details.get("examples"), f"{owner} has the examples", f"An example of {name!r}"),
        _string(details.get("prompt_name") or "", f"The prompt_name of {name!r}"),
        _strings(details.get("words"), f"{owner} has the words", f"A word of {name!r}"),
    )


def _strings(values: object, whole: str, role: str) -> tuple[str, ...]:
    if values and not isinstance(values, list | tuple):
        raise InputError(f"{whole} {values!r:.60}. Write a list, like `[Oslo, Lima]`.")
    return tuple(_string(value, role) for value in values) if isinstance(values, list | tuple) else ()


def _string(value: object, role: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{role} is {value!r:.60}. Give one piece of text, in quotes if it holds a colon.")
    return " ".join(value.split())


def _refuse_unknown_keys(keys: Mapping[str, Any] | Sequence[str], known: Sequence[str], owner: str) -> None:
    for key in keys:
        if key not in known:
            raise InputError(f"{owner} has the unknown key {key!r}. Use only {', '.join(known)}.")
