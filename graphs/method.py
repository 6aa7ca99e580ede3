"""What a method is: a graph that is fitted once on a sample, and a graph that runs per sentence."""

import operator
from dataclasses import asdict, dataclass
from typing import Annotated, Any, TypedDict

from langgraph.graph import START, StateGraph

from agents.annotation import Outcome
from agents.workbench import Step, Workbench


class FitState(TypedDict, total=False):
    """`fitted` is all that the sentence graph may know of the corpus; `saved` is its form in fitted.json."""

    sample: list[str]
    fitted: Any
    saved: dict[str, Any]
    traces: Annotated[list[dict[str, Any]], operator.add]


class SentenceState(TypedDict, total=False):
    text: str
    outcome: Outcome
    steps: Annotated[list[Step], operator.add]


@dataclass(frozen=True)
class Context:
    bench: Workbench
    fitted: Any = None


@dataclass(frozen=True)
class Method:
    """Two compiled graphs. The first must set `outcome`."""

    sentence_graph: Any
    fit_graph: Any = None


def chain(state: type, *nodes: Any) -> Any:
    """A compiled graph that runs the nodes one after another."""
    graph: Any = StateGraph(state, context_schema=Context)
    return graph.add_sequence(nodes).add_edge(START, nodes[0].__name__).compile()


def sentence_trace(text: str, outcome: Outcome, steps: list[Step]) -> dict[str, Any]:
    return {"text": text, **asdict(outcome), "steps": steps}
