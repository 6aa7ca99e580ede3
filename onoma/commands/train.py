from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

app = Typer(help="Train discovery's two small models on labelled files.", no_args_is_help=True)

Files = Annotated[list[Path], Argument(help="JSONL with entities, or CoNLL.")]
Out = Annotated[Path, Option(metavar="MODEL", help="A new or empty folder for the model.")]
Base = Annotated[str | None, Option(help="The checkpoint to start from. [default: BERT base]")]
Epochs = Annotated[int, Option(min=1)]
Limit = Annotated[int | None, Option(min=1, help="Train on a sample of this many documents.")]
Seed = Annotated[int, Option(min=0)]


@app.command(no_args_is_help=True)
def detector(
    files: Files, out: Out, base: Base = None, epochs: Epochs = 4, limit: Limit = None, seed: Seed = 0
) -> None:
    """Train a mention detector, which marks spans and ignores their labels.

    Example: onoma train detector train.conll --out my-detector
    """
    from onoma_core.tagger.detectors import train_detector

    _train("detector", train_detector, files, out, base, limit, epochs=epochs, seed=seed)


@app.command(no_args_is_help=True)
def encoder(
    files: Files, out: Out, base: Base = None, epochs: Epochs = 4, limit: Limit = None, seed: Seed = 0
) -> None:
    """Refine the mention encoder, so that mentions of one type lie close together.

    Example: onoma train encoder train.conll --out my-encoder
    """
    from owner_bridge.refinement import refine_encoder

    _train("encoder", refine_encoder, files, out, base, limit, epochs=epochs, seed=seed)


def _train(
    role: str,
    train: Callable[..., Path],
    files: list[Path],
    out: Path,
    base: str | None,
    limit: int | None,
    **options: Any,
) -> None:
    from evals.datasets import sample
    from onoma.terminal import progress_bars
    from onoma_core.errors import InputError
    from onoma_core.formats.inputs import read_documents

    if out.is_dir() and any(out.iterdir()):
        raise InputError(f"{out} is not empty. Choose another --out.")
    # A document that is not ok may lack entities, and would teach that they are none.
    documents = [document for document in read_documents(files, gold=True) if document.status == "ok"]
    documents = sample(documents, limit or len(documents), options["seed"])
    with progress_bars() as progress:
        train(documents, out, progress=progress, **options, **({"base_model": base} if base else {}))
    print(f"Trained on {len(documents):,} documents. Use it with: onoma discover INPUT --set {role}={out}")
