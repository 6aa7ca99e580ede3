from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from onoma_core.errors import InputError


def command(
    run: Annotated[Path, Argument(help="A run folder.")],
    id: Annotated[str, Argument(help="A document's id, or pool:1 for the pool's first sentence.")],
    sentence: Annotated[int | None, Option(help="Only this sentence of the document, from 1.")] = None,
    full: Annotated[
        bool, Option("--full", help="Also print the turns that every prompt starts with.")
    ] = False,
) -> None:
    """Show what each agent was asked about a document, and what it answered.

    Example: onoma trace my-run notes.txt --sentence 2
    """
    from onoma.trace_printing import show_trace
    from onoma_core.runs.folder import read_traces

    shown = 0
    some_ids: dict[str, None] = {}
    for trace in read_traces(run):
        if trace["id"] == id and sentence in (None, trace.get("sentence", 1)):
            show_trace(trace, full=full)
            shown += 1
        elif trace["stage"] != "fit" and len(some_ids) < 5:
            some_ids[trace["id"]] = None
    if not shown:
        wanted = f"{id!r}" if sentence is None else f"sentence {sentence} of {id!r}"
        hint = f"Its ids begin {', '.join(some_ids)}." if some_ids else "It holds no other traces."
        raise InputError(f"{run} has no trace of {wanted}. {hint}")
