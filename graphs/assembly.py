"""Puts a document's result together from those of its sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from agents.annotation import Outcome
from onoma_core.documents import Document, Entity, Span, Status
from onoma_core.sentences import Window, merge_windows


class Assembly:
    """Of finished sentences it keeps only the entities. Spans that were `given` stay even if they cross."""

    def __init__(self, *, nested: bool, given: bool = False) -> None:
        self._nested, self._given = nested, given
        self._entities: list[Entity] = []
        self._strings: dict[str, str] = {}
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

    def result(self, document: Document) -> Document:
        self._close()
        result = Document(document.id, document.text, tuple(self._entities), meta=document.meta)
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
        shared = self._strings.setdefault  # In a long document most mentions are repeats.
        self._entities += [Entity(e.start, e.end, shared(e.text, e.text), e.label, e.score) for e in placed]
        self._open = []
