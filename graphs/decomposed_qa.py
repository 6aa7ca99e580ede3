"""Decomposed-QA (Xie et al., 2023): one question for each label, in an order that the model proposes."""

from langgraph.runtime import Runtime

from agents.annotation import Outcome
from agents.questioner import ask_each_label, order_labels, vote_on_conversations
from graphs.estimates import Call, Sketch
from graphs.method import Context, FitState, Method, SentenceState, chain, sentence_trace
from onoma_core.settings import Settings
from prompts.dialogue import Dialogue, open_dialogue


class DialogueState(SentenceState, total=False):
    dialogue: Dialogue


def plain(settings: Settings) -> Settings:
    """A `syntax` that is meant for another method of a sweep must not change a baseline."""
    return settings.model_copy(update={"syntax": "none"})


async def label_orderer(state: FitState, runtime: Runtime[Context]) -> FitState:
    order, step = await order_labels(runtime.context.bench)
    trace = sentence_trace(", ".join(order), Outcome(), [step])
    return {"fitted": order, "saved": {"order": order}, "traces": [trace]}


async def presenter(state: DialogueState, runtime: Runtime[Context]) -> DialogueState:
    bench = runtime.context.bench
    return {"dialogue": open_dialogue(state["text"], bench.labels, bench.style, plain(bench.settings))}


async def questioner(state: DialogueState, runtime: Runtime[Context]) -> DialogueState:
    bench, order = runtime.context.bench, runtime.context.fitted
    if bench.settings.vote == "conversation" and bench.settings.samples > 1:
        outcome, steps = await vote_on_conversations(bench, state["dialogue"], order)
    else:
        outcome, steps = await ask_each_label(bench, state["dialogue"], order, bench.settings.samples)
    return {"outcome": outcome, "steps": steps}


def _plan(sketch: Sketch, text: str, sentences: int) -> list[tuple[float, list[Call]]]:
    return [(sentences, sketch.each_label(text, plain(sketch.settings)))]


METHOD = Method(
    chain(DialogueState, presenter, questioner),
    fit_graph=chain(FitState, label_orderer),
    plan=_plan,
    defaults={"samples": 1},
    variants=("vote",),
)
