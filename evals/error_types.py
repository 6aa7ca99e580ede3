"""The eight kinds of error of the CMAS paper, on spans."""

from collections.abc import Callable, Collection
from typing import Literal, NamedTuple, get_args

from onoma_core.documents import Document, Entity, Span

ErrorType = Literal[
    "OOD type",
    "Wrong type",
    "Contains gold",
    "Contained by gold",
    "Overlaps gold",
    "OOD mention",
    "Completely-O",
    "Omitted",
]
ERROR_TYPES: tuple[ErrorType, ...] = get_args(ErrorType)

# How a predicted span stands to a gold one, in the paper's order.
_NEAR_MISSES: dict[ErrorType, Callable[[Span, Span], bool]] = {
    "Wrong type": lambda found, wanted: found == wanted,
    "Contains gold": Span.contains,
    "Contained by gold": lambda found, wanted: wanted.contains(found),
    "Overlaps gold": Span.overlaps,
}


class Error(NamedTuple):
    """`predicted` is None for an omission. `gold` holds the gold entities that the error concerns."""

    type: ErrorType
    predicted: Entity | None
    gold: tuple[Entity, ...]


def error_types(predicted: Document, gold: Document, labels: Collection[str]) -> list[Error]:
    """An error for each wrong prediction, and for each gold entity that no prediction came near.

    A span is always in its text, so an "OOD mention" shows only in a run's traces: see `evals.run_facts`.
    """
    found = {(e.start, e.end, e.label): e for e in predicted.entities if predicted.status != "failed"}
    wanted = {(e.start, e.end, e.label): e for e in gold.entities}
    errors = [_classify(e, wanted.values(), labels) for key, e in found.items() if key not in wanted]
    approached = {entity for error in errors for entity in error.gold}
    omitted = (e for key, e in wanted.items() if key not in found and e not in approached)
    return errors + [Error("Omitted", None, (entity,)) for entity in omitted]


def _classify(entity: Entity, gold: Collection[Entity], labels: Collection[str]) -> Error:
    if entity.label not in labels:
        return Error("OOD type", entity, ())
    if touched := [other for other in gold if other.start < entity.end and entity.start < other.end]:
        for kind, fits in _NEAR_MISSES.items():
            if near := tuple(other for other in touched if fits(entity.span, other.span)):
                return Error(kind, entity, near)
    return Error("Completely-O", entity, ())
