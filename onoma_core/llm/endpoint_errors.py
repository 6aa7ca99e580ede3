"""What an endpoint's error means: wait, shorten the prompt, drop a parameter, or stop the run."""

import openai
import regex

from onoma_core.llm.config import BackendConfig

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


def _details(error: Exception) -> str:
    return f"{error} {getattr(error, 'body', '')}"


def status_of(error: Exception) -> int | None:
    return error.status_code if isinstance(error, openai.APIStatusError) else None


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
    header = error.response.headers.get("retry-after", "") if isinstance(error, openai.APIStatusError) else ""
    return float(header) if regex.fullmatch(r"\d+(\.\d+)?", header) else 0.0


def fatal_advice(error: Exception, config: BackendConfig, *, key_has_worked: bool) -> str | None:
    """What the user must do, if no request to this backend can succeed until then."""
    status = status_of(error)
    if status == 402 or (status and _BILLING.search(_details(error))):
        return "The account's quota is used up. Add credit and run again: finished answers are cached."
    if status == 404 or (status in (400, 403, 410) and _NO_SUCH_MODEL.search(_details(error))):
        return (
            f"The model {config.model!r} is retired or unknown there, or the address is wrong (most end "
            "in /v1). Choose another with --model NAME; for OpenAI, --backend openai --model NAME."
        )
    # Filters in front of a server answer 403 to single texts.
    if status == 401 or (status == 403 and not key_has_worked and not _FILTERED.search(_details(error))):
        where = config.api_key_env or "the variable that api_key_env names in onoma.toml"
        return f"The key was refused. Put a valid one in {where}."
    return None
