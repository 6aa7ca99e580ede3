"""SILLM (Xie et al., 2024): CMAS's pool and retrieval, then one greedy prompt."""

from dataclasses import asdict

from langgraph.runtime import Runtime

from agents.retrieval import Pool
from graphs.cmas import CaseState, PoolState, plain_predictor, retriever, self_annotator
from graphs.estimates import Call, Sketch
from graphs.method import Context, Method, chain
from onoma_core.settings import POOL_VARIANTS


async def indexer(state: PoolState, runtime: Runtime[Context]) -> PoolState:
    shown = state["demonstrations"]
    vectors = await runtime.context.bench.embedder.embed([demonstration.text for demonstration in shown])
    return {"fitted": Pool(shown, vectors), "saved": {"pool": list(map(asdict, shown))}}


def _plan(sketch: Sketch, text: str, sentences: int) -> list[tuple[float, list[Call]]]:
    return [(sketch.pool, sketch.pool_annotator(text)), (sentences, sketch.plain_predictor(text))]


METHOD = Method(
    chain(CaseState, retriever, plain_predictor),
    fit_graph=chain(PoolState, self_annotator, indexer),
    plan=_plan,
    variants=POOL_VARIANTS,
)
