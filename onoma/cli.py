"""The `onoma` command. Each command imports what it needs when it runs, so that help is instant."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from onoma.commands import (
    cache,
    discover,
    distill,
    evaluate,
    export,
    extract,
    graph,
    score,
    tag,
    trace,
    train,
    view,
)
from onoma_core.errors import LimitReachedError, OnomaError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command("discover", no_args_is_help=True)(discover.command)
app.command("extract", no_args_is_help=True)(extract.command)
app.command("view", no_args_is_help=True)(view.command)
app.command("distill", no_args_is_help=True)(distill.command)
app.command("tag", no_args_is_help=True)(tag.command)
app.command("export", no_args_is_help=True)(export.command)
app.command("score", no_args_is_help=True)(score.command)
app.command("graph", no_args_is_help=True)(graph.command)
app.command("eval", no_args_is_help=True)(evaluate.command)
app.command("trace", no_args_is_help=True)(trace.command)
app.add_typer(cache.app, name="cache")
app.add_typer(train.app, name="train")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"onoma {version('onoma')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """From raw text to named entities, with no labelled data."""


def main(arguments: Sequence[str] | None = None) -> None:
    # On Linux, huge pages make torch load and read a model's weights faster.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    # Imports and requests make many objects and few cycles. Searching them less often, and not at all at
    # the exit, saves a fifth of the time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="onoma")
    except LimitReachedError as stop:
        print(stop, file=sys.stderr)
        sys.exit(1)
    except (OnomaError, OSError) as error:
        from onoma.terminal import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
