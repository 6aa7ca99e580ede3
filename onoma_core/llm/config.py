"""Which model answers: presets, entries of onoma.toml, and the options that override them."""

import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from onoma_core.errors import InputError
from onoma_core.formats.text_files import read_text
from onoma_core.llm.tables import Style
from onoma_core.pretrained import model_identity

CONFIG_FILE = Path("onoma.toml")
DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_OPENAI = {"base_url": "https://api.openai.com/v1", "api_key_env": "OPENAI_API_KEY"}
_VLLM = {"base_url": "http://localhost:8000/v1"}
PRESETS: dict[str, dict[str, Any]] = {
    "local": {"model": DEFAULT_MODEL, "concurrency": 10},
    "openai": _OPENAI | {"token_limit_field": "max_completion_tokens", "reasoning_tokens": 4096},
    "gpt-3.5": _OPENAI | {"model": "gpt-3.5-turbo-0125", "json_schema": False},
    "llama3": _VLLM | {"model": "meta-llama/Meta-Llama-3-8B-Instruct"},
    "qwen": _VLLM | {"model": "Qwen/Qwen2.5-7B-Instruct"},
    # Ollama cuts a long prompt without saying so, so its default context is checked on our side.
    "ollama": {"base_url": "http://localhost:11434/v1", "n": False, "concurrency": 2, "context": 4096},
    # What a bare --base-url means. It never reads OPENAI_API_KEY, which is not this server's to see.
    "endpoint": {"api_key_env": "ONOMA_API_KEY"},
    # What a `chat_model` means.
    "langchain": {"n": False},
}


class BackendConfig(BaseModel):
    """Holds the name of the variable with the key, never the key. docs/backends.md explains each field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    model: str = Field(min_length=1)
    base_url: str | None = None
    api_key_env: str | None = None
    concurrency: int = Field(32, ge=1, le=1000)
    concurrency_is_default: bool = False
    timeout: float = Field(300, gt=0)
    retries: int = Field(6, ge=0)
    n: bool = True
    json_schema: bool = True
    temperature: bool = True
    token_limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    reasoning_tokens: int = Field(0, ge=0)
    context: int | None = Field(None, gt=0)
    extra_body: dict[str, Any] = {}
    int8: bool = True
    input_price: float | None = Field(None, ge=0)
    output_price: float | None = Field(None, ge=0)

    @field_validator("base_url")
    @classmethod
    def _plain_http_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give a full address, such as http://localhost:8000/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("keep keys out of the address, and name their variable in api_key_env")
        return url

    @property
    def in_process(self) -> bool:
        return self.base_url is None and self.name != "endpoint"

    @property
    def style(self) -> Style:
        return "lines" if self.in_process else "json"

    @cached_property
    def identity(self) -> dict[str, Any]:
        """What cache keys and run folders know of a backend. An address is not part of it."""
        shaping = {"int8", "json_schema", "temperature", "reasoning_tokens"}
        changed = self.model_dump(include=shaping, exclude_defaults=True)
        model = model_identity(self.model) if self.in_process else self.model
        return {"backend": self.name, "model": model, "extra_body": self.extra_body} | changed

    def preferring(self, concurrency: int | None) -> Self:
        """With the concurrency that suits a method in process, unless the user has chosen one."""
        applies = concurrency and self.in_process and self.concurrency_is_default
        return self.model_copy(update={"concurrency": concurrency}) if applies else self

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (prompt_tokens * self.input_price + completion_tokens * self.output_price) / 1e6


class ChatModelConfig(BackendConfig):
    """A user's own LangChain chat model. `fingerprint` stands for its class and parameters."""

    chat_model: Any = Field(repr=False)
    fingerprint: str

    @property
    def in_process(self) -> bool:
        return False

    @cached_property
    def identity(self) -> dict[str, Any]:
        return {"backend": self.name, "model": self.model, "fingerprint": self.fingerprint}


class _ConfigFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    backend: str = "local"
    backends: dict[str, dict[str, Any]] = {}


def choose_backend(
    name: str | None = None,
    *,
    model: str | None = None,
    base_url: str | None = None,
    chat_model: Any = None,
    concurrency: int | None = None,
) -> BackendConfig:
    """Options win over onoma.toml in the working folder, which wins over the preset of the same name."""
    file = _read_config_file()
    name = name or ("endpoint" if base_url else file.backend if chat_model is None else "langchain")
    if (name == "langchain") != (chat_model is not None) or (name == "langchain" and base_url):
        raise InputError("A LangChain model is given with --chat-model, and with no --backend or --base-url.")
    if name not in PRESETS and name not in file.backends:
        known = ", ".join(backend_names())
        raise InputError(f"Unknown backend {name!r}. Choose one of {known}, or add it to {CONFIG_FILE}.")
    options = {"model": model, "base_url": base_url, "concurrency": concurrency}
    fields = PRESETS.get(name, {}) | file.backends.get(name, {})
    fields |= {option: value for option, value in options.items() if value is not None}
    fields["concurrency_is_default"] = concurrency is None and "concurrency" not in file.backends.get(
        name, {}
    )
    if chat_model is not None:
        from onoma_core.llm.chat_model import config_fields

        fields = config_fields(chat_model) | fields
    if "model" not in fields:
        raise InputError(f"The backend {name!r} needs a model. Name one with --model.")
    if name == "local" and "base_url" in fields:
        raise InputError("The backend 'local' runs in this process. Leave out --backend to use --base-url.")
    try:
        return (ChatModelConfig if name == "langchain" else BackendConfig).model_validate(
            fields | {"name": name}
        )
    except ValidationError as error:
        raise InputError(f"Backend {name!r}: {_first_problem(error)}") from None


def backend_names() -> list[str]:
    return sorted({*PRESETS, *_read_config_file().backends})


def _read_config_file() -> _ConfigFile:
    if not CONFIG_FILE.is_file():
        return _ConfigFile()
    try:
        return _ConfigFile(**tomllib.loads(read_text(CONFIG_FILE)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{CONFIG_FILE} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise InputError(f"{CONFIG_FILE}: {_first_problem(error)}") from None


def _first_problem(error: ValidationError) -> str:
    """Names the setting but not its value, which may be a key put in the wrong place."""
    problem = error.errors()[0]
    setting = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"there is no setting {setting!r}. See docs/backends.md; a key's variable goes in api_key_env."
    return f"{setting}: {problem['msg'].removeprefix('Value error, ')}."
