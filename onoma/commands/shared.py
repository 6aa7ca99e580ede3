"""The options of every command that calls a model."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, echo

from onoma_core.errors import InputError

InputFiles = Annotated[
    list[Path],
    Argument(
        help="Files, folders, globs, or - for standard input: text, JSON, CSV, xlsx, CoNLL, PDF and more."
    ),
]
GivenSpans = Annotated[
    bool, Option("--given-spans", help="Type the spans that the input marks, and ignore their labels.")
]
CacheFolder = Annotated[
    Path | None,
    Option("--cache", metavar="DIR", help="The cache's folder. [default: ONOMA_CACHE, or the user's cache]"),
]
TextColumn = Annotated[
    str | None,
    Option(help="The column or field that holds the text. [default: text, or the only one that fits]"),
]
RayAddress = Annotated[
    str | None, Option("--ray", metavar="ADDRESS", help="Share the work among a Ray cluster's nodes.")
]


def _backend_names() -> list[str]:
    from onoma_core.llm.config import backend_names

    return backend_names()


def _shared(
    *,
    text_column: TextColumn = None,
    out: Annotated[
        Path | None, Option(metavar="RUN", help="The run folder. [default: under onoma-runs/]")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a different run in that folder.")] = False,
    backend: Annotated[
        str | None,
        Option(
            help="local, openai, gpt-3.5, llama3, qwen, ollama, or an entry of onoma.toml. [default: local]",
            autocompletion=_backend_names,
        ),
    ] = None,
    model: Annotated[str | None, Option(help="The chat model, in place of the backend's own.")] = None,
    base_url: Annotated[str | None, Option(help="The address of an OpenAI-compatible server.")] = None,
    chat_model: Annotated[
        str | None,
        Option(metavar="FILE.py:NAME", help="A LangChain chat model that a file of yours defines."),
    ] = None,
    concurrency: Annotated[int | None, Option(help="How many requests may be in flight.")] = None,
    cache: CacheFolder = None,
    offline: Annotated[bool, Option("--offline", help="Replay from the cache, and load no model.")] = False,
    max_tokens: Annotated[int | None, Option(help="Stop before spending more tokens than this.")] = None,
    max_cost: Annotated[
        float | None, Option(help="Stop before spending more, at onoma.toml's prices.")
    ] = None,
    pool: Annotated[int | None, Option(help="How many unlabelled sentences to learn from.")] = None,
    seed: Annotated[int | None, Option(help="Seeds every sample. [default: 0]")] = None,
    nested: Annotated[bool | None, Option("--nested/--flat", help="Whether entities may nest.")] = None,
    examples: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A labelled file. Up to 10 of its sentences (--set shots=N) go into the prompts.",
        ),
    ] = None,
    langsmith: Annotated[
        bool, Option("--langsmith", help="Let the shell's LangSmith variables export traces, with your text.")
    ] = False,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting of the method.")
    ] = None,
) -> None:
    """Only its signature is used."""


def calls_a_model(command: Callable[..., bool]) -> Callable[..., None]:
    """Adds the shared options, which reach the command as its first argument, and a progress bar.

    The command returns whether every document is `ok`.
    """
    own = dict(list(inspect.signature(command).parameters.items())[1:])
    shared = dict(inspect.signature(_shared).parameters)
    if "inputs" not in own:
        del shared["text_column"]

    @wraps(command)
    def with_options(**given: Any) -> None:
        from onoma.terminal import progress_bars

        options = {name: given.pop(name) for name in shared}
        options["settings"] = dict(map(_name_and_value, options["settings"] or []))
        try:
            with progress_bars() as progress:
                ok = command(options | {"progress": progress}, **given)
        except KeyboardInterrupt:
            echo("Interrupted. Run the same command again to go on: finished answers are cached.", err=True)
            raise
        raise Exit(0 if ok else 1)

    signature = inspect.Signature([*own.values(), *shared.values()])
    vars(with_options)["__signature__"] = signature
    with_options.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
    return with_options


def _name_and_value(setting: str) -> tuple[str, str]:
    name, equals, value = setting.partition("=")
    if not equals:
        raise InputError(f"--set {setting} has no value. Write it as --set samples=3.")
    return name.strip().replace("-", "_"), value.strip()
