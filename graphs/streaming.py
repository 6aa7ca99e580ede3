"""The stages that every way of running a method shares: fit, read the sentences, assemble the documents."""

from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Sequence
from contextlib import aclosing
from typing import Any, NamedTuple

from agents.annotation import Outcome
from agents.workbench import Step, Workbench
from graphs.assembly import Assembly
from graphs.method import Context, FitState, Method, sentence_trace
from onoma_core.concurrency import map_in_order
from onoma_core.corpus import Survey, sentence_spans
from onoma_core.documents import Document, Span
from onoma_core.sentences import split_sentences
from onoma_core.settings import Settings

# If a prompt with no more text than this is too long, the text is not the cause.
_SHORTEST_SPLIT = 80


class Piece(NamedTuple):
    """A sentence of a document. A document with no sentence has one piece with no span."""

    document: Document
    span: Span | None
    is_last: bool

    @property
    def text(self) -> str:
        return self.document.text[self.span.start : self.span.end] if self.span else ""


class Part(NamedTuple):
    """What a method made of a sentence, or of a stretch of it."""

    span: Span
    outcome: Outcome
    steps: list[Step]

    def moved(self, offset: int) -> "Part":
        return self._replace(span=Span(self.span.start + offset, self.span.end + offset))


Readings = AsyncGenerator[tuple[Piece, list[Part]], None]


def pieces(documents: Iterable[Document], settings: Settings) -> Iterator[Piece]:
    for document in documents:
        spans: Sequence[Span | None] = sentence_spans(document.text, settings) or [None]
        yield from (Piece(document, span, n == len(spans)) for n, span in enumerate(spans, 1))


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


async def read_sentence(method: Method, context: Context, text: str) -> list[Part]:
    """One part, unless the model cannot hold the prompt: then the text is read in overlapping halves."""
    if not text:
        return []
    state = await method.sentence_graph.ainvoke({"text": text}, context=context)
    whole = Part(Span(0, len(text)), state["outcome"], state["steps"])
    if len(text) <= _SHORTEST_SPLIT or not _was_too_long(whole):
        return [whole]
    parts: list[Part] = []
    for start, end in split_sentences(text, len(text) // 2):
        parts += [part.moved(start) for part in await read_sentence(method, context, text[start:end])]
        if _was_too_long(parts[0]):
            return [whole]
    note = {"agent": "splitter", "problem": f"a prompt with all {len(text)} characters is too long"}
    return [part._replace(steps=[note, *part.steps]) for part in parts]


def _was_too_long(part: Part) -> bool:
    last_call: list[Step] = next((step["samples"] for step in reversed(part.steps) if "samples" in step), [])
    return part.outcome.status != "ok" and any(sample["finish"] == "too_long" for sample in last_call)


def read_here(method: Method, context: Context, documents: Iterable[Document], total: int) -> Readings:
    """Reads the `total` sentences in this process, as many at once as the backend takes."""
    bench = context.bench
    advance = bench.progress("Finding entities", total)

    async def read(piece: Piece) -> tuple[Piece, list[Part]]:
        parts = await read_sentence(method, context, piece.text)
        if piece.span:
            advance()
        return piece, parts

    return map_in_order(read, pieces(documents, bench.settings), bench.gateway.config.concurrency)


async def collect(
    readings: Readings,
    settings: Settings,
    on_assembled: Callable[[Assembly], object],
    on_trace: Callable[[dict[str, Any]], object] | None = None,
) -> None:
    assembly = None
    async with aclosing(readings):
        async for piece, parts in readings:
            assembly = assembly or Assembly(piece.document, nested=settings.nested)
            placed = [part.moved(piece.span.start if piece.span else 0) for part in parts]
            if on_trace:
                for number, (span, outcome, steps) in enumerate(placed, assembly.sentences + 1):
                    place = {"id": piece.document.id, "stage": "extract", "sentence": number}
                    text = piece.document.text[span.start : span.end]
                    on_trace(place | span._asdict() | sentence_trace(text, outcome, steps))
            assembly.add([(part.span, part.outcome) for part in placed])
            if piece.is_last:
                on_assembled(assembly)
                assembly = None
