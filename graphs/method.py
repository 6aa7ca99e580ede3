"""What a method is: a graph that is fitted once on a sample, and a graph that runs per sentence."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime as Runtime  # For onoma.methods, which may not import LangGraph.

from agents.annotation import Outcome
from agents.parser import load_parser
from agents.workbench import Step, Workbench
from graphs.estimates import Plan
from onoma_core.errors import InputError
from onoma_core.examples import check_examples
from onoma_core.labels import LabelSet
from onoma_core.llm.cache import fields_of
from onoma_core.settings import Settings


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
    """Two compiled graphs, of which the first must set `outcome`, and the method's own default settings.

    One that `learns_from_input` is fitted on the very sentences that it labels, on benchmarks too.
    `plan` lists its calls, for a dry run. `variants` names the settings of docs/comparing.md that it
    reads, so that a sweep of another can be refused; with None, any is accepted.
    """

    sentence_graph: Any
    fit_graph: Any = None
    plan: Plan | None = None
    defaults: dict[str, Any] = field(default_factory=dict)
    learns_from_input: bool = False
    # With short prompts, the in-process backend can hold more sentences at once.
    in_process_concurrency: int | None = None
    variants: tuple[str, ...] | None = None
    needs_parser: Callable[[Settings], bool] = lambda settings: False

    def settle(self, settings: Settings, labels: LabelSet, *, offline: bool) -> Settings:
        """The settings with the method's defaults, checked before anything is paid for."""
        settings = settings.with_defaults(self.defaults)
        if settings.shots and not settings.examples:
            raise InputError("The setting shots draws from a labelled file. Name one with --examples.")
        check_examples(settings.examples, labels)
        if self.needs_parser(settings) and not offline:
            load_parser(settings.parser)
        return settings


def chain(state: type, *nodes: Any) -> Any:
    """A compiled graph that runs the nodes one after another."""
    graph: Any = StateGraph(state, context_schema=Context)
    return graph.add_sequence(nodes).add_edge(START, nodes[0].__name__).compile()


def sentence_trace(text: str, outcome: Outcome, steps: list[Step]) -> dict[str, Any]:
    entities = list(map(fields_of, outcome.entities))
    return {"text": text, **fields_of(outcome), "entities": entities, "steps": steps}
