"""What stands beside a run's entities: the gold, and another run's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from evals.error_types import ERROR_TYPES, error_types
from onoma.viewer.stored_run import StoredDocument, StoredEntity, StoredRun
from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError

Other = TypeVar("Other", Document, StoredDocument)


def counterparts(run: StoredRun, others: Sequence[Other], source: object) -> list[Other | None]:
    """For each document of the run, the one with the same text; among several, the one with its id."""
    by_text = {other.text: other for other in others}
    by_id = {(other.id, other.text): other for other in others}
    found = [by_id.get((d.id, d.text)) or by_text.get(d.text) for d in run.documents]
    if not any(found):
        raise InputError(f"No text of {source} is in {run.folder}. Give two that were made from one input.")
    return found


def gold_payload(run: StoredRun, gold: Sequence[Document | None]) -> dict[str, Any]:
    documents = [
        wanted and {"entities": list(map(_stored, wanted.entities)), "errors": _errors(run, found, wanted)}
        for found, wanted in zip(run.documents, gold, strict=True)
    ]
    return {"error_types": ERROR_TYPES, "documents": documents, "scores": _scores(run, run.documents, gold)}


def other_payload(
    run: StoredRun,
    other: StoredRun,
    theirs: Sequence[StoredDocument | None],
    gold: Sequence[Document | None] | None,
) -> dict[str, Any]:
    """Both runs are scored on the documents that they share."""
    documents = [d and {"entities": d.entities, "status": d.status, "reason": d.reason} for d in theirs]
    ours = [own if shared else None for own, shared in zip(run.documents, theirs, strict=True)]
    spans_only = run if run.is_discovery else other
    scores = [_scores(spans_only, side, gold) for side in (ours, theirs)] if gold else None
    return {"about": other.about(), "documents": documents, "scores": scores}


def _errors(run: StoredRun, found: StoredDocument, wanted: Document) -> list[dict[str, Any]]:
    labels = [""] if run.is_discovery else [label["name"] for label in run.record.get("labels", [])]
    errors = error_types(_scored(run, found.as_document()), _scored(run, wanted), labels or run.labels)
    return [
        {"type": kind, "predicted": predicted and _stored(predicted), "gold": list(map(_stored, gold))}
        for kind, predicted, gold in errors
    ]


def _scores(
    run: StoredRun, found: Sequence[StoredDocument | None], gold: Sequence[Document | None]
) -> dict[str, Any]:
    from onoma_core.scoring import score

    pairs = [(one.as_document(), wanted) for one, wanted in zip(found, gold, strict=True) if one and wanted]
    scores = score([one for one, _ in pairs], [wanted for _, wanted in pairs])
    return {"spans_only": run.is_discovery, "score": scores.mention if run.is_discovery else scores.span}


def _scored(run: StoredRun, document: Document) -> Document:
    """Discovery names its own types, so only its spans can be right or wrong."""
    if not run.is_discovery:
        return document
    return replace(document, entities=tuple(replace(entity, label="") for entity in document.entities))


def _stored(entity: Entity) -> StoredEntity:
    return StoredEntity(entity.start, entity.end, entity.label)
