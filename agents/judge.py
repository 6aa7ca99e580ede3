"""Weighs the evidence on each candidate, and chooses between those that overlap."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit, softmax

from agents.annotation import Outcome
from agents.evidence import Evidence, Profile, Sentence
from agents.workbench import Step
from onoma_core.documents import Entity
from onoma_core.grounding import without_overlaps
from onoma_core.settings import Settings

WEIGHTS_FILE = Path(__file__).with_name("judge_weights.json")
# In log-odds: a word list nearly always decides, unless all else speaks against it.
_LISTED = 5.0


@dataclass(frozen=True)
class Weights:
    """What each piece of evidence adds to the log-odds of a label, and of a span's being an entity."""

    label: dict[str, float]
    span: dict[str, float]


@cache
def default_weights() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def log_odds(evidence: Evidence, weights: dict[str, float]) -> np.ndarray:
    return np.sum([evidence[name] * weight for name, weight in weights.items()], axis=0)


def judge(sentence: Sentence, profile: Profile, settings: Settings, weights: Weights) -> tuple[Outcome, Step]:
    """An entity's score is the chance that both its span and its label are right."""
    outcome, candidates, names = sentence.proposal.outcome, sentence.candidates, profile.labels.names
    if not candidates:
        return replace(outcome, entities=[]), {"agent": "judge", "candidates": []}
    listed = np.array([[name == candidate.listed for name in names] for candidate in candidates])
    labels = softmax(log_odds(profile.label_evidence(sentence), weights.label) + _LISTED * listed, axis=1)
    spans = expit(
        log_odds(profile.span_evidence(sentence, labels), weights.span) + _LISTED * listed.any(axis=1)
    )
    scored = [
        Entity(*candidate.span, candidate.text, names[row.argmax()], round(float(span * row.max()), 3))
        for candidate, span, row in zip(candidates, spans, labels, strict=True)
    ]
    kept = without_overlaps([e for e in scored if e.score >= settings.min_score], nested=settings.nested)
    rows = [
        {"text": entity.text, "label": entity.label, "score": entity.score, "kept": entity in kept}
        | {"span": list(c.span), "start": c.start, "end": c.end, "detected": c.detected and c.detected.label}
        for entity, c in sorted(zip(scored, candidates, strict=True), key=lambda pair: pair[0])
    ]
    return replace(outcome, entities=kept), {"agent": "judge", "candidates": rows}
