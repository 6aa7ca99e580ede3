"""Limits on what one run may spend."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from onoma_core.errors import InputError, LimitReachedError
from onoma_core.llm.config import BackendConfig
from onoma_core.llm.requests import Answer


@dataclass(frozen=True)
class Limits:
    """Cached answers count for neither."""

    max_tokens: int | None = None
    max_cost: float | None = None

    def check(self, config: BackendConfig) -> None:
        if any(limit is not None and not limit > 0 for limit in (self.max_tokens, self.max_cost)):
            raise InputError("--max-tokens and --max-cost must be above 0. To spend nothing, use --offline.")
        if self.max_cost is not None and config.cost(0, 0) is None:
            raise InputError(
                f"--max-cost needs prices. Set input_price and output_price, per million tokens, "
                f"under [backends.{config.name}] in onoma.toml."
            )


class Budget:
    """Each request in flight holds its expected tokens, so that many at once cannot overrun a limit."""

    def __init__(self, limits: Limits, config: BackendConfig) -> None:
        self._limits, self._config = limits, config
        self._prompt = self._completion = self._in_flight = 0
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def spending(self, prompt: int, completion: int) -> AsyncIterator[list[Answer]]:
        """Put the answers into the list. The run stops only once every paid answer has arrived."""
        while not self._fits(prompt, completion):
            if not self._in_flight:
                cost = self._config.cost(self._prompt, self._completion)
                raise LimitReachedError(
                    f"Stopped at the limit, after {self._prompt + self._completion:,} tokens"
                    f"{'' if cost is None else f' that cost {cost:.4f}'}. Every answer is cached: "
                    "run the same command again to go on, with a higher limit if it gets no further."
                )
            self._settled.clear()
            await self._settled.wait()
        self._add(prompt, completion, 1)
        answers: list[Answer] = []
        try:
            yield answers
        finally:
            received = [answer for answer in answers if answer.received]
            used = sum(a.prompt_tokens for a in received), sum(a.completion_tokens for a in received)
            if received and not any(used):
                used = prompt, completion  # The server reports no usage.
            self._add(used[0] - prompt, used[1] - completion, -1)
            self._settled.set()

    def _add(self, prompt: int, completion: int, requests: int) -> None:
        self._prompt += prompt
        self._completion += completion
        self._in_flight += requests

    def _fits(self, prompt: int, completion: int) -> bool:
        tokens = self._prompt + prompt, self._completion + completion
        max_tokens, max_cost = self._limits.max_tokens, self._limits.max_cost
        within_cost = max_cost is None or (self._config.cost(*tokens) or 0) <= max_cost
        return within_cost and (max_tokens is None or sum(tokens) <= max_tokens)
