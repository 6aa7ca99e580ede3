from typing import TYPE_CHECKING, Annotated

from typer import Option

from graphs.registry import DEFAULT_METHOD, METHODS
from onoma.commands.shared import InputFiles, RayAddress, calls_a_model
from onoma_core.documents import Document

if TYPE_CHECKING:
    from onoma.options import Options

_SHOWN_DOCUMENTS = 10
# More than fit into the part of a document that is printed.
_SHOWN_ENTITIES = 2000


@calls_a_model
def command(
    options: "Options",
    inputs: InputFiles,
    labels: Annotated[str, Option(help="Names with commas between them, or a labels.yaml.")],
    method: Annotated[
        str, Option(help=f"One of {', '.join(METHODS)}.", autocompletion=lambda: list(METHODS))
    ] = DEFAULT_METHOD,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Estimate requests, tokens, time and cost, and stop.")
    ] = False,
    ray: RayAddress = None,
) -> bool:
    """Find the entities of given types in your own text.

    Example: onoma extract notes.txt --labels person,organization,location
    """
    from onoma import terminal
    from onoma.extracting import estimate, stream_extraction
    from onoma_core.concurrency import run_blocking

    options["ray"] = ray
    if dry_run:
        terminal.show_estimate(estimate(inputs, labels, method=method, **options))
        return True

    first: list[Document] = []
    troubled: list[Document] = []

    def keep(document: Document) -> None:
        if len(first) < _SHOWN_DOCUMENTS:
            first.append(document)
        elif document.status != "ok" and len(troubled) < _SHOWN_DOCUMENTS:
            troubled.append(document)

    summary = run_blocking(stream_extraction(inputs, labels, method, options, keep, _SHOWN_ENTITIES))
    terminal.show_documents(first + troubled, sum(summary.counts.values()))
    terminal.show_summary(summary)
    return summary.ok
