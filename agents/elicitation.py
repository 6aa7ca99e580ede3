"""Asks for a sentence's entities with no label set: the model makes up the types."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from agents.annotation import Outcome, annotate, vote_on_readings, why_unanswered
from agents.workbench import Step, Workbench, call_step
from onoma_core.concurrency import gather_or_cancel
from onoma_core.documents import Entity, Mention
from onoma_core.labels import free_form_label
from onoma_core.llm.requests import Answer, Request
from prompts import open_world
from prompts.answers import Reading, read_strings
from prompts.rendering import one_line


async def elicit_in_one_turn(bench: Workbench, text: str) -> tuple[Outcome, list[Step]]:
    """UniNER's form: every mention with its type."""
    chat = open_world.one_turn_chat(text, bench.style)
    annotation = await annotate(bench, "elicitor", text, chat, bench.settings.samples)
    return annotation.outcome, [annotation.step]


async def type_given_spans(
    bench: Workbench, text: str, given: Sequence[Entity]
) -> tuple[Outcome, list[Step]]:
    """A span that the model passes over keeps the label that it came with."""
    mentions = list(dict.fromkeys(one_line(entity.text) for entity in given))
    if not mentions:
        return Outcome(), []
    chat = open_world.one_turn_chat(text, bench.style, mentions)
    annotation = await annotate(
        bench, "elicitor", text, chat, 1, open_world.typed_mention_table(text, mentions)
    )
    types = {
        one_line(row["text"]): free_form_label(row["label"])
        for row in annotation.step["samples"][0]["parsed"]
    }
    typed = [replace(entity, label=types.get(one_line(entity.text)) or entity.label) for entity in given]
    return replace(annotation.outcome, entities=typed), [annotation.step]


async def elicit_by_type(bench: Workbench, text: str) -> tuple[Outcome, list[Step]]:
    """ChatIE's form. Each sample is a conversation: the types present, then the mentions of each."""
    chat = open_world.types_chat(text, bench.style)
    lists, step = await ask_for_lists(
        bench, "type-lister", bench.request(chat, open_world.TYPE_TABLE, bench.settings.samples)
    )
    conversations = [tuple(dict.fromkeys(free_form_label(m.text) for m in types.mentions)) for types in lists]
    conversations = [types[: open_world.TYPE_TABLE.max_rows] for types in conversations]

    # Conversations that have gone alike so far share a request, and each takes one of its samples.
    questions = Counter((types, about) for types in conversations for about in types)

    def request(types: tuple[str, ...], about: str, samples: int) -> Request:
        turn = open_world.mentions_turn(types, about, bench.style)
        return bench.request(chat + turn, open_world.mention_table(text), samples)

    asked = await gather_or_cancel(
        ask_for_lists(bench, "mention-lister", request(types, about, samples), about)
        for (types, about), samples in questions.items()
    )
    answers = {question: iter(readings) for question, (readings, _) in zip(questions, asked, strict=True)}
    readings = [
        _joined(listing, [next(answers[types, about]) for about in types])
        for listing, types in zip(lists, conversations, strict=True)
    ]
    outcome, vote = vote_on_readings(bench, text, readings)
    return outcome, [step, *(step for _, step in asked), vote]


async def ask_for_lists(
    bench: Workbench, agent: str, request: Request, label: str = ""
) -> tuple[list[Reading], Step]:
    def read(answer: Answer) -> Reading:
        problem = why_unanswered(answer)
        items = None if problem else read_strings(answer.text)
        if items is None:
            return Reading([], "unreadable", problem or "the answer holds no list")
        mentions = [Mention(item, label) for item in items]
        if answer.finish == "length":
            return Reading(mentions, "partial", "the answer was cut off")
        return Reading(mentions, "ok")

    reply = await bench.gateway.ask(request, usable=lambda answer: read(answer).state == "ok")
    return [read(answer) for answer in reply.answers], call_step(agent, request, reply)


def _joined(listing: Reading, turns: Sequence[Reading]) -> Reading:
    """One conversation's mentions. One that was listed under several types keeps the first."""
    mentions: dict[str, Mention] = {}
    for mention in (mention for turn in turns for mention in turn.mentions):
        mentions.setdefault(mention.text, mention)
    problem = next((reading.problem for reading in (listing, *turns) if reading.problem), None)
    if not problem:
        return Reading(list(mentions.values()), "ok")
    return Reading(list(mentions.values()), "partial" if mentions else "unreadable", problem)
