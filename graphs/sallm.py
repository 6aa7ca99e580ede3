"""SALLM (Xie et al., 2023): Decomposed-QA after a syntactic analysis, by the model, a parser or both."""

from dataclasses import replace

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from agents.parser import parse_sentence
from agents.questioner import analyse_syntax
from graphs import decomposed_qa
from graphs.decomposed_qa import DialogueState, questioner
from graphs.method import Context
from onoma_core.settings import Settings
from prompts.dialogue import open_dialogue
from prompts.syntax import Parse


class ParsedState(DialogueState, total=False):
    parse: Parse


def _needs_parser(settings: Settings) -> bool:
    return settings.syntax != "none" and settings.syntax_source != "model"


async def parser(state: ParsedState, runtime: Runtime[Context]) -> ParsedState:
    parse, step = await parse_sentence(runtime.context.bench, state["text"])
    return {"parse": parse, "steps": [step]}


async def presenter(state: ParsedState, runtime: Runtime[Context]) -> ParsedState:
    bench, text = runtime.context.bench, state["text"]
    return {
        "dialogue": open_dialogue(text, bench.labels, bench.style, bench.settings, parse=state.get("parse"))
    }


async def analyst(state: ParsedState, runtime: Runtime[Context]) -> ParsedState:
    dialogue, step = await analyse_syntax(runtime.context.bench, state["dialogue"])
    return {"dialogue": dialogue, "steps": [step]}


async def _first(state: ParsedState, runtime: Runtime[Context]) -> str:
    return "parser" if _needs_parser(runtime.context.bench.settings) else "presenter"


async def _after_presenting(state: ParsedState, runtime: Runtime[Context]) -> str:
    return "analyst" if runtime.context.bench.settings.analyses_itself else "questioner"


METHOD = replace(
    decomposed_qa.METHOD,
    sentence_graph=StateGraph(ParsedState, context_schema=Context)
    .add_sequence([parser, presenter])
    .add_sequence([analyst, questioner])
    .add_conditional_edges(START, _first, ["parser", "presenter"])
    .add_conditional_edges("presenter", _after_presenting, ["analyst", "questioner"])
    .add_edge("questioner", END)
    .compile(),
    plan=lambda sketch, text, sentences: [(sentences, sketch.each_label(text, sketch.settings))],
    defaults={"samples": 1, "syntax": "pos"},
    variants=("vote", "syntax", "syntax_source", "hint", "parser"),
    needs_parser=_needs_parser,
)
