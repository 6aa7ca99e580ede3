from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from onoma.commands.tag import Device


def command(
    labelled: Annotated[
        list[Path],
        Argument(help="Run folders or labelled files. Several that label one text teach what they agree on."),
    ],
    out: Annotated[
        Path | None, Option(metavar="MODEL", help="The model's folder. [default: under onoma-runs/]")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model in that folder.")] = False,
    labels: Annotated[str | None, Option(help="Teach only these labels. [default: all]")] = None,
    min_score: Annotated[float, Option(help="Mask the entities that score less, as disputed.")] = 0,
    test: Annotated[
        Path | None, Option(metavar="RUN_OR_FILE", help="Labelled texts to score the finished model on.")
    ] = None,
    extend: Annotated[
        Path | None,
        Option(metavar="RUN_OR_FILE", help="An LLM's labels of further texts. Compares strategies A and B."),
    ] = None,
    corrected: Annotated[
        Path | None,
        Option(metavar="RUN_OR_FILE", help="MODEL/agreed after a person's review. Adds strategy C."),
    ] = None,
    whole_sentences: Annotated[
        bool, Option("--whole-sentences", help="In strategy B, leave out each sentence with a dispute.")
    ] = False,
    base: Annotated[
        str | None, Option(help="The encoder to start from. [default: FacebookAI/roberta-base, for English]")
    ] = None,
    epochs: Annotated[
        int | None, Option(help="The most epochs. [default: 3, more for few sentences]")
    ] = None,
    learning_rate: Annotated[float | None, Option(help="[default: 0.0001]")] = None,
    batch_size: Annotated[int | None, Option(help="[default: 8]")] = None,
    freeze: Annotated[
        float | None, Option(help="The share of the layers that is not trained. [default: 0.5]")
    ] = None,
    seed: Annotated[int | None, Option(help="Seeds the splits and the training. [default: 0]")] = None,
    device: Device = None,
) -> None:
    """Train a small model on the labels of a run, to tag a whole corpus with.

    Example: onoma distill my-run --out my-model
    """
    options = dict(locals())
    from onoma.distilling import distill
    from onoma.student_tables import show_distillation
    from onoma.terminal import progress_bars

    with progress_bars() as progress:
        distillation = distill(**options, progress=progress)
    show_distillation(distillation)
