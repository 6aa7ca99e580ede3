"""A user's own LangChain chat model as the backend. It keeps its own parameters and retries."""

import asyncio
import json
import runpy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from pydantic import SecretStr

from onoma_core.errors import BackendError, InputError
from onoma_core.llm import endpoint_errors as errors
from onoma_core.llm.cache import digest
from onoma_core.llm.config import ChatModelConfig
from onoma_core.llm.requests import Answer, Ballot, Draw, Finish, Request

# Providers name the field, and its values, in their own ways.
_REASON_FIELDS = ("finish_reason", "stop_reason", "done_reason", "stopReason")
_FINISHES: dict[str, Finish] = {"length": "length", "max_tokens": "length"}
_FINISHES |= dict.fromkeys(("content_filter", "content_filtered", "refusal", "safety"), "refusal")


def config_fields(given: object) -> dict[str, Any]:
    """The model, with its name if it tells it. Its parameters may hold a key, so only their hash is kept."""
    chat = _defined_in(given) if isinstance(given, str) else given
    if not isinstance(chat, BaseChatModel):
        raise InputError(
            f"chat_model is a {type(chat).__name__}. Give a LangChain BaseChatModel, with nothing bound."
        )
    standard = chat._get_ls_params()
    parameters = json.dumps(
        [type(chat).__name__, standard, chat._identifying_params],
        default=lambda value: type(value).__name__,  # An object's repr changes from run to run.
        sort_keys=True,
    )
    named = {"model": name} if (name := standard.get("ls_model_name")) else {}
    return {"chat_model": chat, "fingerprint": digest(parameters)[:16]} | named


def _defined_in(reference: str) -> object:
    file, _, name = reference.rpartition(":")
    if not Path(file).is_file():
        raise InputError(f"--chat-model {reference} names no file. Write it as my_model.py:chat.")
    defined = runpy.run_path(file)
    if name not in defined:
        raise InputError(f"{file} does not define {name!r}. Name the variable that holds the chat model.")
    return defined[name]


class ChatModelBackend:
    samples_at_once = False

    def __init__(self, config: ChatModelConfig) -> None:
        self._config = config
        self._keys = [
            value.get_secret_value() for _, value in config.chat_model if isinstance(value, SecretStr)
        ]
        self._streak = errors.FailureStreak(config.model)
        self._has_worked = False

    async def close(self) -> None:
        """The model is its owner's to close."""

    async def complete(self, request: Request | Ballot, draws: Sequence[Draw]) -> list[Answer]:
        if isinstance(request, Ballot):
            raise TypeError("Only the in-process backend gives probabilities.")
        if errors.exceeds_context(request, self._config):
            return [errors.PAST_CONTEXT]
        try:
            async with asyncio.timeout(self._config.timeout):
                message = await self._config.chat_model.ainvoke([tuple(turn) for turn in request.messages])
        except Exception as error:  # Each provider has exceptions of its own.
            return [self._failure(request, error, news=not draws[0].failed_before)]
        self._has_worked = True
        self._streak.end()
        return [_answer(message)]

    def _failure(self, request: Request, error: Exception, *, news: bool) -> Answer:
        cause = errors.one_safe_line(f"{type(error).__name__}: {error}", self._keys)
        if advice := errors.fatal_advice(error, self._config, key_has_worked=self._has_worked or not news):
            raise BackendError(f"{self._config.model} answered {cause}. {advice}") from None
        if errors.is_too_long(error):
            return Answer(cause, "too_long")
        return self._streak.add(request, cause, news=news)


def _answer(message: AIMessage) -> Answer:
    reasons = (str(message.response_metadata.get(field)).lower() for field in _REASON_FIELDS)
    finish: Finish = next((_FINISHES[reason] for reason in reasons if reason in _FINISHES), "stop")
    refusal = message.additional_kwargs.get("refusal")
    usage = message.usage_metadata
    tokens = (usage["input_tokens"], usage["output_tokens"]) if usage else (0, 0)
    return Answer(refusal or str(message.text), "refusal" if refusal else finish, *tokens)
