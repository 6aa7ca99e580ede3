from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from graphs.registry import DEFAULT_METHOD, DISCOVERY_METHODS, METHODS
from onoma.commands.shared import GivenSpans, calls_a_model

if TYPE_CHECKING:
    from onoma.options import Options

_METHOD_HELP = (
    f"Any of {', '.join(METHODS | DISCOVERY_METHODS)}, with commas between. "
    f"One may carry settings: cmas+syntax=pos. [default: {DEFAULT_METHOD}]"
)


@calls_a_model
def command(
    options: "Options",
    dataset: Annotated[
        str | None,
        Option(help="Benchmarks such as genia or crossner-ai, or labelled files, with commas between."),
    ] = None,
    method: Annotated[str | None, Option(help=_METHOD_HELP)] = None,
    limit: Annotated[int | None, Option(help="How many sentences to score. [default: 20]")] = None,
    protocol: Annotated[
        Literal["sample", "paper"] | None,
        Option(help="paper: 3 samples of 300 sentences, and a pool of 500."),
    ] = None,
    split: Annotated[
        Literal["test", "dev"] | None, Option(help="Choose settings on dev. [default: test]")
    ] = None,
    seeds: Annotated[
        str | None, Option(metavar="0,1,2", help="Repeat on these samples, with one pool.")
    ] = None,
    sweep: Annotated[
        list[str] | None, Option(metavar="NAME=A,B", help="Run with each of these values of one setting.")
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A TOML file that holds these options.")
    ] = None,
    labels: Annotated[str | None, Option(help="A labels.yaml that describes the data set's labels.")] = None,
    data: Annotated[Path | None, Option(metavar="DIR", help="Your own copy of a licensed data set.")] = None,
    given_spans: GivenSpans = False,
) -> bool:
    """Compare methods on samples of benchmarks, or of your own labelled files.

    --backend may name several too. Example: onoma eval --dataset genia --method vanilla,cmas --limit 60
    """
    from onoma.evaluating import evaluate
    from onoma.score_tables import show_comparison

    comparison = evaluate(
        dataset,
        method,
        limit=limit,
        protocol=protocol,
        split=split,
        data=data,
        given_spans=given_spans,
        labels=labels,
        seeds=seeds,
        sweep=dict(written.partition("=")[::2] for written in sweep) if sweep else None,
        config=config,
        **options,
    )
    show_comparison(comparison)
    return all(evaluation.summary.ok for evaluation in comparison)
