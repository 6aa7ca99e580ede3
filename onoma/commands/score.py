from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    files: Annotated[
        list[Path],
        Argument(
            metavar="PREDICTED... GOLD", help="Files or run folders. Runs of `onoma eval` need no gold."
        ),
    ],
    out: Annotated[Path | None, Option(metavar="DIR", help="Write the tables and plots here.")] = None,
    common: Annotated[
        bool, Option("--common", help="Score only the documents that every file holds.")
    ] = False,
    types: Annotated[bool, Option("--types", help="Score the predicted labels as clusters, by AMI.")] = False,
) -> None:
    """Score predictions against gold, with intervals, error types and paired tests.

    Example: onoma score run other-tool.conll gold.jsonl --out report
    """
    from onoma.score_tables import show_scores
    from onoma.scoring import run_record, score

    has_gold = len(files) > 1 and "dataset" not in run_record(files[-1])
    predicted, gold = (files[:-1], files[-1]) if has_gold else (files, None)
    show_scores(
        score({str(path): path for path in predicted}, gold, common=common, types=types, out=out), out
    )
