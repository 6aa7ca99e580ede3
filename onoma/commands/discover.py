from typing import TYPE_CHECKING, Annotated

from typer import Option

from graphs.registry import DEFAULT_DISCOVERY_METHOD, DISCOVERY_METHODS
from onoma.commands.shared import GivenSpans, InputFiles, calls_a_model

if TYPE_CHECKING:
    from onoma.options import Options


@calls_a_model
def command(
    options: "Options",
    inputs: InputFiles,
    method: Annotated[str, Option(help=f"One of {', '.join(DISCOVERY_METHODS)}.")] = DEFAULT_DISCOVERY_METHOD,
    labels: Annotated[
        str | None, Option(metavar="KNOWN", help="Types to keep: names, or a labels.yaml.")
    ] = None,
    given_spans: GivenSpans = False,
    clusters: Annotated[int | None, Option(metavar="K", help="How many types. [default: by BIC]")] = None,
) -> bool:
    """Find, name and describe the entity types of your own text, and write them to labels.yaml.

    Example: onoma discover corpus/ --out types
    """
    from onoma.discovering import discover
    from onoma.score_tables import show_discovery
    from onoma.terminal import show_summary
    from onoma_core.runs.folder import DISCOVERED_LABELS

    found = discover(inputs, labels, method=method, given_spans=given_spans, clusters=clusters, **options)
    show_discovery(found)
    if (own := found.summary.folder / DISCOVERED_LABELS).exists():
        print(f"labels.yaml holds your edits and was kept. This run's own types are in {own.name}.")
    show_summary(found.summary)
    return found.summary.ok
