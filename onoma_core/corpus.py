"""A first pass over the input: it finds bad records before anything is paid for, and draws the sample."""

import hashlib
import heapq
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from onoma_core.documents import Document, Span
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


def sentence_spans(text: str, settings: Settings) -> list[Span]:
    """The pieces of a document that a model sees. One without a letter or digit can hold no entity."""
    whole = not settings.split and len(text) <= 4 * settings.max_chars
    spans = [Span(0, len(text))] if whole else split_sentences(text, settings.max_chars)
    return [span for span in spans if any(map(str.isalnum, text[span.start : span.end]))]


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
        spans = [entity.span for entity in document.entities] if settings.given_spans else None
        fingerprint.update(json.dumps([document.id, document.text, spans]).encode())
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
