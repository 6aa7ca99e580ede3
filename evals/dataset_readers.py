"""Readers of the file formats that benchmarks come in. Each gives one document per sentence."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from xml.etree import ElementTree

import regex

from evals.dataset_files import benchmark_file
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.formats.conll import TokenSpan, from_tokens, read_conll
from onoma_core.formats.records import from_record, read_jsonl
from onoma_core.formats.text_files import read_lines, read_text
from onoma_core.sentences import split_sentences

_SENTENCE_END = regex.compile(r"(?<= (?:[.?!…]|\.\.\.) )")
_STAR_BRACKET = regex.compile(r"(?:\((?<label>[A-Z_]+))?\*?(?<closes>\))?")
_CONLL_2012_TOKEN, _CONLL_2012_ENTITY = 3, 10


def read_tagged(path: Path) -> list[Document]:
    """CoNLL, whatever the file's suffix."""
    return [document for _, document in read_conll(read_lines(path), str(path), gold=True)]


def read_names_proper(path: Path) -> list[Document]:
    """GermEval's outer level, without the words that derive from a name or merely contain one."""
    return [
        replace(d, entities=tuple(e for e in d.entities if not e.label.endswith(("deriv", "part"))))
        for d in read_tagged(path)
    ]


def read_token_indices(path: Path) -> list[Document]:
    """W2NER's JSON, which lists the position of every token of each entity."""
    return [
        from_tokens(
            "", row["sentence"], (TokenSpan(e["index"][0], e["index"][-1] + 1, e["type"]) for e in row["ner"])
        )
        for row in json.loads(read_text(path))
    ]


def read_sentence_list(path: Path, *, tagged_file: str) -> list[Document]:
    """A split that lists its sentences without offsets. Their entities come from the CoNLL file."""
    by_text = {document.text: document for document in read_tagged(benchmark_file(tagged_file))}
    return [by_text[row["sentence"]] for row in json.loads(read_text(path))]


def read_chain_brackets(path: Path) -> list[Document]:
    """GUM's coreference columns, which mark no sentences."""
    (document,) = read_tagged(path)
    return list(_cut(document, (end.start() for end in _SENTENCE_END.finditer(document.text))))


def read_own_file(path: Path) -> list[Document]:
    """A user's licensed copy: Onoma's JSONL, i2b2's XML, CoNLL-2012's columns or any other CoNLL."""
    if path.suffix.lower() == ".jsonl":
        return [document for _, document in read_jsonl(read_lines(path), str(path))]
    if path.suffix.lower() == ".xml":
        return _read_standoff_xml(path)
    first_row = next((line.split() for line in read_lines(path) if line.strip() and line[0] != "#"), [])
    if len(first_row) > _CONLL_2012_ENTITY and _STAR_BRACKET.fullmatch(first_row[_CONLL_2012_ENTITY]):
        return _read_conll_2012(path)
    return read_tagged(path)


def _read_conll_2012(path: Path) -> list[Document]:
    rows = (
        (number, [] if line[0] == "#" else line.split()) for number, line in enumerate(read_lines(path), 1)
    )
    sentences = (list(group) for is_filled, group in groupby(rows, lambda row: bool(row[1])) if is_filled)
    return [_conll_2012_sentence(sentence, path) for sentence in sentences]


def _conll_2012_sentence(rows: Sequence[tuple[int, list[str]]], path: Path) -> Document:
    spans = []
    start, label = 0, ""
    for position, (number, cells) in enumerate(rows):
        bracket = (
            _STAR_BRACKET.fullmatch(cells[_CONLL_2012_ENTITY]) if len(cells) > _CONLL_2012_ENTITY else None
        )
        if (
            bracket is None
            or (bracket["label"] and label)
            or (bracket["closes"] and not (label or bracket["label"]))
        ):
            raise InputError(
                f"{path}, line {number}: column 11 is missing or its brackets do not pair up. "
                "Restore it from the CoNLL-2012 release."
            )
        if bracket["label"]:
            start, label = position, bracket["label"]
        if bracket["closes"]:
            spans.append(TokenSpan(start, position + 1, label))
            label = ""
    if label:
        raise InputError(
            f"{path}, line {rows[start][0]}: ({label} is never closed. Add `*)` to its last token."
        )
    return from_tokens("", [cells[_CONLL_2012_TOKEN] for _, cells in rows], spans)


def _read_standoff_xml(path: Path) -> list[Document]:
    try:
        root = ElementTree.fromstring(read_text(path))
        entities = [
            {"start": int(tag.attrib["start"]), "end": int(tag.attrib["end"]), "label": tag.attrib["TYPE"]}
            for tag in root.iterfind("TAGS/*")
        ]
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise InputError(
            f"{path} is not i2b2 2014 XML ({error}). It needs TEXT, and TAGS that have start, end and TYPE."
        ) from error
    document = from_record({"text": root.findtext("TEXT"), "entities": entities}, str(path), "", gold=True)
    sentences = split_sentences(document.text, max_chars=len(document.text) + 1)
    return list(_cut(document, (sentence.start for sentence in sentences)))


def _cut(document: Document, offsets: Iterable[int]) -> Iterator[Document]:
    """The pieces of a document between the offsets, except that no entity is cut."""
    cuts = [cut for cut in offsets if not any(e.start < cut < e.end for e in document.entities)]
    for start, end in pairwise([0, *cuts, len(document.text)]):
        inside = [e for e in document.entities if start <= e.start < end]
        end = max([start + len(document.text[start:end].rstrip()), *(e.end for e in inside)])
        if start < end:
            moved = tuple(replace(e, start=e.start - start, end=e.end - start) for e in inside)
            yield Document("", document.text[start:end], moved)
