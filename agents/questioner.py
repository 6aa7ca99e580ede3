"""Asks for a sentence's entities in a conversation, one label a turn."""

from collections.abc import Sequence
from dataclasses import replace

from agents.annotation import Outcome, annotate_by, unplaced, vote_on_readings
from agents.asking import ask
from agents.elicitation import ask_for_lists
from agents.workbench import Step, Workbench
from onoma_core.concurrency import gather_or_cancel
from onoma_core.documents import Entity, Mention, Span
from onoma_core.grounding import without_overlaps
from onoma_core.llm.requests import Request
from onoma_core.settings import MOST_SAMPLES
from prompts.answers import Reading
from prompts.dialogue import Dialogue, label_table, order_chat


async def order_labels(bench: Workbench) -> tuple[list[str], Step]:
    """The order that the model proposes. Labels that it leaves out come last."""
    request = bench.request(order_chat(bench.labels, bench.style), label_table(bench.labels))
    names, _, step = await _ask_for_labels(bench, "label-orderer", request)
    return list(dict.fromkeys([*names, *bench.labels.names])), step


async def list_types(bench: Workbench, dialogue: Dialogue) -> tuple[list[str], str | None, Step]:
    """The labels that the model sees in the text, and what was wrong with its answer, if anything."""
    question, table = dialogue.types_question()
    return await _ask_for_labels(bench, "type-lister", bench.request(dialogue.chat(question), table))


async def _ask_for_labels(
    bench: Workbench, agent: str, request: Request
) -> tuple[list[str], str | None, Step]:
    (reading,), step = await ask_for_lists(bench, agent, request)
    names = [name for listed in reading.mentions if (name := bench.labels.resolve(listed.text))]
    names, problem = list(dict.fromkeys(names)), reading.problem
    if reading.mentions and not names:
        problem = "the answer lists only other labels"
    return names, problem, step | {"labels": names, "problem": problem}


async def analyse_syntax(bench: Workbench, dialogue: Dialogue) -> tuple[Dialogue, Step]:
    """The conversation after the model's own analysis, which it alone needs to read."""
    question, table = dialogue.analysis_question(bench.settings)
    answer, step = await ask(bench, "analyst", dialogue.chat(question), table)
    if answer is None:
        return dialogue, step | {"problem": "no analysis came back, so the questions go on without one"}
    return dialogue.after_analysis(question, answer), step


async def ask_each_label(
    bench: Workbench, dialogue: Dialogue, labels: Sequence[str], samples: int = 1, *, draw: int | None = None
) -> tuple[Outcome, list[Step]]:
    """Each question is voted on, and a later label wins a span. `draw` numbers a sampled conversation."""
    found: dict[Span, Entity] = {}
    outcomes, steps = [], []
    for label in labels:
        question, table = dialogue.mentions_question(label)
        request = bench.request(dialogue.chat(question), table, samples)
        if draw is not None:
            seed = bench.settings.seed * MOST_SAMPLES + draw
            request = replace(request, temperature=bench.settings.temperature, seed=seed)
        annotation = await annotate_by(bench, "questioner", dialogue.text, request)
        entities = [entity for entity in annotation.outcome.entities if entity.label == label]
        found |= {entity.span: entity for entity in entities}
        dialogue = dialogue.after_mentions(label, (entity.text for entity in entities))
        outcomes.append(annotation.outcome)
        steps.append(annotation.step | {"label": label})
    merged = without_overlaps(found.values(), nested=bench.settings.nested)
    for label, outcome in zip(labels, outcomes, strict=True):
        if outcome.status != "ok":
            failed = all(outcome.status == "failed" for outcome in outcomes)
            return Outcome(merged, "failed" if failed else "partial", f"{label}: {outcome.reason}"), steps
    return Outcome(merged), steps


async def vote_on_conversations(
    bench: Workbench, dialogue: Dialogue, labels: Sequence[str]
) -> tuple[Outcome, list[Step]]:
    held = await gather_or_cancel(
        ask_each_label(bench, dialogue, labels, draw=draw) for draw in range(bench.settings.samples)
    )
    readings = [
        Reading(
            [Mention(entity.text, entity.label) for entity in outcome.entities]
            + [Mention(text, label) for step in steps for text, label, _ in unplaced(step)],
            "unreadable" if outcome.status == "failed" else outcome.status,
            outcome.reason,
        )
        for outcome, steps in held
    ]
    outcome, vote = vote_on_readings(bench, dialogue.text, readings)
    return outcome, [*(step for _, steps in held for step in steps), vote]
