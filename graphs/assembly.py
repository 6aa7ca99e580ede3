"""Puts a document's result together from those of its sentences."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from sys import intern

from agents.annotation import Outcome
from onoma_core.documents import Document, Entity, Span, Status
from onoma_core.sentences import Window, merge_windows


class Assembly:
    """Of finished sentences it keeps only the entities, as columns, in a sixth of the objects' memory.

    Spans that were `given` stay even if they cross.
    """

    def __init__(self, document: Document, *, nested: bool, given: bool = False) -> None:
        self._document, self._nested, self._given = document, nested, given
        self._starts, self._ends, self._scores = array("l"), array("l"), array("d")
        self._labels: list[str] = []
        self._open: list[Window] = []
        self._reached = 0
        self._statuses: Counter[Status] = Counter()
        self._first_trouble: tuple[int, str | None] | None = None

    @property
    def sentences(self) -> int:
        return self._statuses.total()

    def add(self, parts: Sequence[tuple[Span, Outcome]]) -> None:
        """The next sentence, whole or in the parts in which it was read."""
        if all(span.start >= self._reached for span, _ in parts):
            self._close()
        for span, outcome in parts:
            self._open.append((span, outcome.entities))
            self._reached = max(self._reached, span.end)
            self._statuses[outcome.status] += 1
            if outcome.status != "ok" and not self._first_trouble:
                self._first_trouble = self.sentences, outcome.reason

    def entities(self) -> Iterator[Entity]:
        self._close()
        text = self._document.text
        for start, end, label, score in zip(
            self._starts, self._ends, self._labels, self._scores, strict=True
        ):
            yield Entity(start, end, text[start:end], label, score)

    def result(self, most_entities: int | None = None) -> Document:
        document, entities = self._document, tuple(islice(self.entities(), most_entities))
        result = Document(document.id, document.text, entities, meta=document.meta)
        if not self._first_trouble:
            return result
        number, reason = self._first_trouble
        if self.sentences > 1:
            troubled = self.sentences - self._statuses["ok"]
            reason = f"{troubled} of {self.sentences} sentences are not ok; sentence {number}: {reason}"
        status: Status = "failed" if self._statuses["failed"] == self.sentences else "partial"
        return replace(result, status=status, reason=reason)

    def _close(self) -> None:
        if self._given:
            placed = [entity.moved(span.start) for span, found in self._open for entity in found]
        else:
            placed = merge_windows(self._open, nested=self._nested)
        for entity in placed:
            self._starts.append(entity.start)
            self._ends.append(entity.end)
            self._labels.append(intern(entity.label))
            self._scores.append(entity.score)
        self._open = []
