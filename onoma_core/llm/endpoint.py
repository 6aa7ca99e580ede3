"""Any OpenAI-compatible server, with the only retry layer between Onoma and it."""

import asyncio
import random
import time
from collections.abc import Sequence
from typing import Any

import aiohttp

from onoma_core.errors import BackendError
from onoma_core.llm import endpoint_errors as errors
from onoma_core.llm.config import BackendConfig
from onoma_core.llm.json_client import JsonClient, StatusError
from onoma_core.llm.requests import Answer, Ballot, Draw, Finish, Request

FIRST_WAIT = 0.5
MAX_WAIT = 120
# A server that has never answered is most likely not running; one that hangs costs minutes a try.
_RETRIES_UNANSWERED = 2
# No connection was made, as opposed to one that was made and then dropped or hung.
_UNREACHABLE = aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError
# What reading a reply raises if it is not a chat completion.
_NO_COMPLETION = ValueError, LookupError, TypeError, AttributeError


class Endpoint:
    def __init__(self, config: BackendConfig) -> None:
        if not config.base_url:
            raise BackendError(f"The backend {config.name!r} needs an address. Give one with --base-url.")
        self._config = config
        self._client = JsonClient(config, config.base_url)
        allowed = {"n": config.n, "response_format": config.json_schema, "temperature": config.temperature}
        self._unsupported = {name for name, supported in allowed.items() if not supported}
        self._accepted: set[str] = set()
        self._reached = False
        self._paused_until = 0.0
        self._streak = errors.FailureStreak(config.base_url)

    @property
    def samples_at_once(self) -> bool:
        return "n" not in self._unsupported

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, request: Request | Ballot, draws: Sequence[Draw]) -> list[Answer]:
        if isinstance(request, Ballot):
            raise TypeError("Only the in-process backend gives probabilities.")
        if errors.exceeds_context(request, self._config):
            return [errors.PAST_CONTEXT] * len(draws)
        left_out: set[str] = set()
        retries = 0
        while True:
            if (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            body = self._body(request, draws, left_out | self._unsupported)
            try:
                answers = _answers(await self._client.post(body))
            except (StatusError, aiohttp.ClientError, *_NO_COMPLETION) as error:
                self._stop_if_fatal(error, key_has_worked=bool(self._accepted) or draws[0].failed_before)
                if errors.is_too_long(error):
                    return [Answer(self._describe(error), "too_long")] * len(draws)
                sent = [name for name in errors.OPTIONAL_PARAMETERS if name in body]
                if parameter := errors.refused_parameter(error, sent):
                    left_out.add(parameter)
                elif await self._wait_to_retry(error, retries):
                    retries += 1
                else:
                    return [self._give_up(request, error, news=not draws[0].failed_before)] * len(draws)
                continue
            self._reached = True
            self._streak.end()
            # A parameter that has worked before was refused for this one request only.
            self._unsupported |= left_out - self._accepted
            self._accepted |= body.keys()
            if len(answers) < body.get("n", 1):
                self._unsupported.add("n")
            return answers[: len(draws)]

    def _body(self, request: Request, draws: Sequence[Draw], left_out: set[str]) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._config.model,
            "messages": [message._asdict() for message in request.messages],
            self._config.token_limit_field: request.max_tokens + self._config.reasoning_tokens,
            "temperature": request.temperature,
            "seed": draws[0].seed(request),
        }
        if len(draws) > 1:
            body["n"] = len(draws)
        if request.table:
            schema = {"name": request.table.name, "strict": True, "schema": request.table.json_schema()}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {name: value for name, value in body.items() if name not in left_out} | self._config.extra_body

    def _stop_if_fatal(self, error: Exception, *, key_has_worked: bool) -> None:
        self._reached |= not isinstance(error, _UNREACHABLE)
        if advice := errors.fatal_advice(error, self._config, key_has_worked=key_has_worked):
            raise BackendError(
                f"{self._config.base_url} answered {self._describe(error)}. {advice}"
            ) from None

    async def _wait_to_retry(self, error: Exception, retries: int) -> bool:
        allowed = self._config.retries
        if not self._reached or isinstance(error, TimeoutError):
            allowed = min(allowed, _RETRIES_UNANSWERED)
        if retries >= allowed or not errors.is_temporary(error):
            return False
        # A rate limit is the account's, so every request waits for it.
        asked = min(errors.retry_after(error), MAX_WAIT)
        self._paused_until = max(self._paused_until, time.monotonic() + asked)
        await asyncio.sleep(min(FIRST_WAIT * 2**retries, MAX_WAIT) * random.uniform(0.75, 1.25))
        return True

    def _give_up(self, request: Request, error: Exception, *, news: bool) -> Answer:
        if not self._reached:
            raise BackendError(
                f"Cannot reach {self._config.base_url}, as {self._describe(error)}. "
                "Start the server, or correct --base-url; docs/backends.md has the commands."
            ) from None
        return self._streak.add(request, self._describe(error), news=news)

    def _describe(self, error: Exception) -> str:
        if isinstance(error, StatusError):
            message = f"HTTP {error.status_code}: {error}"
        elif isinstance(error, TimeoutError):
            message = "the request timed out"
        elif isinstance(error, aiohttp.ClientError):
            message = f"the connection failed: {error}"
        else:
            message = f"a reply that is not a chat completion: {error}"
        return errors.one_safe_line(message, [self._client.key])


def _answers(completion: Any) -> list[Answer]:
    if not isinstance(completion, dict) or not completion.get("choices"):
        raise ValueError(completion)
    usage = completion.get("usage") or {}
    tokens = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
    answers: list[Answer] = []
    for choice in completion["choices"]:
        reason, refusal = choice.get("finish_reason"), choice["message"].get("refusal")
        finish: Finish = "length" if reason == "length" else "stop"
        if refusal or reason == "content_filter":
            finish = "refusal"
        content = refusal or choice["message"].get("content") or ""
        # Some servers send a list of parts, with the model's reasoning among them.
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        answers.append(Answer(text, finish, *((0, 0) if answers else tokens)))
    return answers
