"""Asks how helpful each demonstration is for the target sentence."""

from agents.workbench import Step, Workbench, call_step
from prompts.answers import read_scores
from prompts.cmas import Case


async def score_demonstrations(bench: Workbench, case: Case) -> tuple[list[int] | None, Step]:
    request = bench.request(case.discriminator_chat(), case.score_table())
    reply = await bench.gateway.ask(request)
    step = call_step("discriminator", request, reply)
    answer = reply.answers[0]
    scores = read_scores(answer.text, len(case.demonstrations)) if answer.received else None
    if scores is None:
        step["problem"] = "no full set of scores came back, so the predictor runs without them"
    return scores, step | {"helpfulness": scores}
