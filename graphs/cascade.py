"""The cascade: propose spans cheaply, judge them with what the corpus teaches, and escalate only disputes."""

from dataclasses import dataclass, replace
from statistics import fmean

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from agents.annotation import Outcome
from agents.retrieval import Pool
from graphs import cmas
from graphs.cascade_readers import ProbabilityReader, VoteReader
from graphs.estimates import Call, Sketch
from graphs.method import Context, FitState, Method, SentenceState, chain
from onoma_core.documents import Mention
from prompts.cmas import Demonstration


@dataclass(frozen=True)
class Fitted:
    """A sentence whose doubt is above `most_doubt` goes to CMAS's agents, with demonstrations from `pool`."""

    reader: ProbabilityReader | VoteReader
    pool: Pool | None = None
    most_doubt: float = 0.0


def doubt(outcome: Outcome) -> float:
    """How many of a sentence's entities are expected to be wrong."""
    return round(sum(1 - entity.score for entity in outcome.entities), 3)


async def corpus_reader(state: FitState, runtime: Runtime[Context]) -> FitState:
    bench = runtime.context.bench
    reader = await (ProbabilityReader if bench.gateway.config.in_process else VoteReader).fit(
        bench, state["sample"]
    )
    return {"fitted": Fitted(reader), "saved": reader.as_json()}


async def escalation_planner(state: FitState, runtime: Runtime[Context]) -> FitState:
    bench, fitted = runtime.context.bench, state["fitted"]
    if not bench.settings.escalate or not state["sample"]:
        return {}
    outcomes = {text: (await fitted.reader.read(bench, text))[0] for text in state["sample"]}
    doubts = [*sorted(map(doubt, outcomes.values()), reverse=True), 0.0]
    most_doubt = doubts[int(bench.settings.escalate * len(outcomes))]
    pool, saved = await cmas.build_pool(
        bench, [_shown(*pair) for pair in outcomes.items() if pair[1].status == "ok"]
    )
    return {
        "fitted": replace(fitted, pool=pool, most_doubt=most_doubt),
        "saved": state["saved"] | saved | {"most_doubt": most_doubt},
    }


def _shown(text: str, outcome: Outcome) -> Demonstration:
    mentions = tuple(Mention(entity.text, entity.label) for entity in outcome.entities)
    return Demonstration(text, mentions, round(fmean([e.score for e in outcome.entities] or [0]), 4))


async def judge(state: SentenceState, runtime: Runtime[Context]) -> SentenceState:
    outcome, steps = await runtime.context.fitted.reader.read(runtime.context.bench, state["text"])
    return {"outcome": outcome, "steps": steps}


async def escalator(state: SentenceState, runtime: Runtime[Context]) -> SentenceState:
    """If CMAS fails, the judge's answer stands."""
    context = replace(runtime.context, fitted=runtime.context.fitted.pool)
    second = await cmas.METHOD.sentence_graph.ainvoke({"text": state["text"]}, context=context)
    outcome = second["outcome"] if second["outcome"].status == "ok" else state["outcome"]
    return {"outcome": outcome, "steps": second["steps"]}


async def _after_judging(state: SentenceState, runtime: Runtime[Context]) -> str:
    fitted: Fitted = runtime.context.fitted
    return "escalator" if fitted.pool and doubt(state["outcome"]) > fitted.most_doubt else END


def _plan(sketch: Sketch, text: str, sentences: int) -> list[tuple[float, list[Call]]]:
    calls = sketch.annotator(text, sketch.settings.samples)
    if sketch.backend.in_process:
        calls = sketch.annotator(text, 1) + sketch.ballots(text)
    return [(sentences, calls), (sentences * sketch.settings.escalate, sketch.cmas_agents(text))]


METHOD = Method(
    sentence_graph=StateGraph(SentenceState, context_schema=Context)
    .add_node(judge)
    .add_node(escalator)
    .add_edge(START, "judge")
    .add_conditional_edges("judge", _after_judging, ["escalator", END])
    .compile(),
    fit_graph=chain(FitState, corpus_reader, escalation_planner),
    plan=_plan,
    defaults={"pool": 200},
    learns_from_input=True,
    in_process_concurrency=64,
)
