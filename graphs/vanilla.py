"""The plain prompt, asked once."""

from langgraph.runtime import Runtime

from agents.self_annotator import self_annotate
from graphs.method import Context, Method, SentenceState, chain


async def annotator(state: SentenceState, runtime: Runtime[Context]) -> SentenceState:
    annotation = await self_annotate(runtime.context.bench, state["text"], samples=1)
    return {"outcome": annotation.outcome, "steps": [annotation.step]}


METHOD = Method(
    chain(SentenceState, annotator),
    plan=lambda sketch, text, sentences: [(sentences, sketch.annotator(text, 1))],
    variants=(),
)
