"""What every agent works with. It holds no documents, and so no gold."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from onoma_core.concurrency import map_in_order
from onoma_core.embeddings import Embedder
from onoma_core.labels import LabelSet
from onoma_core.llm.cache import fields_of
from onoma_core.llm.gateway import Gateway, Reply
from onoma_core.llm.requests import Ballot, Message, Request
from onoma_core.llm.tables import Style, Table
from onoma_core.model_outputs import ModelOutputs
from onoma_core.progress import Progress, no_progress
from onoma_core.settings import Settings
from onoma_core.word_lists import WordLists

Item = TypeVar("Item")
Result = TypeVar("Result")

# One agent's part of a sentence's trace, as JSON.
Step = dict[str, Any]


@dataclass(frozen=True)
class Workbench:
    gateway: Gateway
    labels: LabelSet
    settings: Settings
    progress: Progress = no_progress

    @property
    def style(self) -> Style:
        return self.gateway.config.style

    @cached_property
    def outputs(self) -> ModelOutputs:
        return ModelOutputs(self.gateway.cache, offline=self.gateway.offline, progress=self.progress)

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self.settings.embedder, self.outputs)

    @cached_property
    def word_lists(self) -> WordLists:
        return WordLists(self.labels)

    def request(self, chat: tuple[Message, ...], table: Table, samples: int = 1) -> Request:
        """A single sample is taken greedily."""
        if samples == 1:
            return Request(chat, table, max_tokens=table.token_limit(self.style))
        settings = self.settings
        return Request(
            chat, table, samples, settings.temperature, table.token_limit(self.style), settings.seed
        )

    async def each(
        self, stage: str, work: Callable[[Item], Awaitable[Result]], items: Sequence[Item]
    ) -> list[Result]:
        """Do the work for all items, as many at once as the backend takes, and report progress."""
        if not items:
            return []
        advance = self.progress(stage, len(items))

        async def counted(item: Item) -> Result:
            result = await work(item)
            advance()
            return result

        async with aclosing(map_in_order(counted, items, self.gateway.config.concurrency)) as results:
            return [result async for result in results]


def call_step(agent: str, request: Request | Ballot, reply: Reply) -> Step:
    """The trace of one call, for the agent to add its findings to."""
    return {
        "agent": agent,
        "messages": [message._asdict() for message in request.messages],
        "samples": [{"raw": answer.text, "finish": answer.finish} for answer in reply.answers],
        "usage": fields_of(reply.usage),
    }
