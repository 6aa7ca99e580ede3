"""The keyword options that every verb shares."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from graphs.session import Session
from onoma_core.errors import InputError
from onoma_core.llm.budget import Limits
from onoma_core.llm.config import choose_backend
from onoma_core.progress import Progress, no_progress

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


class Options(TypedDict, total=False):
    """As on the command line. `settings` takes what `--set` does."""

    text_column: str | None
    backend: str | None
    model: str | None
    base_url: str | None
    chat_model: "BaseChatModel | str | None"
    concurrency: int | None
    cache: str | Path | None
    offline: bool
    out: str | Path | None
    overwrite: bool
    max_tokens: int | None
    max_cost: float | None
    pool: int | None
    seed: int | None
    nested: bool | None
    examples: str | Path | None
    ray: str | None
    langsmith: bool
    settings: Mapping[str, Any]
    progress: Progress


def open_session(options: Options) -> Session:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise InputError(f"There is no option {min(unknown)!r}. Use {', '.join(Options.__annotations__)}.")
    backend = choose_backend(
        options.get("backend"),
        model=options.get("model"),
        base_url=options.get("base_url"),
        chat_model=options.get("chat_model"),
        concurrency=options.get("concurrency"),
    )
    limits = Limits(options.get("max_tokens"), options.get("max_cost"))
    limits.check(backend)
    out, cache = options.get("out"), options.get("cache")
    return Session(
        backend,
        out=Path(out) if out else None,
        cache=Path(cache) if cache else None,
        offline=options.get("offline", False),
        overwrite=options.get("overwrite", False),
        limits=limits,
        ray=options.get("ray"),
        langsmith=options.get("langsmith", False),
        progress=options.get("progress", no_progress),
    )


def given_settings(options: Options) -> dict[str, Any]:
    names = "pool", "seed", "nested", "examples"
    named = {name: value for name in names if (value := options.get(name)) is not None}
    return dict(options.get("settings", {})) | named
