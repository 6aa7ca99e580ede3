"""ChatIE (Wei et al., 2023): which types occur, then the mentions of each, in one conversation."""

from dataclasses import replace

from langgraph.runtime import Runtime

from agents.questioner import ask_each_label, list_types
from graphs.decomposed_qa import DialogueState, plain
from graphs.estimates import Call, Sketch
from graphs.method import Context, Method, chain
from prompts.dialogue import open_dialogue


class TypesState(DialogueState, total=False):
    types: list[str]
    problem: str | None


async def type_lister(state: TypesState, runtime: Runtime[Context]) -> TypesState:
    bench = runtime.context.bench
    dialogue = open_dialogue(
        state["text"], bench.labels, bench.style, plain(bench.settings), lists_types=True
    )
    types, problem, step = await list_types(bench, dialogue)
    return {"dialogue": dialogue.after_types(types), "types": types, "problem": problem, "steps": [step]}


async def questioner(state: TypesState, runtime: Runtime[Context]) -> TypesState:
    outcome, steps = await ask_each_label(runtime.context.bench, state["dialogue"], state["types"])
    if state["problem"] and outcome.status == "ok":
        outcome = replace(outcome, status="partial" if state["types"] else "failed", reason=state["problem"])
    return {"outcome": outcome, "steps": steps}


def _plan(sketch: Sketch, text: str, sentences: int) -> list[tuple[float, list[Call]]]:
    # The list of types, and a guess that half of the labels occur.
    return [(sentences, sketch.questions(text, plain(sketch.settings), 1 + (len(sketch.labels) + 1) // 2))]


METHOD = Method(chain(TypesState, type_lister, questioner), plan=_plan, variants=())
