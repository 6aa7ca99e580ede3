"""The state and the nodes that the discovery methods are built from. Each node sees the whole sample."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict

from langgraph.runtime import Runtime

from agents.annotation import Outcome
from agents.describer import describe
from agents.detector import detect
from agents.elicitation import elicit_by_type, elicit_in_one_turn, type_given_spans
from agents.mention_pool import MentionPool
from agents.voting import Tally
from agents.workbench import Step, Workbench
from graphs.method import Context
from onoma_core.documents import Entity
from onoma_core.errors import InputError
from onoma_core.labels import LabelSet
from onoma_core.settings import Settings
from owner_bridge.grouping import Grouping, group_by_mask, group_by_raw_type, group_by_views
from owner_bridge.label_set import EntityType, entity_types, known_label_of_each, readable_type
from owner_bridge.prompt_rows import MarkedText


@dataclass(frozen=True)
class DiscoveryMethod:
    """A compiled graph, its own default settings, and what it does."""

    graph: Any
    defaults: dict[str, Any] = field(default_factory=lambda: {"pool": 200, "samples": 3})
    clusters: bool = True
    asks_llm: bool = True

    def settle(self, name: str, settings: Settings) -> Settings:
        """The settings with the method's defaults, checked before anything is paid for."""
        settings = settings.with_defaults(self.defaults)
        if settings.clusters and not self.clusters:
            raise InputError(f"The method {name} does not cluster. Leave out --clusters, or use bridge.")
        if settings.detector == "none" and not (self.asks_llm or settings.given_spans):
            raise InputError(f"The method {name} needs a detector: name one with --set detector=MODEL.")
        if settings.examples:
            raise InputError("Discovery takes no examples. Leave out --examples.")
        if not settings.pool:
            raise InputError("Discovery needs sentences to read. Give a --pool of at least 1.")
        return settings


class DiscoveryState(TypedDict, total=False):
    """`outcomes` and `steps` have an item per text. Until `consolidator`, a label is the LLM's, or empty."""

    texts: list[str]
    asked: set[str]
    known: LabelSet
    outcomes: list[Outcome]
    steps: list[list[Step]]
    detected: list[list[Entity]]
    grouping: Grouping
    types: list[EntityType]
    type_steps: dict[str, Step]


async def _elicit(
    state: DiscoveryState,
    bench: Workbench,
    ask: Callable[[Workbench, str], Awaitable[tuple[Outcome, list[Step]]]],
) -> DiscoveryState:
    async def one(index: int) -> tuple[Outcome, list[Step]]:
        text, given = state["texts"][index], state["outcomes"][index].entities
        return await (
            type_given_spans(bench, text, given) if bench.settings.given_spans else ask(bench, text)
        )

    asked = [index for index, text in enumerate(state["texts"]) if text in state["asked"]]
    outcomes, steps = list(state["outcomes"]), list(state["steps"])
    for index, answer in zip(asked, await bench.each("Asking for entities", one, asked), strict=True):
        outcomes[index], steps[index] = answer
    return {"outcomes": outcomes, "steps": steps}


async def one_turn_elicitor(state: DiscoveryState, runtime: Runtime[Context]) -> DiscoveryState:
    return await _elicit(state, runtime.context.bench, elicit_in_one_turn)


async def type_by_type_elicitor(state: DiscoveryState, runtime: Runtime[Context]) -> DiscoveryState:
    return await _elicit(state, runtime.context.bench, elicit_by_type)


async def detector(state: DiscoveryState, runtime: Runtime[Context]) -> DiscoveryState:
    """Finds mentions. In `bridge` they are merged with the LLM's."""
    bench = runtime.context.bench
    if bench.settings.given_spans:
        return {}
    detected = await detect(bench, state["texts"])
    listed = ([{"text": e.text, "label": e.label, "score": e.score} for e in found] for found in detected)
    steps = [
        [*s, {"agent": "detector", "mentions": found}]
        for s, found in zip(state["steps"], listed, strict=True)
    ]
    return {"detected": detected, "steps": steps}


async def detected_mentions(state: DiscoveryState) -> DiscoveryState:
    if "detected" not in state:
        return {}
    return {"outcomes": [Outcome([replace(e, label="") for e in found]) for found in state["detected"]]}


async def sure_mentions(state: DiscoveryState, runtime: Runtime[Context]) -> DiscoveryState:
    if "detected" not in state:
        return {}
    tallies, nested = _tallies(state), runtime.context.bench.settings.nested
    pool = MentionPool(tallies)
    return {
        "outcomes": [
            replace(outcome, entities=pool.sure_mentions(tally, found, nested=nested))
            for outcome, tally, found in zip(state["outcomes"], tallies, state["detected"], strict=True)
        ]
    }


def _tallies(state: DiscoveryState) -> list[Tally]:
    return list(map(Tally.in_steps, state["texts"], state["steps"]))


def _marked(state: DiscoveryState) -> list[MarkedText]:
    pairs = zip(state["texts"], state["outcomes"], strict=True)
    return [MarkedText(text, [entity.span for entity in outcome.entities]) for text, outcome in pairs]


def _mentions(state: DiscoveryState) -> list[Entity]:
    return [entity for outcome in state["outcomes"] for entity in outcome.entities]


async def raw_type_grouper(state: DiscoveryState) -> DiscoveryState:
    return {"grouping": group_by_raw_type(_mentions(state))}


async def mask_clusterer(state: DiscoveryState, runtime: Runtime[Context]) -> DiscoveryState:
    bench = runtime.context.bench
    return {"grouping": await group_by_mask(_marked(state), _mentions(state), bench.outputs, bench.settings)}


async def owner_bridge(state: DiscoveryState, runtime: Runtime[Context]) -> DiscoveryState:
    bench, mentions = runtime.context.bench, _mentions(state)
    raw_types = list(map(MentionPool(_tallies(state)).types_of, mentions))
    return {
        "grouping": await group_by_views(_marked(state), mentions, raw_types, bench.embedder, bench.settings)
    }


async def consolidator(state: DiscoveryState, runtime: Runtime[Context]) -> DiscoveryState:
    """Makes the label set, and gives each mention its label."""
    groups, known, mentions = state["grouping"].groups, state["known"], _mentions(state)
    detected = state.get("detected") or [[] for _ in state["texts"]]
    called = [
        [
            entity.text,
            *(readable_type(e.label) for e in (entity, *found) if e.label and e.span == entity.span),
        ]
        for outcome, found in zip(state["outcomes"], detected, strict=True)
        for entity in outcome.entities
    ]
    taken = await known_label_of_each(groups, called, known, runtime.context.bench.embedder)
    names = [name or group.name for name, group in zip(taken, groups, strict=True)]
    by_mention = {member: name for group, name in zip(groups, names, strict=True) for member in group.members}
    labels = (by_mention[number] for number in range(len(mentions)))
    return {
        "types": entity_types(groups, names, [entity.label for entity in mentions], known),
        "outcomes": [
            replace(outcome, entities=[replace(entity, label=next(labels)) for entity in outcome.entities])
            for outcome in state["outcomes"]
        ],
    }


async def describer(state: DiscoveryState, runtime: Runtime[Context]) -> DiscoveryState:
    bench = runtime.context.bench
    new = [found for found in state["types"] if not found.known]
    answers = await bench.each("Describing the types", lambda t: describe(bench, t.name, t.examples), new)
    written = {found.name: description for found, (description, _) in zip(new, answers, strict=True)}
    return {
        "types": [replace(t, description=written.get(t.name) or t.description) for t in state["types"]],
        "type_steps": {found.name: step for found, (_, step) in zip(new, answers, strict=True)},
    }
