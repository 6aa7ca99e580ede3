"""The stages that every way of running a method shares: fit, read the sentences, assemble the documents."""

from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Sequence
from contextlib import aclosing
from typing import Any, NamedTuple

from agents.annotation import Outcome
from agents.workbench import Workbench
from graphs.method import Context, FitState, Method, SentenceState, assemble, sentence_trace
from onoma_core.concurrency import map_in_order
from onoma_core.corpus import Survey, sentence_spans
from onoma_core.documents import Document, Span
from onoma_core.settings import Settings


class Piece(NamedTuple):
    """A sentence of a document. A document with no sentence has one piece with no span."""

    document: Document
    span: Span | None
    number: int
    is_last: bool

    @property
    def text(self) -> str:
        return self.document.text[self.span.start : self.span.end] if self.span else ""


Readings = AsyncGenerator[tuple[Piece, SentenceState], None]


def pieces(documents: Iterable[Document], settings: Settings) -> Iterator[Piece]:
    for document in documents:
        spans: Sequence[Span | None] = sentence_spans(document.text, settings) or [None]
        yield from (Piece(document, span, n, n == len(spans)) for n, span in enumerate(spans, 1))


async def fit(
    method: Method, bench: Workbench, corpus: Survey, draw_pool: Callable[[int], list[str]] | None = None
) -> FitState:
    """Without `draw_pool`, which gives so many unlabelled sentences, the pool comes from the corpus."""
    if not method.fit_graph:
        return {}
    pool = corpus.sample
    if not method.learns_from_input:
        # A lone sentence could only be its own demonstration.
        pool = draw_pool(bench.settings.pool) if draw_pool else pool if corpus.sentences > 1 else []
    return await method.fit_graph.ainvoke({"sample": pool}, context=Context(bench))


async def read_sentence(method: Method, context: Context, text: str) -> SentenceState:
    return await method.sentence_graph.ainvoke({"text": text}, context=context) if text else {}


def read_here(method: Method, context: Context, documents: Iterable[Document], total: int) -> Readings:
    """Reads the `total` sentences in this process, as many at once as the backend takes."""
    bench = context.bench
    advance = bench.progress("Finding entities", total)

    async def read(piece: Piece) -> tuple[Piece, SentenceState]:
        state = await read_sentence(method, context, piece.text)
        if piece.span:
            advance()
        return piece, state

    return map_in_order(read, pieces(documents, bench.settings), bench.gateway.config.concurrency)


async def collect(
    readings: Readings,
    settings: Settings,
    on_document: Callable[[Document], object],
    on_trace: Callable[[dict[str, Any]], object] | None = None,
) -> None:
    outcomes: list[tuple[Span, Outcome]] = []
    async with aclosing(readings):
        async for piece, state in readings:
            if piece.span:
                outcomes.append((piece.span, state["outcome"]))
            if piece.span and on_trace:
                place = {"id": piece.document.id, "stage": "extract", "sentence": piece.number}
                trace = sentence_trace(piece.text, state["outcome"], state["steps"])
                on_trace(place | piece.span._asdict() | trace)
            if piece.is_last:
                on_document(assemble(piece.document, outcomes, nested=settings.nested))
                outcomes = []
