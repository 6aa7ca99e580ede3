"""Weighs the evidence on each candidate, and chooses between those that overlap."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit, softmax

from agents.annotation import Outcome
from agents.corpus_lessons import Lessons
from agents.evidence import Evidence, Opinion, Profile, Sentence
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

    def label_chances(self, evidence: Evidence) -> np.ndarray:
        return softmax(_log_odds(evidence.label, self.label), axis=1)

    def opinion(self, evidence: Evidence) -> Opinion:
        labels = self.label_chances(evidence)
        return Opinion(expit(_log_odds(evidence.span_given(labels), self.span)), labels)


def _log_odds(values: dict[str, np.ndarray], weights: dict[str, float]) -> np.ndarray:
    listed = _LISTED * values["listed"]
    return sum((values[name] * weight for name, weight in weights.items()), listed)


@cache
def default_weights() -> tuple[Weights, Weights]:
    """For the first opinion and for the second."""
    first, second = (Weights(**each) for each in json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))
    return first, second


class Judge:
    """Forms a first opinion of each sentence alone, and a second with what the whole sample teaches."""

    def __init__(self, sample: Sequence[Sentence], profile: Profile) -> None:
        self.profile = profile
        self._first, self._second = default_weights()
        sample = [sentence for sentence in sample if sentence.candidates]
        self._lessons = Lessons(sample, [self._first.opinion(profile.evidence(s)) for s in sample])

    def __call__(self, sentence: Sentence, settings: Settings) -> tuple[Outcome, Step]:
        if not sentence.candidates:
            return replace(sentence.proposal.outcome, entities=[]), {"agent": "judge", "candidates": []}
        evidence = self.profile.evidence(sentence)
        evidence |= self._lessons.evidence(sentence, self._first.opinion(evidence))
        return verdict(sentence, self._second.opinion(evidence), self.profile.labels.names, settings)


def verdict(
    sentence: Sentence, opinion: Opinion, names: Sequence[str], settings: Settings
) -> tuple[Outcome, Step]:
    """An entity's score is the chance that both its span and its label are right."""
    scored = [
        Entity(*candidate.span, candidate.text, names[row.argmax()], round(float(span * row.max()), 3))
        for candidate, span, row in zip(sentence.candidates, *opinion, strict=True)
    ]
    kept = without_overlaps([e for e in scored if e.score >= settings.min_score], nested=settings.nested)
    rows = [
        {"text": entity.text, "label": entity.label, "score": entity.score, "kept": entity in kept}
        | {"span": list(c.span), "start": c.start, "end": c.end, "detected": c.detected and c.detected.label}
        for entity, c in sorted(zip(scored, sentence.candidates, strict=True), key=lambda pair: pair[0])
    ]
    return replace(sentence.proposal.outcome, entities=kept), {"agent": "judge", "candidates": rows}
