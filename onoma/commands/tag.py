from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from onoma.commands.shared import InputFiles, RayAddress, TextColumn

Device = Annotated[str | None, Option(help="cpu, cuda, cuda:N or mps. [default: a GPU if there is one]")]

_SHOWN_DOCUMENTS = 10


def command(
    model: Annotated[
        str,
        Argument(
            help="A folder that distill wrote, any BIO token classifier, or a labels.yaml with word lists."
        ),
    ],
    inputs: InputFiles,
    out: Annotated[
        Path | None, Option(metavar="RUN", help="The run folder. [default: under onoma-runs/]")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a different run in that folder.")] = False,
    text_column: TextColumn = None,
    triggers: Annotated[
        Path | None,
        Option(metavar="FILE", help="A word list. Keep only the texts that hold one of its words."),
    ] = None,
    min_score: Annotated[
        float | None, Option(help="Keep the entities that score at least this. [default: the model's own]")
    ] = None,
    detector: Annotated[
        str | None,
        Option(help="What finds the names beside a label's titles. [default: dslim/bert-base-NER]"),
    ] = None,
    int8: Annotated[bool, Option("--int8/--no-int8", help="Whether a CPU runs the 8-bit export.")] = True,
    device: Device = None,
    ray: RayAddress = None,
) -> None:
    """Tag a whole corpus with a small model or with word lists, and no LLM.

    Example: onoma tag my-model corpus.jsonl --out tagged
    """
    from itertools import islice

    from onoma import terminal
    from onoma.tagging import Tagger
    from onoma_core.runs.reviews import reviewed_documents

    tagger = Tagger(model, min_score=min_score, device=device, int8=int8, detector=detector)
    try:
        with terminal.progress_bars() as progress:
            summary = tagger.run(
                inputs,
                out=out,
                overwrite=overwrite,
                triggers=triggers,
                text_column=text_column,
                ray=ray,
                progress=progress,
            )
    except KeyboardInterrupt:
        if not overwrite:
            echo("Interrupted. Run the same command again to go on from here.", err=True)
        raise
    total = summary.counts["ok"]
    terminal.show_documents(list(islice(reviewed_documents(summary.folder), _SHOWN_DOCUMENTS)), total)
    which = " that hold a trigger word" if triggers else ""
    print(f"Documents{which}: {total:,}, in {summary.seconds:,.1f} s.")
    print(f"Results are in {terminal.printable(str(summary.folder))}")
