"""Run folders whose every entity and trace a test chooses."""

from pathlib import Path

from onoma_core.documents import Document, Entity
from onoma_core.formats.records import to_record
from onoma_core.runs.writer import RunWriter

LABELS = ("PER", "LOC", "ORG")


def marked(id, text, *mentions, **fields):
    """Each mention is its text, its label and perhaps its score."""
    entities = (Entity(text.index(m), text.index(m) + len(m), m, *rest) for m, *rest in mentions)
    return Document(id, text, tuple(sorted(entities)), **fields)


def trace_of(document, *steps, start=0, end=None, **fields):
    text = document.text[start:end]
    place = {"stage": "extract", "start": start, "end": start + len(text), "text": text}
    return to_record(document) | place | fields | {"steps": list(steps)}


def write_run(folder, documents, traces=(), *, labels=LABELS, nested=False, **record):
    identity = {"method": "by-test", "labels": [{"name": name} for name in labels]}
    with RunWriter(Path(folder), identity, overwrite=True) as writer:
        for document in documents:
            writer.add_document(document)
        for trace in traces:
            writer.add_trace(trace)
        writer.finish({}, {"all_settings": {"nested": nested}} | record)
    return Path(folder)


def mentions(document):
    return [(entity.text, entity.label) for entity in document.entities]
