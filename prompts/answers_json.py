"""Reads mentions from a parsed JSON value, in whichever shape the model chose."""

from typing import Any

import regex

from prompts.answers_lines import LABEL_LIKE, Findings, read_labelled_item

_SEPARATORS = regex.compile(r"[\s_-]")
_TEXT_KEYS = (
    "text", "mention", "entitytext", "entityname", "span", "word", "name", "phrase", "surface", "value",
    "entity",
)  # fmt: skip
_LABEL_KEYS = (
    "label",
    "type",
    "entitytype",
    "entitylabel",
    "entitygroup",
    "category",
    "tag",
    "class",
    "entity",
)
_WRAPPER_KEYS = (
    "entities", "namedentities", "mentions", "spans", "extractions", "annotations", "answer", "results",
    "result", "output", "items", "data", "ner",
)  # fmt: skip
_COMMENT_KEYS = (
    "error",
    "message",
    "refusal",
    "note",
    "reason",
    "reasoning",
    "explanation",
    "response",
    "status",
)


def plain_key(key: object) -> str:
    return _SEPARATORS.sub("", str(key).lower())


def read_value(value: Any, found: Findings, label: str | None = None) -> None:
    """Adds the value's mentions to `found`. `label` is that of the key which the value stands under."""
    if isinstance(value, dict):
        _read_object(value, found, label)
    elif isinstance(value, list | tuple):
        _read_list(value, found, label)
    elif isinstance(value, str):
        if label or not read_labelled_item(value, found):
            found.add(value, label or found.only_label)
    elif label and _is_text(value):
        found.add(str(value), label)
    else:
        found.unread_items += 1


def _is_text(value: Any) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool)


def _read_list(items: list | tuple, found: Findings, label: str | None) -> None:
    if not items:
        found.says_none = True
    elif not label and (pair := _as_pair(items)) and found.is_label(pair[1]):
        found.add(*pair)
    else:
        for item in items:
            if isinstance(item, list | tuple) and (pair := _as_pair(item)):
                is_reversed = found.is_label(pair[0]) and not found.is_label(pair[1])
                found.add(*(pair[::-1] if is_reversed else pair))
            else:
                read_value(item, found, label)


def _as_pair(items: list | tuple) -> tuple[str, str] | None:
    """The two strings of a list that holds, beside them, only numbers such as offsets."""
    strings = [item for item in items if isinstance(item, str)]
    return (strings[0], strings[1]) if len(strings) == 2 and all(map(_is_text, items)) else None


def _read_object(fields: dict, found: Findings, label: str | None) -> None:
    named = {plain_key(key): value for key, value in fields.items()}
    text_key = next((key for key in _TEXT_KEYS if _is_text(named.get(key))), None)
    label_key = next((k for k in _LABEL_KEYS if k != text_key and isinstance(named.get(k), str)), None)
    wrapped = [
        value
        for key, value in fields.items()
        if plain_key(key) in _WRAPPER_KEYS and isinstance(value, list | dict) and not found.is_label(key)
    ]
    if not fields:
        found.says_none = True
    elif text_key and label_key:
        found.add(str(named[text_key]), named[label_key])
    elif wrapped:
        for value in wrapped:
            read_value(value, found, named[label_key] if label_key else label)
    # The keys of {"name": "PER"} and of {"PER": [...]} are data, whatever they look like.
    elif text_key and not found.is_label(named[text_key]) and not any(map(found.is_label, fields)):
        found.add(str(named[text_key]), label)
    elif label_key and label_key != "entity" and not any(map(found.is_label, fields)):
        found.unread_items += 1
    else:
        for key, value in fields.items():
            _read_entry(str(key), value, found)


def _read_entry(key: str, value: Any, found: Findings) -> None:
    """Reads one entry of a label-to-mentions or a mention-to-label object."""
    if found.is_label(value):
        found.add(key, value)
    elif found.is_label(key) and value in (None, ""):
        found.says_none = True
    elif found.is_label(key):
        read_value(value, found, key)
    elif plain_key(key) in _COMMENT_KEYS:
        return
    elif isinstance(value, str):
        found.add(key, value if LABEL_LIKE.fullmatch(value) else None)
    elif isinstance(value, dict) and any(plain_key(field) in _LABEL_KEYS for field in value):
        read_value({"entity": key} | value, found)
    elif isinstance(value, list) and value and all(map(found.is_label, value)):
        for label in value:
            found.add(key, label)
    elif isinstance(value, list | dict):
        read_value(value, found, key)
    else:
        found.unread_items += 1
