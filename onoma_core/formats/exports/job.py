"""What a writer is given, and where it reports what its format cannot hold."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from onoma_core.corpus import Source
from onoma_core.documents import Document

NOT_OK = "documents that are not ok, whose missing entities would read as none"


@dataclass
class Job:
    """`known_labels` are the run's, whether or not it found any of each."""

    documents: Source
    known_labels: list[str] = field(default_factory=list)
    language: str = "xx"
    pretokenized: bool = False
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def labels(self) -> list[str]:
        found = {entity.label for document in self.documents() for entity in document.entities}
        return sorted({*self.known_labels, *found})

    def ok_documents(self) -> Iterator[Document]:
        """For a format that has no place for a status."""
        for document in self.documents():
            if document.status == "ok":
                yield document
            else:
                self.left_out[NOT_OK] += 1
