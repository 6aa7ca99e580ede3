"""Finds the spans that a model nearly listed, from its probabilities, at a fraction of the cost of sampling.

Each line of the model's one answer was a choice of where a mention starts. Adding up those choices, and
following each likely start to its ends, estimates how often many samples would have listed a span.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agents.workbench import Step, Workbench, call_step
from onoma_core.documents import Span
from onoma_core.grounding import words
from onoma_core.llm.requests import Ballot, Message
from prompts.rendering import one_line

_MAX_LINES = 12
_LIKELY_START = 0.04
_MAX_WORDS = 7
_CLAUSE_ENDS = frozenset(",;:!?，。、；：！？")


@dataclass(frozen=True)
class Listing:
    """How often the model would start a mention here, and the chance that it then writes exactly this span."""

    start: float
    end: float


async def ask_ballot(bench: Workbench, agent: str, ballot: Ballot) -> tuple[np.ndarray | None, Step]:
    reply = await bench.gateway.ask(ballot)
    step = call_step(agent, ballot, reply)
    answer = reply.answers[0]
    if not answer.received:
        return None, step | {"problem": answer.text}
    return np.array(json.loads(answer.text)), step | {"samples": []}


async def search_spans(
    bench: Workbench, text: str, chat: tuple[Message, ...], answer: str, proposed: Sequence[Span]
) -> tuple[dict[Span, Listing], list[Step]]:
    """The listings of the `proposed` spans and of all that begin at a likely start."""
    units = words(text)
    first_word = {unit.start: f" {text[unit.start : unit.end]}" for unit in units}
    starts = tuple(dict.fromkeys(first_word.values()))
    lines = [line for line in answer.split("\n") if line.startswith("- ")][:_MAX_LINES]
    openings = tuple("\n".join([*lines[:count], "-"]) for count in range(len(lines) + 1))
    chances, start_step = await ask_ballot(bench, "start-finder", Ballot(chat, openings, starts))
    if chances is None:
        return {}, [start_step]
    # The model chose not to write the last line, so that line counts for less.
    weights = np.array([1.0] * len(lines) + [0.5])
    started = dict(zip(starts, weights @ np.exp(chances), strict=True))

    spans = {span for span in proposed if span.start in first_word}
    for index, unit in enumerate(units):
        if started[first_word[unit.start]] >= _LIKELY_START and text[unit.start].isalnum():
            spans.update(_extensions(text, units[index:]))
    written = {span: f" {one_line(text[span.start : span.end])} |" for span in sorted(spans)}
    options = tuple(dict.fromkeys([*written.values(), *(first_word[span.start] for span in written)]))
    if not options:
        return {}, [start_step]
    chances, end_step = await ask_ballot(bench, "end-finder", Ballot(chat, ("-",), options, closed=False))
    if chances is None:
        return {}, [start_step, end_step]
    chance = dict(zip(options, chances[0], strict=True))
    listings = {
        span: Listing(
            round(float(started[first_word[span.start]]), 4),
            round(float(np.exp(min(chance[option] - chance[first_word[span.start]], 0))), 4),
        )
        for span, option in written.items()
    }
    return listings, [start_step, end_step]


def _extensions(text: str, units: Sequence[Span]) -> list[Span]:
    """The spans from the first unit on, to the end of its clause."""
    spans = []
    for unit in units[: 2 * _MAX_WORDS]:
        span = Span(units[0].start, unit.end)
        if text[unit.start] in _CLAUSE_ENDS or len(text[span.start : span.end].split()) > _MAX_WORDS:
            break
        spans.append(span)
    return spans
