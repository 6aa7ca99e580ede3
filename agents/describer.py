"""Writes a one-line definition of a label."""

from collections.abc import Sequence

from agents.workbench import Step, Workbench, call_step
from prompts.answers import read_strings
from prompts.open_world import DESCRIPTION_TABLE, description_chat
from prompts.rendering import one_line


async def describe(bench: Workbench, name: str, mentions: Sequence[str]) -> tuple[str | None, Step]:
    request = bench.request(description_chat(name, mentions, bench.style), DESCRIPTION_TABLE)
    reply = await bench.gateway.ask(request)
    step = call_step("describer", request, reply)
    answer = reply.answers[0]
    if written := answer.finish == "stop" and read_strings(answer.text):
        return one_line(written[0]), step
    return None, step | {"problem": "no definition came back"}
