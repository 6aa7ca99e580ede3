"""`export`, `to_pandas` and `highlight`: results in the forms that other tools take."""

import pkgutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from onoma.sources import as_source
from onoma_core.corpus import Source
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.extras import require
from onoma_core.formats.exports.job import Job
from onoma_core.formats.exports.registry import FORMATS
from onoma_core.formats.exports.rows import ENTITY_COLUMNS, document_row, entity_rows
from onoma_core.formats.highlighting import SHOWN_DOCUMENTS, highlighted_html
from onoma_core.formats.records import OWN_FIELDS
from onoma_core.runs.folder import is_run, read_record
from onoma_core.runs.reviews import Review, reviewed_documents

Results = str | Path | Document | Iterable[Document]


@dataclass(frozen=True)
class Exported:
    """`counts` are the documents read, by status. `left_out` counts what the format cannot hold, by cause."""

    files: list[Path]
    counts: dict[str, int]
    left_out: dict[str, int]
    notes: list[str]

    @property
    def ok(self) -> bool:
        """Whether every document is `ok`."""
        return self.counts.keys() <= {"ok"}


def export(
    results: Results,
    to: str | None = None,
    out: str | Path | None = None,
    *,
    overwrite: bool = False,
    language: str = "xx",
    pretokenized: bool = False,
) -> Exported:
    """Write a run with its review applied, a labelled file, or documents, like `onoma export`."""
    writers = FORMATS[_format_name(to, out)]
    suffix, *side_suffixes = writers
    main = Path(out or f"{_name(results)}{suffix}")
    files = [main, *(main.with_name(main.stem + side) for side in side_suffixes)]
    if len(set(files)) < len(files):
        raise InputError(f"This format also writes a second file named {main}. End --out in {suffix}.")
    source = _source(results)
    for file in files:
        _check_target(file, results, overwrite=overwrite)
    counts: Counter[str] = Counter()
    run = Path(results) if isinstance(results, str | Path) and Path(results).is_dir() else None
    review, applied = Review(run) if run else None, set[str]()

    def counted() -> Iterable[Document]:
        counts.clear()
        for document in source():
            counts[document.status] += 1
            applied.update(decision.id for decision in (review.history(document) if review else ()))
            yield document

    labels = [label["name"] for label in read_record(run).get("labels", [])] if run else []
    job = Job(counted, labels, language, pretokenized)
    main.parent.mkdir(parents=True, exist_ok=True)
    # A file takes its name only when it is whole.
    with TemporaryDirectory(prefix=".onoma-", dir=main.parent) as drafts:
        for file, writer in zip(files, writers.values(), strict=True):
            pkgutil.resolve_name(f"onoma_core.formats.exports.{writer}")(job, Path(drafts, file.name))
        for file in files:
            Path(drafts, file.name).replace(file)
    if review and (set_aside := len(review.decisions) - len(applied)):
        job.left_out["decisions of the review, made on text that the run no longer has"] = set_aside
    return Exported(files, dict(counts), dict(+job.left_out), job.notes)


def to_pandas(results: Results, per: Literal["entity", "document"] = "entity") -> Any:
    """A DataFrame with a row for each entity or each document. A document with no entity keeps a row."""
    if per not in ("entity", "document"):
        raise InputError(f"per is {per!r}. Use 'entity' or 'document'.")
    pandas, documents = require("pandas", "tables"), _source(results)()
    if per == "document":
        return pandas.DataFrame(list(map(document_row, documents)) or dict.fromkeys(OWN_FIELDS, ()))
    rows = [row for document in documents for row in entity_rows(document)]
    frame = pandas.DataFrame(rows or dict.fromkeys(ENTITY_COLUMNS, ()))
    return frame.astype({"start": "Int64", "end": "Int64", "score": "float64"})


class Html(str):
    """A notebook shows it as HTML."""

    def _repr_html_(self) -> str:
        return str(self)


def highlight(results: Results, limit: int = SHOWN_DOCUMENTS) -> Html:
    """The first documents, with their entities marked in colour."""
    return Html(highlighted_html(_source(results)(), limit))


def _source(results: Results) -> Source:
    if isinstance(results, str | Path):
        path = Path(results)
        return (lambda: reviewed_documents(path)) if path.is_dir() else as_source(path, gold=True)
    documents = [results] if isinstance(results, Document) else list(results)
    for document in documents:
        if not isinstance(document, Document):
            raise InputError(f"{document!r:.60} is not a Document. Give a run's folder, or its results.")
    return lambda: documents


def _name(results: Results) -> str:
    path = Path(results).resolve() if isinstance(results, str | Path) else Path("entities")
    return path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem


def _format_name(to: str | None, out: str | Path | None) -> str:
    by_suffix = (
        name for name, writers in FORMATS.items() if out and Path(out).suffix.lower() == next(iter(writers))
    )
    name = to.lower() if to else next(by_suffix, "")
    if name not in FORMATS:
        problem = f"There is no format {to!r}." if to else "Name the format with --to."
        raise InputError(f"{problem} Use one of {', '.join(FORMATS)}.")
    return name


def _check_target(file: Path, results: Results, *, overwrite: bool) -> None:
    if not file.exists():
        return
    if file.is_dir():
        raise InputError(f"{file} is a folder. Give --out the name of a file.")
    is_input = isinstance(results, str | Path) and file.resolve() == Path(results).resolve()
    if is_input or (file.suffix in (".json", ".jsonl") and is_run(file.parent)):
        raise InputError(f"{file} is the input, or may be part of a run. Choose another --out.")
    if not overwrite:
        raise InputError(f"{file} exists. Choose another --out, or add --overwrite to replace it.")
