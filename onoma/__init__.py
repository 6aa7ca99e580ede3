"""Onoma: from raw text to named entities, with no labelled data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from onoma_core.documents import Document, Entity
from onoma_core.errors import BackendError, CacheMissError, InputError, LimitReachedError, OnomaError

if TYPE_CHECKING:
    from evals.evaluation import Evaluation
    from graphs.discovery_runner import Discovery
    from onoma.discovering import discover
    from onoma.evaluating import evaluate
    from onoma.extracting import Extraction, aextract, estimate, extract
    from onoma_core.labels import Label
    from owner_bridge.label_set import EntityType

# Loaded on first use, so that the command line starts at once.
_HOMES = {
    "Discovery": "graphs.discovery_runner",
    "EntityType": "owner_bridge.label_set",
    "Evaluation": "evals.evaluation",
    "Extraction": "onoma.extracting",
    "Label": "onoma_core.labels",
    "aextract": "onoma.extracting",
    "discover": "onoma.discovering",
    "estimate": "onoma.extracting",
    "evaluate": "onoma.evaluating",
    "extract": "onoma.extracting",
}

__all__ = [
    "BackendError",
    "CacheMissError",
    "Discovery",
    "Document",
    "Entity",
    "EntityType",
    "Evaluation",
    "Extraction",
    "InputError",
    "Label",
    "LimitReachedError",
    "OnomaError",
    "aextract",
    "discover",
    "estimate",
    "evaluate",
    "extract",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'onoma' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
