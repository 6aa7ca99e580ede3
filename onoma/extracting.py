"""`extract`: entities of given types, from texts or files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Unpack, overload

from graphs import estimates
from graphs.registry import DEFAULT_METHOD, METHODS, load_method
from graphs.runner import run_method
from onoma import exporting
from onoma.options import Options, given_settings, open_session
from onoma.sources import Inputs, as_source
from onoma_core.concurrency import run_blocking
from onoma_core.corpus import survey
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.labels_file import LabelSpec, load_labels
from onoma_core.runs.summary import RunSummary
from onoma_core.settings import make_settings


@dataclass(frozen=True)
class Extraction(Sequence[Document]):
    """The documents in input order. Check `summary.ok`, or each document's `status`."""

    documents: list[Document]
    summary: RunSummary

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> list[Document]: ...
    def __getitem__(self, index: int | slice) -> Document | list[Document]:
        return self.documents[index]

    def __len__(self) -> int:
        return len(self.documents)

    def to_pandas(self, per: Literal["entity", "document"] = "entity") -> Any:
        """A DataFrame, as from `onoma.to_pandas`."""
        return exporting.to_pandas(self.documents, per)

    def _repr_html_(self) -> str:
        return exporting.highlight(self.documents)._repr_html_()


def extract(
    inputs: Inputs, labels: LabelSpec, *, method: str = DEFAULT_METHOD, **options: Unpack[Options]
) -> Extraction:
    """Find the entities in a text, in several texts or records, or in the files at one or more `Path`s.

    Writes a run folder, like `onoma extract`. docs/python.md describes the options.
    """
    return run_blocking(aextract(inputs, labels, method=method, **options))


async def aextract(
    inputs: Inputs, labels: LabelSpec, *, method: str = DEFAULT_METHOD, **options: Unpack[Options]
) -> Extraction:
    """`extract`, for async code."""
    documents: list[Document] = []
    summary = await stream_extraction(inputs, labels, method, options, documents.append)
    return Extraction(documents, summary)


def estimate(
    inputs: Inputs, labels: LabelSpec, *, method: str = DEFAULT_METHOD, **options: Unpack[Options]
) -> estimates.Estimate:
    """What `extract` would take with an empty cache, like `--dry-run`. No model is loaded or called."""
    chosen = load_method(method, METHODS)
    if chosen.plan is None:
        raise InputError(f"The method {method} gives no estimate. Try a small input, or set --max-tokens.")
    settings = make_settings(**given_settings(options)).with_defaults(chosen.defaults)
    corpus = survey(
        as_source(inputs, text_column=options.get("text_column"))(), settings, estimates.SENTENCES_TRIED
    )
    return estimates.estimate(
        chosen.plan, corpus, load_labels(labels), settings, open_session(options).backend
    )


async def stream_extraction(
    inputs: Inputs,
    labels: LabelSpec,
    method: str,
    options: Options,
    on_document: Callable[[Document], object],
    most_entities: int | None = None,
) -> RunSummary:
    session, settings = open_session(options), make_settings(**given_settings(options))
    return await run_method(
        method,
        as_source(inputs, text_column=options.get("text_column")),
        load_labels(labels),
        settings,
        session,
        on_document=on_document,
        most_entities=most_entities,
    )
