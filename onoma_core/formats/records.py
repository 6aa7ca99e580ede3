"""The JSON record of a document: one line of input, of gold or of entities.jsonl."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, get_args

import regex

from onoma_core.documents import Document, Entity, Status
from onoma_core.errors import InputError
from onoma_core.formats.limits import MAX_CHARACTERS, check_nesting, too_long

OWN_FIELDS = ("id", "text", "status", "reason", "entities")
_CHARACTERS_AT_ONCE, _ENTITIES_AT_ONCE = 30_000, 1000
_SURROGATE = regex.compile(r"\p{Cs}")
# Other programs take the first three for line ends, and UTF-8 cannot hold a surrogate.
_UNSAFE_IN_A_LINE = regex.compile(r"[\x85\u2028\u2029\p{Cs}]")


def to_record(document: Document) -> dict[str, Any]:
    """The document's record, with the input's other fields after its own."""
    record: dict[str, Any] = {"id": document.id, "text": document.text, "status": document.status}
    if document.reason is not None:
        record["reason"] = document.reason
    record["entities"] = _entity_records(document.entities)
    return record | {key: value for key, value in document.meta.items() if key not in OWN_FIELDS}


def _entity_records(entities: Iterable[Entity]) -> list[dict[str, Any]]:
    return [
        {"start": e.start, "end": e.end, "text": e.text, "label": e.label, "score": e.score} for e in entities
    ]


def record_line(document: Document, entities: Iterator[Entity] | None = None) -> Iterator[str]:
    """The document's line of JSONL, with `entities` if they are given.

    A long one comes in pieces, as its record takes many times its size.
    """
    if entities is None and len(document.text) <= _CHARACTERS_AT_ONCE:
        yield json_line(to_record(document))
        return
    # Quotes in strings are escaped, and the input's fields come later, so these find the record's own keys.
    before, key, rest = json_line(to_record(replace(document, text="", entities=()))).partition('"text": "')
    yield before + key
    yield from (json_line(piece)[1:-2] for piece in in_pieces(document.text))
    before, key, rest = rest.partition('"entities": [')
    yield before + key
    entities, comma = entities or iter(document.entities), ""
    while some := _entity_records(islice(entities, _ENTITIES_AT_ONCE)):
        yield comma + json_line(some)[1:-2]
        comma = ", "
    yield rest


def in_pieces(text: str) -> Iterator[str]:
    return (text[start : start + _CHARACTERS_AT_ONCE] for start in range(0, len(text), _CHARACTERS_AT_ONCE))


def from_record(record: object, place: str, default_id: str, *, gold: bool) -> Document:
    """Checks a record. Its entities and status count only with `gold`. `place` names it in errors."""
    if not isinstance(record, Mapping):
        raise InputError(f'{place} is not a JSON object. Write one object a line, like {{"text": "..."}}.')
    if "text" not in record:
        raise InputError(f'{place} has no "text" field, only {list(record)}. Name the text\'s field "text".')
    text, given_id = record["text"], record.get("id")
    if not isinstance(text, str):
        raise InputError(f'{place}: "text" is {text!r:.60}. Give a string, or remove the record.')
    if len(text) > MAX_CHARACTERS:
        raise too_long(place)
    if isinstance(given_id, float) and given_id.is_integer():
        given_id = int(given_id)
    if given_id is not None and type(given_id) not in (str, int):
        raise InputError(f'{place}: "id" is {given_id!r:.60}. Give a string or a whole number.')
    document_id = default_id if given_id in (None, "") else str(given_id)
    if half := _SURROGATE.search(text) or _SURROGATE.search(document_id):
        raise InputError(
            f"{place} holds half a character, {half.group()!a} (a lone surrogate), at offset {half.start()}. "
            "Remove it, or restore the character that was cut."
        )
    meta = {key: value for key, value in record.items() if key not in OWN_FIELDS}
    if meta:
        check_nesting(meta, place)
    if not gold:
        return Document(document_id, text, meta=meta)

    status, reason = record.get("status", "ok"), record.get("reason")
    listed = record.get("entities", [])
    if listed is None and status == "failed":
        listed = []
    if status not in get_args(Status):
        raise InputError(f'{place}: "status" is {status!r:.60}. Use one of {", ".join(get_args(Status))}.')
    if reason is not None and not isinstance(reason, str):
        raise InputError(f'{place}: "reason" is {reason!r:.60}. Give a string.')
    if not isinstance(listed, list):
        raise InputError(f'{place}: "entities" is {listed!r:.60}. Give a list, which may be empty.')
    entities = (_entity(item, text, f"{place}, entity {number}") for number, item in enumerate(listed, 1))
    return Document(document_id, text, tuple(sorted(entities)), status, reason, meta)


def json_line(value: object) -> str:
    """One line of JSONL, with its line end. A value that JSON lacks, such as a date, becomes its text."""
    line = json.dumps(value, ensure_ascii=False, default=str)
    if not line.isascii():
        line = _UNSAFE_IN_A_LINE.sub(lambda match: f"\\u{ord(match.group()):04x}", line)
    return line + "\n"


def read_jsonl(lines: Iterable[str], source: str) -> Iterator[tuple[str, Document]]:
    """Each place and document of a file in Onoma's own form. Blank lines are skipped."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for count, (number, line) in enumerate(filled, 1):
        place = f"{source}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(
                f"{place} is not valid JSON ({cause}). Write one whole object a line."
            ) from error
        yield place, from_record(record, place, str(count), gold=True)


def _entity(item: object, text: str, place: str) -> Entity:
    if not isinstance(item, Mapping) or not {"start", "end", "label"} <= item.keys():
        raise InputError(f'{place} is {item!r:.80}. Give an object with "start", "end" and "label".')
    start, end, label, score = item["start"], item["end"], item["label"], item.get("score", 1.0)
    if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
        raise InputError(
            f"{place} runs from {start!r} to {end!r}. "
            f"Give whole numbers with 0 <= start < end <= {len(text)}."
        )
    if item.get("text", text[start:end]) != text[start:end]:
        raise InputError(
            f"{place} is {item['text']!r}, but its offsets hold {text[start:end]!r}. "
            "Count offsets in code points, with the end exclusive."
        )
    if not isinstance(label, str) or not label.strip():
        raise InputError(f"{place} has the label {label!r}. Give a name.")
    if type(score) not in (int, float) or not 0 <= score <= 1:
        raise InputError(f"{place} has the score {score!r}. Give a number between 0 and 1.")
    return Entity(start, end, text[start:end], label, float(score))
