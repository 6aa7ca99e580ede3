"""Results as tagged tokens, a sentence at a time: CoNLL and Hugging Face datasets."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import regex

from onoma_core.documents import Document, Entity, Span
from onoma_core.extras import require
from onoma_core.formats.exports.job import Job
from onoma_core.formats.exports.rows import write_parquet_rows
from onoma_core.sentences import split_sentences
from onoma_core.tagger.bio import tag_names, to_tags
from onoma_core.word_edges import words

OVERLAPPING = "entities that overlap a longer one, since a token takes one tag"


class _Sentence(NamedTuple):
    document: Document
    tokens: list[Span]
    tags: list[str]

    @property
    def words(self) -> list[str]:
        return [self.document.text[start:end] for start, end in self.tokens]


def cut_at_entities(tokens: Iterable[Span], entities: Sequence[Entity]) -> list[Span]:
    """Splits any token in which an entity starts or ends, so that no entity has to move."""
    edges = sorted({edge for entity in entities for edge in (entity.start, entity.end)})
    pieces: list[Span] = []
    for token in tokens:
        if inner := edges[bisect_right(edges, token.start) : bisect_left(edges, token.end)]:
            pieces.extend(Span(*piece) for piece in pairwise([token.start, *inner, token.end]))
        else:
            pieces.append(token)
    return pieces


def _sentences(job: Job) -> Iterator[_Sentence]:
    for document in job.ok_documents():
        text = document.text
        found = (
            [Span(*match.span()) for match in regex.finditer(r"\S+", text)]
            if job.pretokenized
            else words(text)
        )
        tokens = cut_at_entities(found, document.entities)
        tags = to_tags(tokens, document.entities)
        job.left_out[OVERLAPPING] += len(document.entities) - sum(tag.startswith("B-") for tag in tags)
        sentences = [] if job.pretokenized else split_sentences(text, max_chars=len(text) + 1)
        firsts = {
            bisect_left(tokens, sentence.start, key=lambda token: token.start) for sentence in sentences
        }
        # A sentence that would start inside an entity stays with the one before it.
        cuts = {first for first in firsts if first < len(tags) and not tags[first].startswith("I-")}
        for first, stop in pairwise(sorted({0, *cuts, len(tokens)})):
            yield _Sentence(document, tokens[first:stop], tags[first:stop])


def write_conll(job: Job, file: Path) -> None:
    written: dict[str, str] = {}
    with file.open("w", encoding="utf-8", newline="\n") as out:
        for sentence in _sentences(job):
            # Most readers split a line at any space.
            written |= {tag: regex.sub(r"\s", "_", tag) for tag in sentence.tags if tag not in written}
            lines = (
                f"{word}\t{written[tag]}\n" for word, tag in zip(sentence.words, sentence.tags, strict=True)
            )
            out.write("".join(lines) + "\n")
    if renamed := sorted({new[2:] for tag, new in written.items() if tag != new}):
        job.notes.append(f"Spaces in labels became underscores: {', '.join(renamed)}.")


def write_hugging_face(job: Job, file: Path) -> None:
    """Parquet with the schema that `datasets` keeps in such a file, so that the tags have their names."""
    arrow = require("pyarrow", "tables")
    names = tag_names(job.labels)
    numbers = {name: number for number, name in enumerate(names)}
    string, whole = ({"_type": "Value", "dtype": dtype} for dtype in ("string", "int64"))
    listed: dict[str, Any] = {
        "tokens": string,
        "ner_tags": {"_type": "ClassLabel", "names": names},
        "starts": whole,
    }
    features = {"id": string} | {
        name: {"_type": "Sequence", "feature": item} for name, item in listed.items()
    }
    wholes = arrow.list_(arrow.int64())
    schema = arrow.schema(
        {"id": arrow.string(), "tokens": arrow.list_(arrow.string()), "ner_tags": wholes, "starts": wholes},
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    rows = (
        {
            "id": sentence.document.id,
            "tokens": sentence.words,
            "ner_tags": [numbers[tag] for tag in sentence.tags],
            "starts": [token.start for token in sentence.tokens],
        }
        for sentence in _sentences(job)
    )
    write_parquet_rows(rows, schema, file)
