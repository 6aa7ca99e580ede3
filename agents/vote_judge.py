"""Judges a sentence from votes, for backends that give no probabilities."""

from collections.abc import Sequence
from dataclasses import replace

from agents.annotation import Annotation, Outcome
from agents.spelling import has_capital
from agents.workbench import Step, Workbench
from onoma_core.documents import Entity
from onoma_core.grounding import without_overlaps

# A trusted detector has this many votes for each of the model's. It cannot outvote a unanimous model.
DETECTOR_SHARE = 0.8
# The share of the model's unanimous names that the detector finds, on foreign text and on news.
_AGREEMENT_FOREIGN, _AGREEMENT_AT_HOME = 0.4, 0.7
_PRIOR = 2


def detector_trust(annotations: Sequence[Annotation], detected: Sequence[Sequence[Entity]]) -> float:
    agreed = [
        any(entity.span == other.span for other in found)
        for annotation, found in zip(annotations, detected, strict=True)
        for entity in annotation.outcome.entities
        if entity.score == 1 and has_capital(annotation.tally.text, entity.span)
    ]
    agreement = (sum(agreed) + _PRIOR * _AGREEMENT_FOREIGN) / (len(agreed) + _PRIOR)
    trust = (agreement - _AGREEMENT_FOREIGN) / (_AGREEMENT_AT_HOME - _AGREEMENT_FOREIGN)
    return round(min(max(trust, 0), 1), 3)


def judge_by_votes(
    bench: Workbench, annotation: Annotation, detected: Sequence[Entity], trust: float
) -> tuple[Outcome, Step]:
    """The detector votes on the names that the model proposed, and abstains on lower-case terms."""
    tally = annotation.tally
    found = {entity.span for entity in detected}
    listed = bench.word_lists.find(tally.text)
    scored = [Entity(*span, tally.text[span.start : span.end], label) for span, label in listed.items()]
    for entity in tally.proposals():
        votes = tally.votes[entity.span]
        extra = (
            DETECTOR_SHARE
            * trust
            * tally.voters
            * (entity.span in found or has_capital(tally.text, entity.span))
        )
        share = (votes.total() + extra * (entity.span in found)) / (tally.voters + extra)
        if share > 0.5 and entity.span not in listed:
            scored.append(replace(entity, score=round(share * votes[entity.label] / votes.total(), 3)))
    kept = without_overlaps(scored, nested=bench.settings.nested)
    step = {"agent": "judge", "detected": [entity.text for entity in detected], "detector_trust": trust}
    return replace(annotation.outcome, entities=kept), step
