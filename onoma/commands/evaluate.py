from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from graphs.registry import DEFAULT_METHOD, DISCOVERY_METHODS, METHODS
from onoma.commands.shared import GivenSpans, calls_a_model

if TYPE_CHECKING:
    from onoma.options import Options


@calls_a_model
def command(
    options: "Options",
    dataset: Annotated[str, Option(help="A benchmark, such as genia, wikigold or crossner-ai.")],
    method: Annotated[
        str, Option(help=f"Any of {', '.join(METHODS | DISCOVERY_METHODS)}, with commas between.")
    ] = DEFAULT_METHOD,
    limit: Annotated[int | None, Option(help="How many sentences to score. [default: 20]")] = None,
    protocol: Annotated[
        Literal["sample", "paper"], Option(help="paper: 3 samples of 300 sentences, and a pool of 500.")
    ] = "sample",
    split: Annotated[Literal["test", "dev"], Option(help="Choose settings on dev.")] = "test",
    data: Annotated[Path | None, Option(metavar="DIR", help="Your own copy of a licensed data set.")] = None,
    given_spans: GivenSpans = False,
) -> bool:
    """Score methods on a sample of a benchmark.

    Example: onoma eval --dataset genia --method vanilla,cmas --limit 60
    """
    from onoma.evaluating import evaluate
    from onoma.score_tables import show_evaluations

    evaluations = evaluate(
        dataset,
        method,
        limit=limit,
        protocol=protocol,
        split=split,
        data=data,
        given_spans=given_spans,
        **options,
    )
    show_evaluations(evaluations)
    return all(evaluation.summary.ok for evaluation in evaluations)
