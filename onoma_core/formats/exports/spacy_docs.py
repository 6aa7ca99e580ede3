"""Results as spaCy Docs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from onoma_core.documents import Document, Entity, Span
from onoma_core.errors import InputError
from onoma_core.extras import require
from onoma_core.formats.exports.job import Job
from onoma_core.formats.exports.tokens import cut_at_entities
from onoma_core.formats.records import json_line

# The key that spaCy's span categorizer and displaCy read.
SPANS_KEY = "sc"


def span_group(doc: Any, entities: Sequence[Entity]) -> Any:
    """The entities on whole tokens, with their scores where the span categorizer keeps them."""
    placed = ((doc.char_span(e.start, e.end, e.label, alignment_mode="expand"), e.score) for e in entities)
    scored = [(span, score) for span, score in placed if span]
    attributes = {"scores": [score for _, score in scored]}
    return require("spacy.tokens", "spacy").SpanGroup(
        doc, attrs=attributes, spans=[span for span, _ in scored]
    )


def write_doc_bin(job: Job, file: Path) -> None:
    spacy = require("spacy", "spacy")
    try:
        tokenizer = spacy.blank(job.language).tokenizer
    except ImportError as error:
        raise InputError(f"spaCy has no tokenizer for {job.language!r}: {error}") from error
    docs = spacy.tokens.DocBin(store_user_data=True)
    only_in_spans = 0
    for document in job.ok_documents():
        doc = _tokenized(tokenizer, document)
        doc.spans[SPANS_KEY] = span_group(doc, document.entities)
        doc.set_ents(spacy.util.filter_spans(doc.spans[SPANS_KEY]), default="outside")
        doc.user_data.update(json.loads(json_line(dict(document.meta))), id=document.id)
        only_in_spans += len(document.entities) - len(doc.ents)
        docs.add(doc)
    if only_in_spans:
        job.notes.append(
            f"Left out of doc.ents: {only_in_spans:,} overlapping entities. doc.spans['{SPANS_KEY}'] has all."
        )
    docs.to_disk(file)


def _tokenized(tokenizer: Any, document: Document) -> Any:
    doc, text = tokenizer(document.text), document.text
    tokens = [Span(token.idx, token.idx + len(token)) for token in doc]
    pieces = cut_at_entities(tokens, document.entities)
    if len(pieces) == len(tokens):
        return doc
    following = [*(piece.start for piece in pieces[1:]), len(text)]
    spaces = [piece.end < start for piece, start in zip(pieces, following, strict=True)]
    return type(doc)(doc.vocab, words=[text[start:end] for start, end in pieces], spaces=spaces)
