"""The one door to a model: every call is looked up in the cache, and stored the moment it completes."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from pydantic import TypeAdapter, ValidationError

from onoma_core.concurrency import cancel, gather_or_cancel
from onoma_core.llm.budget import Budget, Limits
from onoma_core.llm.cache import Cache, digest, fields_of
from onoma_core.llm.config import BackendConfig, ChatModelConfig
from onoma_core.llm.requests import Answer, Backend, Ballot, Draw, Request, rough_tokens

# How often one run asks for a sample that keeps coming back cut off, refused or unreadable.
ATTEMPTS = 2
_EXPECTED_ANSWER_TOKENS = 100
_ANSWERS = TypeAdapter(list[Answer])


@dataclass
class Usage:
    """Tokens count whether or not they came from the cache; the `new_` ones were spent in this run."""

    samples: int = 0
    cache_hits: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    new_prompt_tokens: int = 0
    new_completion_tokens: int = 0

    def add(self, other: "Usage") -> None:
        for name, count in vars(other).items():
            setattr(self, name, getattr(self, name) + count)


@dataclass(frozen=True)
class Reply:
    answers: list[Answer]
    usage: Usage


@dataclass
class _Sample:
    """Every answer ever received for one sample of a request."""

    index: int
    key: str
    attempts: list[Answer]
    already_cached: int = 0

    @property
    def answer(self) -> Answer:
        """The latest, but a retry that never got through does not undo a paid answer."""
        return next((answer for answer in reversed(self.attempts) if answer.received), self.attempts[-1])


class Gateway:
    def __init__(
        self, config: BackendConfig, cache: Cache, *, offline: bool = False, limits: Limits | None = None
    ) -> None:
        self._budget = Budget(limits or Limits(), config)
        self.config, self.cache, self.offline = config, cache, offline
        self.usage = Usage()
        self._slots = asyncio.Semaphore(config.concurrency)
        self._same_request: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._given_up: set[str] = set()
        self._in_flight: set[asyncio.Task[list[Answer]]] = set()

    @cached_property
    def _backend(self) -> Backend:
        self.cache.keep_reserve()
        if self.config.in_process:
            from onoma_core.llm.local.backend import LocalBackend

            return LocalBackend(self.config.model, int8=self.config.int8)
        if isinstance(self.config, ChatModelConfig):
            from onoma_core.llm.chat_model import ChatModelBackend

            return ChatModelBackend(self.config)
        from onoma_core.llm.endpoint import Endpoint

        return Endpoint(self.config)

    async def land(self) -> None:
        """Waits until the answers in flight are stored, although those who asked may have gone."""
        await asyncio.gather(*self._in_flight, return_exceptions=True)

    async def aclose(self) -> None:
        await cancel(self._in_flight)
        if "_backend" in vars(self):
            await self._backend.close()

    def forget_failures(self) -> None:
        """Gives the requests that have failed a fresh chance, as a new run would."""
        self._given_up.clear()

    async def ask(self, request: Request | Ballot, usable: Callable[[Answer], bool] | None = None) -> Reply:
        """One answer per sample. Those that `usable` rejects are asked again, within bounds."""
        key = request_key(self.config, request)
        # A twin of a request in flight waits and then finds the answer, so it is paid for once.
        async with self._same_request.setdefault(key, asyncio.Lock()):
            count = request.samples if isinstance(request, Request) else 1
            samples = [self._recall(index, f"llm:{key}:{index}") for index in range(count)]
            if self.offline:
                self._require_cached(samples, request)
            elif key not in self._given_up and not await self._settle(request, samples, usable):
                # A twin later in this run must get the same answers, or the replay would differ.
                self._given_up.add(key)
        usage = _usage(samples)
        self.usage.add(usage)
        return Reply([sample.answer for sample in samples], usage)

    def _recall(self, index: int, key: str) -> _Sample:
        attempts = stored_answers(self.cache.get(key))
        return _Sample(index, key, attempts, len(attempts))

    def _require_cached(self, samples: list[_Sample], request: Request | Ballot) -> None:
        if not all(sample.attempts for sample in samples):
            raise self.cache.miss(
                f"answer from {self.config.model} (backend {self.config.name}) "
                f"to the prompt ending {request.messages[-1].content[-80:]!r}"
            )

    async def _settle(
        self, request: Request | Ballot, samples: list[_Sample], usable: Callable[[Answer], bool] | None
    ) -> bool:
        """Ask for what is missing, and say whether every sample is now good."""

        def good(sample: _Sample) -> bool:
            return _answered(sample) and (usable is None or usable(sample.attempts[-1]))

        bad = [sample for sample in samples if not good(sample)]
        # Bad samples beside a good majority are final, so that a rerun pays for nothing and changes nothing.
        # A request that lacks a good majority gets a fresh chance in each run.
        afresh = len(bad) >= len(samples) / 2
        for attempt in range(ATTEMPTS):
            due = [
                sample
                for sample in bad
                if (not attempt and not _answered(sample))
                or (_answered(sample) and (afresh or len(sample.attempts) < ATTEMPTS))
            ]
            await self._draw(request, due)
            bad = [sample for sample in bad if not good(sample)]
        return not bad

    async def _draw(self, request: Request | Ballot, samples: Sequence[_Sample]) -> None:
        while samples and self._backend.samples_at_once:
            samples = samples[await self._call(request, samples) :]
        if samples:
            await gather_or_cancel(self._call(request, [sample]) for sample in samples)

    async def _call(self, request: Request | Ballot, samples: Sequence[_Sample]) -> int:
        failed_before = [bool(sample.attempts) and not _answered(sample) for sample in samples]
        for sample in samples:
            sample.attempts = [answer for answer in sample.attempts if answer.received]
            sample.already_cached = min(sample.already_cached, len(sample.attempts))
        draws = [
            Draw(s.index, len(s.attempts), failed) for s, failed in zip(samples, failed_before, strict=True)
        ]
        expected = rough_tokens(request.messages), _EXPECTED_ANSWER_TOKENS * len(draws)
        async with self._slots, self._budget.spending(*expected) as answers:
            call = asyncio.create_task(self._complete_and_store(request, samples, draws))
            self._in_flight.add(call)
            call.add_done_callback(self._forget)
            answers += await asyncio.shield(call)
        return len(answers)

    def _forget(self, call: asyncio.Task[list[Answer]]) -> None:
        self._in_flight.discard(call)
        if not call.cancelled():
            call.exception()  # Whoever asked may have gone, and asyncio would then print the error.

    async def _complete_and_store(
        self, request: Request | Ballot, samples: Sequence[_Sample], draws: Sequence[Draw]
    ) -> list[Answer]:
        answers = await self._backend.complete(_for_another_try(request, samples), draws)
        served = samples[: len(answers)]
        for sample, answer in zip(served, answers, strict=True):
            sample.attempts.append(answer)
        # Failures are stored too, so that an offline replay fails where the run did. Nothing is awaited
        # between the reply and this write, so no cancellation can come between them.
        entries = {sample.key: list(map(fields_of, sample.attempts)) for sample in served}
        standing = self.cache.offer(entries, _is_no_worse)
        for sample in served:
            sample.attempts = stored_answers(standing[sample.key])
        return answers


def stored_answers(value: Any) -> list[Answer]:
    """The attempts in a cache entry; none if it is missing or damaged."""
    try:
        return _ANSWERS.validate_python(value or [])
    except ValidationError:
        return []


def _is_no_worse(held: Any, offered: Any) -> bool:
    if held is None:
        return False
    theirs, ours = ((sum(a.received for a in s), len(s)) for s in map(stored_answers, (held, offered)))
    return theirs[0] > 0 and theirs >= ours


def request_key(config: BackendConfig, request: Request | Ballot) -> str:
    return digest(config.identity, request)


def _for_another_try(request: Request | Ballot, samples: Sequence[_Sample]) -> Request | Ballot:
    """The very same request would be cut off, or go wrong, in the very same way."""
    earlier = [answer for sample in samples for answer in sample.attempts]
    if not earlier or isinstance(request, Ballot):
        return request
    room = 3 if any(answer.finish == "length" for answer in earlier) else 1
    return replace(request, max_tokens=request.max_tokens * room, temperature=request.temperature or 0.3)


def _answered(sample: _Sample) -> bool:
    return bool(sample.attempts) and sample.attempts[-1].received


def _usage(samples: list[_Sample]) -> Usage:
    answers = [answer for sample in samples for answer in sample.attempts]
    new = [answer for sample in samples for answer in sample.attempts[sample.already_cached :]]
    return Usage(
        samples=len(samples),
        cache_hits=sum(len(sample.attempts) == sample.already_cached for sample in samples),
        prompt_tokens=sum(answer.prompt_tokens for answer in answers),
        completion_tokens=sum(answer.completion_tokens for answer in answers),
        new_prompt_tokens=sum(answer.prompt_tokens for answer in new),
        new_completion_tokens=sum(answer.completion_tokens for answer in new),
    )
