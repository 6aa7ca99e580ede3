"""Runs the requests in flight together: each step of the model advances many of them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import torch

from onoma_core.concurrency import on_model_thread
from onoma_core.llm.local.jobs import Job, generate, weigh
from onoma_core.llm.local.model import ChatModel
from onoma_core.llm.requests import Answer, Ballot, Draw, Request

# The model stays loaded, so that a second call in the same process starts at once.
loaded_model = lru_cache(maxsize=1)(ChatModel)
_FEW_PROMPTS = 8


@dataclass
class _Pending:
    request: Request | Ballot
    draws: Sequence[Draw]
    future: asyncio.Future[list[Answer]]
    job: Job | None = None
    sequences: list[list[int]] = field(default_factory=list)
    answers: list[Answer] | None = None

    def resume(self, model: ChatModel, logits: torch.Tensor | None = None) -> None:
        if self.job is None:
            request = self.request
            self.job = (
                weigh(model, request) if isinstance(request, Ballot) else generate(model, request, self.draws)
            )
        try:
            self.sequences = self.job.send(logits)
        except StopIteration as finished:
            self.answers = finished.value


def _one_kind(unanswered: list[_Pending]) -> list[_Pending]:
    """Ballots wait until they outnumber the answers being written, and then go together.

    Each token of a pass attends to all the prompts in it. Writing has few tokens for many prompts, and a
    ballot many for one, so mixing them costs the product.
    """
    ballots = [pending for pending in unanswered if isinstance(pending.request, Ballot)]
    writing = [pending for pending in unanswered if not isinstance(pending.request, Ballot)]
    if len(writing) <= _FEW_PROMPTS:
        return ballots + writing
    return ballots if len(ballots) >= len(writing) else writing


class LocalBackend:
    samples_at_once = True

    def __init__(self, model: str, *, int8: bool) -> None:
        self._name, self._int8 = model, int8
        self._pending: list[_Pending] = []
        self._stepper: asyncio.Task[None] | None = None

    async def complete(self, request: Request | Ballot, draws: Sequence[Draw]) -> list[Answer]:
        pending = _Pending(request, draws, asyncio.get_running_loop().create_future())
        self._pending.append(pending)
        if self._stepper is None or self._stepper.done():
            self._stepper = asyncio.create_task(self._step_until_idle())
        return await pending.future

    async def close(self) -> None:
        if self._stepper:
            self._stepper.cancel()

    async def _step_until_idle(self) -> None:
        while self._pending:
            batch = list(self._pending)
            failure = None
            try:
                await on_model_thread(self._step, batch)
            except Exception as error:
                loaded_model.cache_clear()  # The interrupted pass has left half-written keys and values.
                failure = error
            for pending in self._pending:
                if pending.future.done():
                    continue
                if pending.answers is not None:
                    pending.future.set_result(pending.answers)
                elif failure:
                    pending.future.set_exception(failure)
            self._pending = [pending for pending in self._pending if not pending.future.done()]

    @torch.inference_mode()
    def _step(self, batch: list[_Pending]) -> None:
        model = loaded_model(self._name, int8=self._int8)
        for pending in batch:
            if pending.job is None:
                pending.resume(model)
        if active := _one_kind([pending for pending in batch if pending.answers is None]):
            logits = model.reader.next_logits([tokens for pending in active for tokens in pending.sequences])
            for pending, rows in zip(active, logits.split([len(p.sequences) for p in active]), strict=True):
                pending.resume(model, rows)
