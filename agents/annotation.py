"""Samples a model's entities for one sentence, finds each sample in the text, and takes the vote."""

from dataclasses import dataclass, field
from functools import cache

from agents.voting import Tally
from agents.workbench import Step, Workbench, call_step
from onoma_core.documents import Entity, Mention, Status
from onoma_core.grounding import Dropped, ground
from onoma_core.llm.requests import Answer, Message, Request
from prompts.answers import Reading, read_mentions
from prompts.entities import entity_table, token_limit


@dataclass(frozen=True)
class Outcome:
    """A method's result for one sentence, with offsets in that sentence."""

    entities: list[Entity] = field(default_factory=list)
    status: Status = "ok"
    reason: str | None = None


@dataclass(frozen=True)
class Annotation:
    outcome: Outcome
    tally: Tally
    step: Step
    too_long: bool


async def annotate(
    bench: Workbench, agent: str, text: str, chat: tuple[Message, ...], samples: int
) -> Annotation:
    """A single sample is taken greedily."""
    table = entity_table(text, bench.labels)
    temperature = bench.settings.temperature if samples > 1 else 0.0
    request = Request(chat, table, samples, temperature, token_limit(table, bench.style), bench.settings.seed)
    read = cache(lambda answer: _read(bench, answer))
    reply = await bench.gateway.ask(request, usable=lambda answer: read(answer).state == "ok")

    step = call_step(agent, request, reply)
    readings = [read(answer) for answer in reply.answers]
    found = [
        _place(bench, text, reading, trace) for reading, trace in zip(readings, step["samples"], strict=True)
    ]
    # An unreadable sample is no vote for "no entities", and a cut-off one votes only when it must.
    whole = sum(reading.state == "ok" for reading in readings)
    may_vote = ("ok",) if whole > samples / 2 else ("ok", "partial")
    tally = Tally.of(
        text, [e for e, reading in zip(found, readings, strict=True) if reading.state in may_vote]
    )
    step |= {"voters": tally.voters, "votes": tally.as_json()}

    outcome = Outcome(tally.winners())
    if whole <= samples / 2:
        problem = next(reading.problem for reading in readings if reading.problem)
        reason = problem if samples == 1 else f"{whole} of {samples} samples were usable: {problem}"
        outcome = Outcome(outcome.entities, "partial" if tally.voters else "failed", reason)
    return Annotation(outcome, tally, step, all(answer.finish == "too_long" for answer in reply.answers))


def _read(bench: Workbench, answer: Answer) -> Reading:
    if not answer.received:
        return Reading([], "unreadable", f"the request failed ({answer.text})")
    if answer.finish == "refusal":
        return Reading([], "unreadable", "the model refused to answer")
    return read_mentions(answer.text, bench.labels, truncated=answer.finish == "length")


def _place(bench: Workbench, text: str, reading: Reading, trace: Step) -> list[Entity]:
    mentions, dropped = [], []
    for mention in reading.mentions:
        if label := bench.labels.resolve(mention.label):
            mentions.append(Mention(mention.text, label))
        else:
            dropped.append(Dropped(*mention, "the label is not in the label set"))
    grounded = ground(text, mentions, nested=bench.settings.nested)
    trace |= {
        "parsed": [mention._asdict() for mention in reading.mentions],
        "dropped": [mention._asdict() for mention in dropped + grounded.dropped],
        "problem": reading.problem,
    }
    return grounded.entities
