"""CMAS (Wang et al., 2025): a self-annotated pool, then three cooperating agents per sentence."""

import sys
from dataclasses import asdict, replace
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from agents.discriminator import score_demonstrations
from agents.feature_extractor import extract_features
from agents.feature_mining import mine_features, with_pseudo_labels
from agents.parser import parse_sentence
from agents.predictor import predict
from agents.retrieval import Pool
from agents.self_annotator import as_demonstration, self_annotate
from agents.workbench import Workbench
from graphs.estimates import Call, Sketch
from graphs.method import Context, FitState, Method, SentenceState, chain, sentence_trace
from onoma_core.settings import POOL_VARIANTS
from prompts.cmas import Case, Demonstration


class PoolState(FitState, total=False):
    demonstrations: list[Demonstration]


class CaseState(SentenceState, total=False):
    case: Case


async def self_annotator(state: PoolState, runtime: Runtime[Context]) -> PoolState:
    bench = runtime.context.bench
    annotations = await bench.each(
        "Annotating the pool",
        lambda text: self_annotate(bench, text, bench.settings.samples, few_shot=False),
        state["sample"],
    )
    return {
        "demonstrations": [shown for a in annotations if (shown := as_demonstration(a, bench.settings))],
        "traces": [sentence_trace(a.tally.text, a.outcome, [a.step]) for a in annotations],
    }


async def build_pool(bench: Workbench, annotated: list[Demonstration]) -> tuple[Pool, dict[str, Any]]:
    """The pool with its mined features, and its form in fitted.json."""
    features = mine_features(annotated, bench.labels.names)
    mined = sorted({word for words in features.values() for word in words})
    shown = await with_pseudo_labels(annotated, mined, bench.embedder)
    vectors = await bench.embedder.embed([demonstration.text for demonstration in shown])
    return Pool(shown, vectors, mined), {"features": features, "pool": list(map(asdict, shown))}


async def feature_miner(state: PoolState, runtime: Runtime[Context]) -> PoolState:
    pool, saved = await build_pool(runtime.context.bench, state["demonstrations"])
    return {"fitted": pool, "saved": saved}


async def retriever(state: CaseState, runtime: Runtime[Context]) -> CaseState:
    bench, text = runtime.context.bench, state["text"]
    pool: Pool = runtime.context.fitted
    found = []
    if pool.demonstrations:
        found = pool.retrieve(text, (await bench.embedder.embed([text]))[0], bench.settings)
    listed = [asdict(shown) | {"similarity": round(similarity, 3)} for shown, similarity in found]
    return {
        "case": Case(
            text,
            bench.labels,
            bench.style,
            bench.settings.nested,
            [shown for shown, _ in found],
            pool.features,
            examples=bench.settings.examples,
        ),
        "steps": [{"agent": "retriever", "demonstrations": listed}],
    }


async def extractor(state: CaseState, runtime: Runtime[Context]) -> CaseState:
    features, step = await extract_features(runtime.context.bench, state["case"])
    return {"case": replace(state["case"], features=features, guides="features"), "steps": [step]}


async def discriminator(state: CaseState, runtime: Runtime[Context]) -> CaseState:
    helpfulness, step = await score_demonstrations(runtime.context.bench, state["case"])
    return {"case": replace(state["case"], helpfulness=helpfulness, guides="scores"), "steps": [step]}


async def predictor(state: CaseState, runtime: Runtime[Context]) -> CaseState:
    bench = runtime.context.bench
    annotation, steps = await predict(bench, state["case"], bench.settings.samples)
    return {"outcome": annotation.outcome, "steps": steps}


async def plain_predictor(state: CaseState, runtime: Runtime[Context]) -> CaseState:
    """SILLM's one greedy answer."""
    annotation, steps = await predict(runtime.context.bench, state["case"], 1)
    return {"outcome": annotation.outcome, "steps": steps}


async def parser(state: CaseState, runtime: Runtime[Context]) -> CaseState:
    parse, step = await parse_sentence(runtime.context.bench, state["text"])
    return {"case": replace(state["case"], parse=parse), "steps": [step]}


async def _after_retrieval(state: CaseState, runtime: Runtime[Context]) -> str:
    return "parser" if runtime.context.bench.settings.syntax != "none" else await _first_agent(state, runtime)


async def _first_agent(state: CaseState, runtime: Runtime[Context]) -> str:
    if not runtime.context.bench.settings.extractor:
        return "plain_predictor"
    return "extractor" if state["case"].demonstrations else "predictor"


async def _after_extraction(state: CaseState, runtime: Runtime[Context]) -> str:
    return "discriminator" if runtime.context.bench.settings.discriminator else "predictor"


def _plan(sketch: Sketch, text: str, sentences: int) -> list[tuple[float, list[Call]]]:
    return [(sketch.pool, sketch.pool_annotator(text)), (sentences, sketch.cmas_agents(text))]


_FIRST_AGENTS = ["extractor", "predictor", "plain_predictor"]
METHOD = Method(
    sentence_graph=StateGraph(CaseState, context_schema=Context)
    .add_node(retriever)
    .add_node(parser)
    .add_node(extractor)
    .add_sequence([discriminator, predictor])
    .add_node(plain_predictor)
    .add_edge(START, "retriever")
    .add_conditional_edges("retriever", _after_retrieval, ["parser", *_FIRST_AGENTS])
    .add_conditional_edges("parser", _first_agent, _FIRST_AGENTS)
    .add_conditional_edges("extractor", _after_extraction, ["discriminator", "predictor"])
    .add_edge("plain_predictor", END)
    .add_edge("predictor", END)
    .compile(),
    fit_graph=chain(PoolState, self_annotator, feature_miner),
    plan=_plan,
    variants=(*POOL_VARIANTS, "extractor", "discriminator", "syntax", "parser"),
    needs_parser=lambda settings: settings.syntax != "none",
)

if __name__ == "__main__":
    from onoma.cli import main

    main(["eval", "--method", "cmas", *sys.argv[1:]])
