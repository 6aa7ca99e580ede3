"""The lines of reviews.jsonl."""

from datetime import UTC, datetime
from secrets import token_hex
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from onoma_core.documents import Entity, Span
from onoma_core.errors import InputError

Action = Literal["accept", "reject", "relabel", "resize", "add", "settle"]


class Mark(NamedTuple):
    """A labelled span, with offsets in the document."""

    start: int
    end: int
    label: str

    @classmethod
    def of(cls, entity: Entity) -> "Mark":
        return cls(entity.start, entity.end, entity.label)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class _Line(BaseModel):
    format: Literal[1] = 1
    id: str = Field(default_factory=lambda: token_hex(6))
    time: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))


class Decision(_Line):
    """All that a person has said of one sentence, as of `action`.

    In a `settled` sentence the accepted spans are the only entities. `text_sha256` ties the offsets to the
    document's text, and `labels_sha256` ties "the only" to the label set.
    """

    action: Action
    document: str
    text_sha256: str
    labels_sha256: str
    sentence: Span
    accepted: list[Mark]
    rejected: list[Mark]
    settled: bool

    @model_validator(mode="after")
    def _inside_the_sentence(self) -> Self:
        if not all(0 <= self.sentence.start <= m.start < m.end <= self.sentence.end for m in self.accepted):
            raise ValueError("an accepted span is empty or lies outside its sentence")
        return self


class Undo(_Line):
    action: Literal["undo"] = "undo"
    decision: str


_LINE: TypeAdapter[Decision | Undo] = TypeAdapter(Annotated[Decision | Undo, Field(discriminator="action")])


def parse_line(line: bytes, place: str) -> Decision | Undo | None:
    """None for a line that a crash cut short, which the page never showed as saved."""
    try:
        return _LINE.validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
    if problem["type"] == "json_invalid" and "EOF" in problem["msg"]:
        return None
    if "format" in problem["loc"]:
        raise InputError(f"{place} is in review format {problem['input']!r}. Upgrade Onoma to read it.")
    raise InputError(f"{place} is not a decision ({problem['msg']}). Repair or remove that line.")
