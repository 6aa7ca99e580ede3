from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from onoma_core.formats.exports.registry import FORMATS


def command(
    run: Annotated[Path, Argument(help="A run folder, or a labelled file to convert.")],
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help=f"One of {', '.join(FORMATS)}. [default: by the suffix of --out]",
            autocompletion=lambda: list(FORMATS),
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The file to write. [default: named after the run]")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace that file if it exists.")] = False,
    language: Annotated[str, Option(help="For spacy: whose tokenizer to use, such as en or de.")] = "xx",
    pretokenized: Annotated[
        bool,
        Option(
            "--pretokenized", help="For conll and huggingface: a document is one sentence, split at spaces."
        ),
    ] = False,
) -> None:
    """Write a run's entities, with your review applied, in another tool's format.

    Example: onoma export run --to spacy --out train.spacy
    """
    from onoma.exporting import export
    from onoma.terminal import printable

    done = export(run, to, out, overwrite=overwrite, language=language, pretokenized=pretokenized)
    counts = ", ".join(f"{count:,} {status}" for status, count in done.counts.items()) or "none"
    left_out = (f"Left out {count:,} {cause}." for cause, count in done.left_out.items())
    lines = [f"Documents: {counts}.", *left_out, *done.notes, f"Wrote {' and '.join(map(str, done.files))}"]
    print(printable("\n".join(lines)))
    raise Exit(0 if done.ok else 1)
