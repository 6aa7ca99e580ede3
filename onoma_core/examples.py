"""Labelled sentences for few-shot prompts: the only way for gold to reach a model."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from onoma_core.documents import Document, Mention
from onoma_core.errors import InputError
from onoma_core.labels import LabelSet
from onoma_core.sentences import split_sentences

DEFAULT_SHOTS = 10


class Example(NamedTuple):
    text: str
    mentions: tuple[Mention, ...]

    def in_labels(self, labels: LabelSet) -> "Example":
        """In the label set's spelling, and without the mentions of other labels."""
        kept = (Mention(text, name) for text, label in self.mentions if (name := labels.resolve(label)))
        return Example(self.text, tuple(kept))


def read_examples(path: Path, *, shots: int | None, seed: int, max_chars: int) -> tuple[Example, ...]:
    from onoma_core.formats.inputs import read_documents

    documents = list(read_documents([path], gold=True))
    if not any(document.entities for document in documents):
        raise InputError(f"{path} marks no entities, so it cannot serve as examples. Give a labelled file.")
    return draw_examples(documents, str(path), shots=shots, seed=seed, max_chars=max_chars)


def draw_examples(
    documents: Iterable[Document], place: str, *, shots: int | None, seed: int, max_chars: int
) -> tuple[Example, ...]:
    """A seeded draw of `shots` sentences. The smaller of two draws is the start of the larger."""
    found = as_examples(documents, max_chars)
    if shots and shots > len(found):
        raise InputError(f"{shots} examples are wanted, but {place} has {len(found)}. Lower `shots`.")
    random.Random(seed).shuffle(found)
    return tuple(found[: DEFAULT_SHOTS if shots is None else shots])


def as_examples(documents: Iterable[Document], max_chars: int) -> list[Example]:
    labelled = (document for document in documents if document.status == "ok")
    return list(dict.fromkeys(e for document in labelled for e in _sentences(document, max_chars)))


def check_examples(examples: Iterable[Example], labels: LabelSet) -> None:
    """Examples in another scheme would all teach that there is nothing to find."""
    used = sorted({mention.label for example in examples for mention in example.mentions})
    if used and not any(map(labels.resolve, used)):
        raise InputError(
            f"The examples use the labels {', '.join(used)}, and none of {', '.join(labels.names)}. "
            "Use the same names in both."
        )


def _sentences(document: Document, max_chars: int) -> Iterator[Example]:
    """A short document stays whole. A sentence whose edge cuts an entity would teach a wrong answer."""
    text = document.text
    for start, end in [(0, len(text))] if len(text) <= max_chars else split_sentences(text, max_chars):
        touched = [entity for entity in document.entities if entity.start < end and start < entity.end]
        if text[start:end].strip() and all(start <= e.start and e.end <= end for e in touched):
            yield Example(text[start:end], tuple(Mention(entity.text, entity.label) for entity in touched))
