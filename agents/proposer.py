"""Gathers a sentence's candidate spans: from the model, the detector and the user's word lists."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from agents.annotation import Outcome
from agents.self_annotator import annotate_after
from agents.span_search import SpanSearch, UnansweredError
from agents.workbench import Step, Workbench
from onoma_core.documents import Entity, Span
from prompts.entities import annotation_chat, entity_table

LIKELY_SPAN = 0.04


@dataclass(frozen=True)
class Candidate:
    """`start` and `end` are the model's chances of beginning here and, if so, of writing this span.

    `chances` holds the log-probability of each label and, last, of no entity. `answered` and `listed`
    are the labels from the model's answer and from a word list or the labels' examples.
    """

    span: Span
    text: str
    start: float
    end: float
    chances: np.ndarray
    answered: str | None = None
    detected: Entity | None = None
    listed: str | None = None


@dataclass(frozen=True)
class Proposal:
    """`outcome` is that of the model's own answer."""

    text: str
    outcome: Outcome
    steps: list[Step]
    candidates: list[Candidate] = field(default_factory=list)


async def propose(bench: Workbench, text: str, detected: Sequence[Entity]) -> Proposal:
    chat = annotation_chat(text, bench.labels, bench.style, nested=bench.settings.nested, judged=True)
    # Here the model must label all that it writes down: rejecting a span is the judge's job.
    table = entity_table(text, bench.labels)
    annotation, chat = await annotate_after(bench.settings.examples, bench, text, chat, 1, table)
    if annotation.outcome.status == "failed":
        return Proposal(text, annotation.outcome, [annotation.step])
    answered = {entity.span: entity.label for entity in annotation.outcome.entities}
    found = {entity.span: entity for entity in detected}
    listed = bench.word_lists.find(text)
    search = SpanSearch(bench, text, chat, [annotation.step])
    try:
        starts = await search.starts(annotation.step["samples"][0]["raw"])
        ends = await search.ends(search.spans_from(starts) | answered.keys())
        own = sorted(s for s in ends if s in answered or starts[s.start] * ends[s] > LIKELY_SPAN)
        # Asked apart, so that another detector or word list leaves the model's own ballots cached.
        others = sorted((found.keys() | listed.keys()) - set(own))
        chances = np.vstack([await search.labels(own), await search.labels(others)])
        ends |= await search.ends(set(others) - ends.keys())
    except UnansweredError as error:
        return Proposal(text, Outcome([], "failed", f"the request failed ({error})"), search.steps)
    candidates = [
        Candidate(
            span,
            text[span.start : span.end],
            starts.get(span.start, 0.0),
            ends[span],
            row,
            answered.get(span),
            found.get(span),
            listed.get(span) or bench.labels.exemplified_by(text[span.start : span.end]),
        )
        for span, row in zip(own + others, chances, strict=True)
    ]
    return Proposal(text, annotation.outcome, search.steps, candidates)
