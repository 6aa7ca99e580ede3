"""Finds each gold document's prediction, in a file that may be ordered or tokenised in another way."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate

from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError
from onoma_core.labels import meaning_key


def pair_documents(
    predicted: Sequence[Document], gold: Sequence[Document], name: str, *, common: bool
) -> dict[int, Document]:
    """The predictions by their place in `gold`. Texts must be equal but for white space; ids break ties."""
    if len(predicted) == len(gold) and all(
        ours.text == theirs.text and ours.id == theirs.id
        for ours, theirs in zip(predicted, gold, strict=True)
    ):
        return dict(enumerate(predicted))
    waiting: defaultdict[str, dict[str, Document]] = defaultdict(dict)
    for document in predicted:
        waiting[_squeezed(document.text)][document.id] = document
    candidates = [waiting[_squeezed(document.text)] for document in gold]
    by_id = [same.pop(document.id, None) for same, document in zip(candidates, gold, strict=True)]
    paired = {
        place: _respaced(found or same.pop(next(iter(same))), gold[place].text)
        for place, (found, same) in enumerate(zip(by_id, candidates, strict=True))
        if found or same
    }
    if not paired:
        raise InputError(f"{name} shares no text with the gold. Give predictions for the same documents.")
    if not common:
        missed = [document for place, document in enumerate(gold) if place not in paired]
        extra = [document for same in waiting.values() for document in same.values()]
        if missed or extra:
            first = (missed or extra)[0]
            raise InputError(
                f"{name} lacks {len(missed):,} of the gold's {len(gold):,} documents, and has {len(extra):,} "
                f"others. The first is {first.id!r}: {first.text!r:.60}. Add --common to score the "
                f"{len(paired):,} that both hold."
            )
    return paired


def in_spelling(documents: list[Document], labels: Collection[str]) -> list[Document]:
    """`per` and `person` become the gold's `PER`, and `cell line` its `cell_line`."""
    spelt = {meaning_key(label): label for label in sorted(labels)}
    others = {entity.label for document in documents for entity in document.entities}.difference(labels)
    if not (renamed := {label: name for label in others if (name := spelt.get(meaning_key(label)))}):
        return documents
    return [
        replace(d, entities=tuple(replace(e, label=renamed.get(e.label, e.label)) for e in d.entities))
        for d in documents
    ]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _respaced(document: Document, text: str) -> Document:
    """The same entities at their offsets in another spacing of the text."""
    if document.text == text:
        return document
    places = [place for place, character in enumerate(text) if not character.isspace()]
    before = [0, *accumulate(not character.isspace() for character in document.text)]
    spans = (
        (places[before[e.start]], places[before[e.end] - 1] + 1, e)
        for e in document.entities
        if e.text.strip()
    )
    entities = tuple(Entity(start, end, text[start:end], e.label, e.score) for start, end, e in spans)
    return replace(document, text=text, entities=entities)
