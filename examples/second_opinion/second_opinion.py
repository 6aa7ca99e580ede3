"""A method of your own: sample and vote, then ask again about each entity that the samples disputed."""

from dataclasses import replace

from onoma.methods import Context, Method, Runtime, SentenceState, chain, choose, self_annotate


async def voter(state: SentenceState, runtime: Runtime[Context]) -> SentenceState:
    bench = runtime.context.bench
    annotation = await self_annotate(bench, state["text"], bench.settings.samples)
    return {"outcome": annotation.outcome, "steps": [annotation.step]}


async def checker(state: SentenceState, runtime: Runtime[Context]) -> SentenceState:
    bench, outcome = runtime.context.bench, state["outcome"]
    kept, steps = [], []
    for entity in outcome.entities:
        verdict = "yes"
        if entity.score < 1:
            question = f'{state["text"]}\n\nIs "{entity.text}" a {bench.labels.shown(entity.label)} here?'
            verdict, step = await choose(bench, "checker", question, ["yes", "no"])
            steps.append(step)
        if verdict is None:
            outcome = replace(outcome, status="partial", reason=f"{entity.text} could not be checked")
        if verdict != "no":
            kept.append(entity)
    return {"outcome": replace(outcome, entities=kept), "steps": steps}


METHOD = Method(chain(SentenceState, voter, checker), defaults={"samples": 3})
