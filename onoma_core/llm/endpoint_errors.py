"""What an endpoint's error means: wait, shorten the prompt, drop a parameter, or stop the run."""

from collections.abc import Iterable

import regex

from onoma_core.errors import BackendError
from onoma_core.llm.config import BackendConfig
from onoma_core.llm.requests import Answer, Request, rough_tokens

PAST_CONTEXT = Answer("the prompt is too long for the backend's `context`", "too_long")
# This many different requests failing in a row is the server's fault, and no sentence's.
_MAX_FAILURES_IN_A_ROW = 25
# Technical and foreign text takes more tokens than plain English.
_TOKEN_MARGIN = 1.4

_BILLING = regex.compile(r"insufficient_quota|credit_balance|(spend|usage)_limit_exceeded|billing_hard_limit")
_TOO_LONG = regex.compile(r"context[_ ](length|size|window)|maximum model length|prompt is too long", regex.I)
_FILTERED = regex.compile(r"moderat|flagged|content|blocked", regex.I)
_NO_SUCH_MODEL = regex.compile(r"model_not_found|model\b.{0,80}(does not exist|not found|deprecated|retired)")
# Parameters that a request can do without, and how servers speak of them.
OPTIONAL_PARAMETERS = {
    "n": regex.compile(r"""['"`]n['"`]|\bn(_cmpl)?\s*(>|=|must|cannot|is|parameter)|parameter:? n\b"""),
    "response_format": regex.compile(r"response_format|json_schema|structured output", regex.I),
    "temperature": regex.compile(r"\btemperature\b"),
    "seed": regex.compile(r"\bseed\b"),
}


class FailureStreak:
    """Stops a run in which nothing gets through any more."""

    def __init__(self, target: str) -> None:
        self._target = target
        self._failing: set[Request] = set()

    def end(self) -> None:
        self._failing.clear()

    def add(self, request: Request, cause: str, *, news: bool) -> Answer:
        # A resumed run meets all its old failures in a row, and must get past them.
        if news:
            self._failing.add(request)
        if len(self._failing) >= _MAX_FAILURES_IN_A_ROW:
            raise BackendError(
                f"{len(self._failing)} requests in a row to {self._target} failed, the last with "
                f"{cause}. Run again once the server is well: finished answers are cached."
            ) from None
        return Answer(cause, "error")


def one_safe_line(message: str, keys: Iterable[str]) -> str:
    """Servers echo keys in their messages, and these go into files."""
    for key in filter(None, keys):
        message = message.replace(key, "[key]")
    return " ".join(message.split())[:300].rstrip(".")


def exceeds_context(request: Request, config: BackendConfig) -> bool:
    if config.context is None:
        return False
    return _TOKEN_MARGIN * rough_tokens(request.messages) + request.max_tokens > config.context


def _details(error: Exception) -> str:
    return f"{error} {getattr(error, 'body', '')}"


def status_of(error: Exception) -> int | None:
    return getattr(error, "status_code", None)


def is_too_long(error: Exception) -> bool:
    return status_of(error) == 413 or bool(_TOO_LONG.search(_details(error)))


def is_temporary(error: Exception) -> bool:
    status = status_of(error)
    return status is None or status in (408, 409, 429) or status >= 500


def refused_parameter(error: Exception, sent: list[str]) -> str | None:
    """The optional parameter that the server named or, after a bare refusal, the likeliest one."""
    if status_of(error) not in (400, 422, 500, 501):
        return None
    named = [name for name in sent if OPTIONAL_PARAMETERS[name].search(_details(error))]
    suspects = [] if is_temporary(error) else [name for name in sent if name in ("n", "response_format")]
    return next(iter(named + suspects), None)


def retry_after(error: Exception) -> float:
    header = (getattr(error, "headers", None) or {}).get("retry-after", "")
    return float(header) if regex.fullmatch(r"\d+(\.\d+)?", header) else 0.0


def fatal_advice(error: Exception, config: BackendConfig, *, key_has_worked: bool) -> str | None:
    """What the user must do, if no request to this backend can succeed until then."""
    status = status_of(error)
    if status == 402 or (status and _BILLING.search(_details(error))):
        return "The account's quota is used up. Add credit and run again: finished answers are cached."
    if status == 404 or (status in (400, 403, 410) and _NO_SUCH_MODEL.search(_details(error))):
        if not config.base_url:
            return f"The model {config.model!r} is retired or unknown there. Choose another."
        return (
            f"The model {config.model!r} is retired or unknown there, or the address is wrong (most end "
            "in /v1). Choose another with --model NAME; for OpenAI, --backend openai --model NAME."
        )
    # Filters in front of a server answer 403 to single texts.
    if status == 401 or (status == 403 and not key_has_worked and not _FILTERED.search(_details(error))):
        where = config.api_key_env or "the variable that api_key_env names in onoma.toml"
        return f"The key was refused. Put a valid one in {where if config.base_url else 'the chat model'}."
    return None
