"""Runs a method over a corpus: fit on a sample, freeze, then stream the documents."""

import time
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import aclosing
from dataclasses import asdict, dataclass
from typing import Any

from agents.annotation import Outcome
from agents.workbench import Workbench
from graphs.method import Context, Method, sentence_trace
from graphs.registry import load_method
from graphs.session import Session
from onoma_core.concurrency import map_in_order
from onoma_core.corpus import Source, sentence_spans, survey
from onoma_core.documents import Document, Span
from onoma_core.labels import LabelSet
from onoma_core.runs.summary import RunSummary
from onoma_core.sentences import merge_windows
from onoma_core.settings import Settings

Trace = dict[str, Any]


@dataclass(frozen=True)
class _Piece:
    """A sentence of a document. A document with no sentence has one piece with no span."""

    document: Document
    span: Span | None
    number: int
    is_last: bool


async def run_method(
    name: str,
    source: Source,
    labels: LabelSet,
    settings: Settings,
    session: Session,
    *,
    pool: Sequence[str] | None = None,
    on_document: Callable[[Document], object] = lambda document: None,
    extra_record: Callable[[], dict[str, Any]] = dict,
) -> RunSummary:
    """Without a `pool` of unlabelled sentences, the method is fitted on a sample of the input itself."""
    started = time.monotonic()
    method = load_method(name)
    corpus = survey(source(), settings, settings.pool)
    if pool is None:
        # A lone sentence could only be its own demonstration.
        pool = corpus.sample if corpus.sentences > 1 else []
    identity = {
        "method": name,
        "input": {"documents": corpus.documents, "sentences": corpus.sentences, "sha256": corpus.sha256},
        "labels": [asdict(label) for label in labels],
        "settings": settings.model_dump(exclude_defaults=True),
    }
    statuses: Counter[str] = Counter()
    async with session.open(identity) as (gateway, writer):
        bench = Workbench(gateway, labels, settings, session.progress)
        fit: dict[str, Any] = {}
        if method.fit_graph:
            fit = await method.fit_graph.ainvoke({"sample": list(pool)}, context=Context(bench))
        for number, trace in enumerate(fit.get("traces", []), 1):
            writer.add_trace({"id": f"pool:{number}", "stage": "fit", **trace})

        context = Context(bench, fit.get("fitted"))
        advance = session.progress("Finding entities", corpus.sentences)
        async with aclosing(_stream(method, context, source, advance, writer.add_trace)) as documents:
            async for document in documents:
                statuses[document.status] += 1
                writer.add_document(document)
                on_document(document)

        summary = RunSummary.of(writer.folder, statuses, gateway, time.monotonic() - started)
        record = {"all_settings": settings.model_dump(), **summary.as_record(), **extra_record()}
        writer.finish(fit.get("saved", {}), record)
    return summary


async def _stream(
    method: Method,
    context: Context,
    source: Source,
    advance: Callable[[], None],
    add_trace: Callable[[Trace], None],
) -> AsyncGenerator[Document, None]:
    settings = context.bench.settings

    async def process(piece: _Piece) -> tuple[_Piece, dict[str, Any]]:
        if piece.span is None:
            return piece, {}
        text = piece.document.text[piece.span.start : piece.span.end]
        state = await method.sentence_graph.ainvoke({"text": text}, context=context)
        advance()
        return piece, state

    outcomes: list[tuple[Span, Outcome]] = []
    concurrency = context.bench.gateway.config.concurrency
    async with aclosing(map_in_order(process, _pieces(source, settings), concurrency)) as results:
        async for piece, state in results:
            if piece.span:
                outcomes.append((piece.span, state["outcome"]))
                place = {"id": piece.document.id, "stage": "extract", "sentence": piece.number}
                add_trace(
                    place
                    | piece.span._asdict()
                    | sentence_trace(state["text"], state["outcome"], state["steps"])
                )
            if piece.is_last:
                yield assemble(piece.document, outcomes, nested=settings.nested)
                outcomes = []


def _pieces(source: Source, settings: Settings) -> Iterator[_Piece]:
    for document in source():
        spans: Sequence[Span | None] = sentence_spans(document.text, settings) or [None]
        yield from (_Piece(document, span, n, n == len(spans)) for n, span in enumerate(spans, 1))


def assemble(document: Document, outcomes: Sequence[tuple[Span, Outcome]], *, nested: bool) -> Document:
    """A document's result from those of its sentences."""
    entities = tuple(merge_windows([(span, outcome.entities) for span, outcome in outcomes], nested=nested))
    troubled = [(n, outcome) for n, (_, outcome) in enumerate(outcomes, 1) if outcome.status != "ok"]
    if not troubled:
        return Document(document.id, document.text, entities, meta=document.meta)
    number, first = troubled[0]
    reason = first.reason
    if len(outcomes) > 1:
        reason = f"{len(troubled)} of {len(outcomes)} sentences are not ok; sentence {number}: {reason}"
    all_failed = all(outcome.status == "failed" for _, outcome in outcomes)
    status: Any = "failed" if all_failed else "partial"
    return Document(document.id, document.text, entities, status, reason, document.meta)
