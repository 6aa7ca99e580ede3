"""A first pass over the input: it finds bad records before anything is paid for, and draws the sample."""

import asyncio
import hashlib
import heapq
import json
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from onoma_core.documents import Document, Span
from onoma_core.errors import InputError
from onoma_core.formats.records import in_pieces
from onoma_core.sentences import split_sentences
from onoma_core.settings import Settings

# Called once per pass, so that a corpus never has to fit in memory.
Source = Callable[[], Iterable[Document]]


@dataclass(frozen=True)
class Survey:
    """`sampled` says that some sentence is not in the sample."""

    documents: int
    sentences: int
    sha256: str
    sample: list[str]
    sampled: bool

    @property
    def identity(self) -> dict[str, int | str]:
        """What a run folder records of its input."""
        return {"documents": self.documents, "sentences": self.sentences, "sha256": self.sha256}


def sentence_spans(text: str, settings: Settings) -> list[Span]:
    """The pieces of a document that a model sees. One without a letter or digit can hold no entity."""
    whole = not settings.split and len(text) <= 4 * settings.max_chars
    spans = [Span(0, len(text))] if whole else split_sentences(text, settings.max_chars)
    spans = [span for span in spans if any(map(str.isalnum, text[span.start : span.end]))]
    return _joined(spans, settings.max_chars) if settings.join else spans


def _joined(spans: Iterable[Span], max_chars: int) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if joined and span.end - joined[-1].start <= max_chars:
            joined[-1] = Span(joined[-1].start, span.end)
        else:
            joined.append(span)
    return joined


def survey(documents: Iterable[Document], settings: Settings, sample_size: int) -> Survey:
    """The sample holds the distinct sentences with the highest seeded hashes.

    It therefore ignores the order of the input and barely changes as a corpus grows, so that
    most of the sample's answers stay cached.
    """
    fingerprint = hashlib.sha256()
    best: list[tuple[bytes, str]] = []
    seen: set[bytes] = set()
    document_count = sentence_count = 0
    sampled = False
    for document in documents:
        document_count += 1
        _add_to(fingerprint, document, settings)
        for start, end in sentence_spans(document.text, settings):
            sentence_count += 1
            text = document.text[start:end]
            entry = hashlib.sha256(f"{settings.seed} {text}".encode()).digest(), text
            if entry[0] not in seen:
                seen.add(entry[0])
                heapq.heappush(best, entry)
            if len(best) > sample_size:
                seen.remove(heapq.heappop(best)[0])
                sampled = True
    sample = [text for _, text in sorted(best, reverse=True)]
    return Survey(document_count, sentence_count, fingerprint.hexdigest(), sample, sampled)


async def survey_aside(source: Source, settings: Settings) -> Survey:
    """`survey` on a thread, so that a long one holds up neither the event loop nor Ctrl-C."""
    cancelled = threading.Event()
    documents = takewhile(lambda _: not cancelled.is_set(), source())
    try:
        return await asyncio.to_thread(survey, documents, settings, settings.pool)
    finally:
        cancelled.set()


def as_surveyed(source: Source, corpus: Survey, settings: Settings) -> Source:
    """The same documents, with an error after the last if they are no longer those of the survey."""

    def checked() -> Iterator[Document]:
        fingerprint = hashlib.sha256()
        for document in source():
            _add_to(fingerprint, document, settings)
            yield document
        if fingerprint.hexdigest() != corpus.sha256:
            raise InputError("The input changed during the run. Run again: finished answers are cached.")

    return checked


def _add_to(fingerprint: Any, document: Document, settings: Settings) -> None:
    """Adds the JSON of [id, text, spans], with no whole copy of a long text."""
    spans = [entity.span for entity in document.entities] if settings.given_spans else None
    fingerprint.update(f'[{json.dumps(document.id)}, "'.encode())
    for piece in in_pieces(document.text):
        fingerprint.update(json.dumps(piece)[1:-1].encode())
    fingerprint.update(f'", {json.dumps(spans)}]'.encode())
