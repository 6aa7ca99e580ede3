"""The gold beside a run, matched and judged as `onoma score` does it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import msgspec

from evals.error_types import ERROR_TYPES, Error, error_types
from evals.pairing import in_spelling, pair_documents
from onoma.viewer.other_run import OtherRun
from onoma.viewer.stored_run import StoredRun
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.scoring import score


class _Span(msgspec.Struct, gc=False, omit_defaults=True):
    """A gold entity or, with a `type`, an error: a wrong prediction, or a gold entity that was omitted."""

    start: int
    end: int
    label: str
    type: str = ""


def gold_payload(run: StoredRun, other: OtherRun | None, given: Iterable[Document]) -> dict[str, Any]:
    found = [document.as_document() for document in run.documents]
    gold = _matched(run, found, given)
    shown: list[dict[str, list[_Span]] | None] = [None] * len(found)
    labels = {label["name"] for label in run.record.get("labels", [])} or run.labels
    for place, wanted in gold.items():
        if run.is_discovery:  # It names its own types, so only its spans can be right or wrong.
            errors = error_types(_unlabelled(found[place]), _unlabelled(wanted), [""])
        else:
            errors = error_types(found[place], wanted, labels)
        entities = [_Span(entity.start, entity.end, entity.label) for entity in wanted.entities]
        shown[place] = {"entities": entities, "errors": list(map(_error, errors))}
    return {
        "error_types": ERROR_TYPES,
        "documents": shown,
        "scores": _scores([found[place] for place in gold], list(gold.values()), run.is_discovery),
        "compared": other and _compared(run, other, found, gold),
    }


def _matched(run: StoredRun, found: list[Document], given: Iterable[Document]) -> dict[int, Document]:
    """By their places in the run. A document that is not ok may lack entities, and so is no gold."""
    complete = in_spelling([document for document in given if document.status == "ok"], run.labels)
    try:
        return pair_documents(complete, found, "", common=True)
    except InputError:
        raise InputError(f"None of its texts is in {run.folder}. Give gold for the run's input.") from None


def _compared(
    run: StoredRun, other: OtherRun, found: list[Document], gold: dict[int, Document]
) -> list[dict[str, Any]]:
    """Both runs are scored on the documents that they share."""
    theirs = {place: stored.as_document() for place in gold if (stored := other.documents[place])}
    sides = [found[place] for place in theirs], list(theirs.values())
    wanted, spans_only = [gold[place] for place in theirs], run.is_discovery or other.run.is_discovery
    return [_scores(side, wanted, spans_only) for side in sides]


def _scores(found: list[Document], gold: list[Document], spans_only: bool) -> dict[str, Any]:
    scores = score(found, gold)
    return {"spans_only": spans_only, "score": scores.mention if spans_only else scores.span}


def _unlabelled(document: Document) -> Document:
    return replace(document, entities=tuple(replace(entity, label="") for entity in document.entities))


def _error(error: Error) -> _Span:
    entity = error.predicted or error.gold[0]
    return _Span(entity.start, entity.end, entity.label, error.type)
