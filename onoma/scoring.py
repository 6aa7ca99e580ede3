"""`score`: the analysis of `onoma eval`, for any predictions and any gold."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evals.analysis import Analysis, Row, ScoredRun, System
from evals.cluster_scores import cluster_scores
from evals.gold import gold_of_run
from evals.pairing import in_spelling, pair_documents
from evals.report import write_report
from evals.run_facts import spending_of
from graphs.registry import DISCOVERY_METHODS
from onoma.sources import Inputs, as_source
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.runs.folder import ENTITIES, is_run, read_record


def score(
    predicted: Inputs | Mapping[str, Inputs],
    gold: Inputs | None = None,
    *,
    common: bool = False,
    types: bool = False,
    out: str | Path | None = None,
) -> Analysis:
    """Score a file, a run folder or documents, or several of them by name, like `onoma score`.

    A run of `evaluate` needs no `gold`. With `common`, only the documents that all sides hold are scored.
    With `types`, the predicted labels are clusters. `out` is a folder for the tables and plots.
    """
    named: Any = predicted
    if not isinstance(predicted, Mapping) or "text" in predicted:
        named = {str(predicted) if isinstance(predicted, str | Path) else "predicted": predicted}
    if not named:
        raise InputError("There are no predictions. Give a file, a run folder or documents.")
    with _without_cycle_collection():
        truth = _gold(gold, next(iter(named.values())))
        paired = {
            name: pair_documents(_read(side), truth, name, common=common) for name, side in named.items()
        }
        places = sorted(set(range(len(truth))).intersection(*paired.values()))
        if not places:
            raise InputError("No document is in all of the predictions. Score them one at a time.")
        labels = {entity.label for document in truth for entity in document.entities}
        scored = [truth[place] for place in places]
        analysis = Analysis.of(
            Row(
                System("", "", name),
                [_scored(named[name], [found[p] for p in places], scored, labels, types)],
            )
            for name, found in paired.items()
        )
    if out:
        write_report(analysis, Path(out))
    return analysis


def run_record(side: object) -> dict[str, Any]:
    """Empty unless this is the path of a run folder."""
    return read_record(Path(side)) if isinstance(side, str | Path) and is_run(Path(side)) else {}


def _read(side: Any) -> list[Document]:
    # A bare string has no entities, so here it can only be a path.
    side = Path(side) if isinstance(side, str) else side
    if record := run_record(side):
        if not record.get("finished"):
            raise InputError(f"The run in {side} has not finished. Run its command again.")
        side = side / ENTITIES
    return list(as_source(side, gold=True)())


def _gold(gold: Any, predicted: Any) -> list[Document]:
    if gold is None:
        is_folder = isinstance(predicted, str | Path) and Path(predicted).is_dir()
        if documents := gold_of_run(Path(predicted)) if is_folder else None:
            return documents
        raise InputError("There is no gold to score against. Give a labelled file after the predictions.")
    if run_record(gold):
        raise InputError(
            f"{gold} is a run, whose entities are predictions. Give the gold last; to take these as gold, "
            f"name {Path(gold, ENTITIES)}."
        )
    documents = _read(gold)
    if not any(document.entities for document in documents):
        raise InputError("The gold marks no entities. Give a labelled file.")
    if unfinished := next((document for document in documents if document.status != "ok"), None):
        raise InputError(
            f"The gold document {unfinished.id!r} has the status {unfinished.status}, so its entities may be "
            "missing. Give the gold last, and remove or label that record."
        )
    return documents


def _scored(
    side: Any, found: list[Document], gold: list[Document], labels: set[str], types: bool
) -> ScoredRun:
    record = run_record(side)
    clusters = types or record.get("method") in DISCOVERY_METHODS
    whole = record.get("input", {}).get("documents") == len(found)
    return ScoredRun.of(
        in_spelling(found, labels),
        gold,
        labels | {label["name"] for label in record.get("labels", ())},
        types=cluster_scores(found, gold) if clusters else None,
        spending=spending_of(record) if whole else None,
        folder=Path(side) if whole else None,
    )


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Documents hold no cycles, and searching a million of their parts for one takes a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
