"""Single questions whose answer is not a list of entities."""

from collections.abc import Sequence

from agents.annotation import why_unanswered
from agents.workbench import Step, Workbench, call_step
from onoma_core.labels import spelling_key
from onoma_core.llm.requests import Answer, Message, Request
from onoma_core.llm.tables import Column, Table
from prompts.answers import read_strings


async def ask(
    bench: Workbench, agent: str, chat: Sequence[Message], table: Table | None = None
) -> tuple[str | None, Step]:
    """The model's greedy answer as it wrote it, or None if it gave none."""
    request = bench.request(tuple(chat), table) if table else Request(tuple(chat))
    reply = await bench.gateway.ask(request)
    answer = reply.answers[0]
    return None if why_unanswered(answer) else answer.text.strip() or None, call_step(agent, request, reply)


async def choose(
    bench: Workbench, agent: str, question: str, options: Sequence[str]
) -> tuple[str | None, Step]:
    """One of the options, or None if the model picked none of them."""
    table = Table("answers", (Column("answer", tuple(options)),), max_rows=1, min_rows=1)
    form = f"Choose one of: {', '.join(options)}. Write it like this:\n{table.write([['...']], bench.style)}"
    request = bench.request((Message("user", f"{question}\n\n{form}"),), table)
    by_spelling = {spelling_key(option): option for option in options}

    def read(answer: Answer) -> str | None:
        written = [] if why_unanswered(answer) else read_strings(answer.text) or [answer.text.strip(". \n")]
        return by_spelling.get(spelling_key(written[0])) if len(written) == 1 else None

    reply = await bench.gateway.ask(request, usable=lambda answer: read(answer) is not None)
    return read(reply.answers[0]), call_step(agent, request, reply)
