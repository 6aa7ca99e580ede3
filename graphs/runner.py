"""Runs a method over a corpus: fit on a sample, freeze, then stream the documents."""

from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from agents.annotation import Outcome
from agents.workbench import Workbench
from graphs.method import Context, Method, assemble, sentence_trace
from graphs.registry import METHODS, load_method
from graphs.session import Session, run_identity
from onoma_core.concurrency import map_in_order
from onoma_core.corpus import Source, sentence_spans, survey
from onoma_core.documents import Document, Span
from onoma_core.errors import InputError
from onoma_core.labels import LabelSet
from onoma_core.runs.summary import RunSummary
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
    draw_pool: Callable[[int], list[str]] | None = None,
    on_document: Callable[[Document], object] = lambda document: None,
    extra_record: Callable[[], dict[str, Any]] = dict,
) -> RunSummary:
    """Without `draw_pool`, which gives so many unlabelled sentences, the pool comes from the input."""
    method: Method = load_method(name, METHODS)
    settings = settings.with_defaults(method.defaults)
    if settings.given_spans:
        raise InputError(f"The method {name} finds its own spans. To type given ones, use `onoma discover`.")
    corpus = survey(source(), settings, settings.pool)
    pool = corpus.sample
    if not method.learns_from_input:
        # A lone sentence could only be its own demonstration.
        pool = draw_pool(settings.pool) if draw_pool else pool if corpus.sentences > 1 else []
    async with session.open(run_identity(name, corpus, labels, settings)) as (gateway, writer):
        bench = Workbench(gateway, labels, settings, session.progress)
        fit: dict[str, Any] = {}
        if method.fit_graph:
            fit = await method.fit_graph.ainvoke({"sample": pool}, context=Context(bench))
        for number, trace in enumerate(fit.get("traces", []), 1):
            writer.add_trace({"id": f"pool:{number}", "stage": "fit", **trace})

        context = Context(bench, fit.get("fitted"))
        advance = session.progress("Finding entities", corpus.sentences)
        async with aclosing(_stream(method, context, source, advance, writer.add_trace)) as documents:
            async for document in documents:
                writer.add_document(document)
                on_document(document)

        summary = RunSummary.of(writer, gateway)
        writer.finish(fit.get("saved", {}), summary.as_record(settings) | extra_record())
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
