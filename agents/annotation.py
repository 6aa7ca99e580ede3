"""Samples a model's entities for one sentence, finds each sample in the text, and takes the vote."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from agents.voting import Tally
from agents.workbench import Step, Workbench, call_step
from onoma_core.documents import Entity, Mention, Status
from onoma_core.grounding import NOT_IN_TEXT, Dropped, ground
from onoma_core.labels import free_form_label
from onoma_core.llm.requests import Answer, Message, Request
from onoma_core.llm.tables import Table
from prompts.answers import Reading, read_mentions
from prompts.entities import entity_table

OTHER_LABEL = "the label is not in the label set"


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
    too_long: bool = False


async def annotate(
    bench: Workbench,
    agent: str,
    text: str,
    chat: tuple[Message, ...],
    samples: int,
    table: Table | None = None,
) -> Annotation:
    table = table or entity_table(text, bench.labels, may_reject=bench.style == "lines")
    return await annotate_by(bench, agent, text, bench.request(chat, table, samples))


def only_kept(count: int, things: str) -> str:
    return f"the prompt is too long, so only {count} {things} are kept"


async def annotate_by(bench: Workbench, agent: str, text: str, request: Request) -> Annotation:
    read = cache(lambda answer: _read(answer, bench))
    reply = await bench.gateway.ask(request, usable=lambda answer: read(answer).state == "ok")
    step = call_step(agent, request, reply)
    outcome, tally = take_vote(bench, text, [read(answer) for answer in reply.answers], step)
    return Annotation(outcome, tally, step, all(answer.finish == "too_long" for answer in reply.answers))


def take_vote(bench: Workbench, text: str, readings: Sequence[Reading], step: Step) -> tuple[Outcome, Tally]:
    """Adds what was read, dropped and counted to the step, which has a sample for each reading."""
    found = [_place(bench, text, *pair) for pair in zip(readings, step["samples"], strict=True)]
    # An unreadable sample is no vote for "no entities", and a cut-off one votes only when it must.
    whole = sum(reading.state == "ok" for reading in readings)
    enough = whole > len(readings) / 2
    may_vote = ("ok",) if enough else ("ok", "partial")
    tally = Tally.of(text, [e for e, read in zip(found, readings, strict=True) if read.state in may_vote])
    step |= {"voters": tally.voters, "votes": tally.as_json()}
    if enough:
        return Outcome(tally.winners()), tally
    reason = next(reading.problem for reading in readings if reading.problem)
    if len(readings) > 1:
        reason = f"{whole} of {len(readings)} samples were usable: {reason}"
    return Outcome(tally.winners(), "partial" if tally.voters else "failed", reason), tally


def vote_on_readings(bench: Workbench, text: str, readings: Sequence[Reading]) -> tuple[Outcome, Step]:
    """A vote among whole conversations, as a step of its own."""
    written = ("\n".join(f"{m.text} | {m.label}" for m in reading.mentions) for reading in readings)
    step: Step = {"agent": "voter", "samples": [{"raw": raw, "finish": "stop"} for raw in written]}
    return take_vote(bench, text, readings, step)[0], step


def unplaced(step: Step) -> list[Dropped]:
    """What most of a step's samples listed, although the text lacks it or the label set its label."""
    samples = step.get("samples", [])
    listed = Counter(m for s in samples for m in dict.fromkeys(Dropped(**d) for d in s.get("dropped", [])))
    return [m for m, n in listed.items() if n > len(samples) / 2 and m.reason in (OTHER_LABEL, NOT_IN_TEXT)]


def why_unanswered(answer: Answer) -> str | None:
    if not answer.received:
        return f"the request failed ({answer.text})"
    return "the model refused to answer" if answer.finish == "refusal" else None


def _read(answer: Answer, bench: Workbench) -> Reading:
    if problem := why_unanswered(answer):
        return Reading([], "unreadable", problem)
    labels = bench.labels
    reading = read_mentions(answer.text, labels or None, truncated=answer.finish == "length")
    # In lines, a label outside the set is the model's way to reject a span.
    written = dict.fromkeys(mention.label for mention in reading.mentions)
    if bench.style == "json" and labels and written and not any(map(labels.resolve, written)):
        return Reading(
            reading.mentions, "unreadable", f"the answer uses only other labels: {', '.join(written):.80}"
        )
    return reading


def _place(bench: Workbench, text: str, reading: Reading, trace: Step) -> list[Entity]:
    resolve = bench.labels.resolve if bench.labels else free_form_label
    mentions, dropped = [], []
    for mention in reading.mentions:
        if label := resolve(mention.label):
            mentions.append(Mention(mention.text, label))
        else:
            dropped.append(
                Dropped(*mention, "the model rejected it" if bench.style == "lines" else OTHER_LABEL)
            )
    grounded = ground(text, mentions, nested=bench.settings.nested)
    trace |= {
        "parsed": [mention._asdict() for mention in reading.mentions],
        "dropped": [mention._asdict() for mention in dropped + grounded.dropped],
        "problem": reading.problem,
    }
    return grounded.entities
