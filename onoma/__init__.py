"""Onoma: from raw text to named entities, with no labelled data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from onoma_core.documents import Document, Entity
from onoma_core.errors import (
    BackendError,
    CacheMissError,
    InputError,
    LimitReachedError,
    OnomaError,
    StorageError,
)

if TYPE_CHECKING:
    from evals.analysis import Analysis
    from evals.evaluation import Evaluation
    from evals.sweep import Comparison
    from graphs.discovery_runner import Discovery
    from onoma.discovering import discover
    from onoma.distilling import distill
    from onoma.evaluating import evaluate
    from onoma.exporting import Exported, export, highlight, to_pandas
    from onoma.extracting import Extraction, aextract, estimate, extract
    from onoma.integrations.extractor import Extractor
    from onoma.scoring import score
    from onoma.tagging import Tagger
    from onoma_core.labels import Label
    from owner_bridge.label_set import EntityType

# Loaded on first use, so that the command line starts at once.
_HOMES = {
    "Analysis": "evals.analysis",
    "Comparison": "evals.sweep",
    "Discovery": "graphs.discovery_runner",
    "EntityType": "owner_bridge.label_set",
    "Evaluation": "evals.evaluation",
    "Exported": "onoma.exporting",
    "Extraction": "onoma.extracting",
    "Extractor": "onoma.integrations.extractor",
    "Label": "onoma_core.labels",
    "Tagger": "onoma.tagging",
    "aextract": "onoma.extracting",
    "discover": "onoma.discovering",
    "distill": "onoma.distilling",
    "estimate": "onoma.extracting",
    "evaluate": "onoma.evaluating",
    "export": "onoma.exporting",
    "extract": "onoma.extracting",
    "highlight": "onoma.exporting",
    "score": "onoma.scoring",
    "to_pandas": "onoma.exporting",
}

__all__ = [
    "Analysis",
    "BackendError",
    "CacheMissError",
    "Comparison",
    "Discovery",
    "Document",
    "Entity",
    "EntityType",
    "Evaluation",
    "Exported",
    "Extraction",
    "Extractor",
    "InputError",
    "Label",
    "LimitReachedError",
    "OnomaError",
    "StorageError",
    "Tagger",
    "aextract",
    "discover",
    "distill",
    "estimate",
    "evaluate",
    "export",
    "extract",
    "highlight",
    "score",
    "to_pandas",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'onoma' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
