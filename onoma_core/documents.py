"""The records that every step reads and writes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Status = Literal["ok", "partial", "failed"]


class Span(NamedTuple):
    """Offsets in code points, end exclusive."""

    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def contains(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def clashes(self, other: "Span", *, nested: bool) -> bool:
        """Whether they cannot both be entities. If `nested`, one may lie inside the other."""
        return self.overlaps(other) and not (nested and self.contains(other) != other.contains(self))


class Mention(NamedTuple):
    """What a model wrote down: a string and a label, not yet found in the text."""

    text: str
    label: str


@dataclass(frozen=True, slots=True, order=True)
class Entity:
    """A labelled span. `text` is always `document.text[start:end]`; `score` is between 0 and 1."""

    start: int
    end: int
    text: str
    label: str
    score: float = 1.0

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def moved(self, offset: int) -> "Entity":
        return Entity(self.start + offset, self.end + offset, self.text, self.label, self.score)


@dataclass(frozen=True, slots=True)
class Document:
    """One input, gold or result record.

    `reason` says why the status is not `ok`. `meta` holds the input's other fields, unchanged.
    Agents never receive a document, only a sentence's text, so gold cannot reach a prompt.
    """

    id: str
    text: str
    entities: tuple[Entity, ...] = ()
    status: Status = "ok"
    reason: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)

    def _repr_html_(self) -> str:
        from onoma_core.formats.highlighting import highlighted_html

        return highlighted_html([self])
