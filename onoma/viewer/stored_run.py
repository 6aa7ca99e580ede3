"""A run folder as the page needs it. The records are msgspec's, for the speed of large runs."""

from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import regex

from onoma_core.corpus import sentence_spans
from onoma_core.documents import Document, Entity, Span, Status
from onoma_core.errors import InputError
from onoma_core.formats.records import read_jsonl
from onoma_core.runs.folder import ENTITIES, RECORD, file_of_run, read_record, settings_of, stream_of_run
from onoma_core.runs.traces import StoredEntity
from onoma_core.settings import Settings

_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…\r\n\u2029]")
_SHOWN_FIELDS = ("method", "finished", "usage", "cost", "seconds")


class StoredDocument(msgspec.Struct, gc=False):
    """`disputed` holds the spans on which a tagger and the LLM differ, if that is what the field is."""

    id: str
    text: str
    entities: list[StoredEntity]
    status: Status = "ok"
    reason: str | None = None
    disputed: Any = None

    def as_document(self, within: Span | None = None) -> Document:
        start, end = within or (0, len(self.text))
        entities = (
            Entity(e.start, e.end, self.text[e.start : e.end], e.label, e.score)
            for e in self.entities
            if e.start < end and start < e.end
        )
        return Document(self.id, self.text, tuple(entities), self.status, self.reason)


def version_of(file: Path) -> str:
    """Changes whenever the file does."""
    return f"{file.stat().st_mtime_ns}-{file.stat().st_size}" if file.exists() else ""


class StoredRun:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        file_of_run(folder, RECORD)
        self.record = read_record(folder)
        file = stream_of_run(folder, ENTITIES)
        if not file.exists():
            raise InputError(f"{folder} has no {ENTITIES}. Run its command again to resume it.")
        self.version = version_of(file)
        self.documents = _read_documents(file)

    @property
    def is_discovery(self) -> bool:
        return "types" in self.record

    def document(self, number: int) -> StoredDocument:
        if not 0 <= number < len(self.documents):
            raise InputError(f"{self.folder} has no document at place {number}.")
        return self.documents[number]

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each label's description: those that the run was given, then any other that it used."""
        given = {label["name"]: label.get("description", "") for label in self.record.get("labels", [])}
        used = {entity.label for document in self.documents for entity in document.entities}
        return given | dict.fromkeys(sorted(used - given.keys()), "")

    def about(self) -> dict[str, Any]:
        return {
            "name": self.folder.resolve().name,
            "model": (self.record.get("backend") or {}).get("model"),
            "labels": [{"name": name, "description": text} for name, text in self.labels.items()],
            **{field: self.record.get(field) for field in _SHOWN_FIELDS},
        }

    @cached_property
    def packed(self) -> msgspec.Raw:
        """The documents as JSON columns, which a browser parses far sooner than objects. See run.js."""
        documents, numbers = self.documents, {label: n for n, label in enumerate(self.labels)}
        entities = [entity for document in documents for entity in document.entities]
        columns = {
            "ids": [document.id for document in documents],
            "texts": [document.text for document in documents],
            "counts": [len(document.entities) for document in documents],
            "starts": [entity.start for entity in entities],
            "ends": [entity.end for entity in entities],
            "labels": [numbers[entity.label] for entity in entities],
            "scores": [entity.score for entity in entities],
            "rare": {
                number: {"status": d.status, "reason": d.reason, "disputed": d.disputed}
                for number, d in enumerate(documents)
                if d.status != "ok" or d.disputed
            },
            "cuts": self._cuts(),
        }
        return msgspec.Raw(msgspec.json.encode(columns))

    def _cuts(self) -> dict[int, list[Span]]:
        """The sentences of each document that may have several, as the agents saw them."""
        stored = settings_of(self.record)
        settings = Settings(
            **{name: stored[name] for name in ("split", "max_chars", "join") if name in stored}
        )
        longest, has_an_end = settings.max_chars, _SENTENCE_END.search
        return {
            number: sentence_spans(text, settings)
            for number, text in enumerate(document.text for document in self.documents)
            if len(text) > longest or (settings.split and has_an_end(text[:-1]))
        }


def _read_documents(file: Path) -> list[StoredDocument]:
    content = file.read_bytes()
    if file.name != ENTITIES:
        content = content[: content.rfind(b"\n") + 1]
    try:
        return msgspec.json.Decoder(StoredDocument).decode_lines(content)
    except (msgspec.DecodeError, UnicodeDecodeError):
        # The ordinary reader takes what a person may write, and names the line of what it cannot take.
        checked = read_jsonl(content.decode(errors="replace").split("\n"), str(file))
        return msgspec.convert([d for _, d in checked], list[StoredDocument], from_attributes=True)
