"""Finds a sentence's traces in a file too large to hold, and what the agents nearly marked in it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from onoma_core.documents import Span, Status
from onoma_core.errors import InputError
from onoma_core.runs.folder import ENTITIES, TRACES, not_a_trace, stream_of_run


class StoredEntity(msgspec.Struct, gc=False):
    start: int
    end: int
    label: str
    score: float = 1.0


class _Vote(msgspec.Struct, gc=False):
    start: int
    end: int
    labels: dict[str, int]

    def proposal(self, voters: int) -> StoredEntity:
        label = max(self.labels, key=self.labels.__getitem__, default="")
        return StoredEntity(self.start, self.end, label, round(sum(self.labels.values()) / max(voters, 1), 3))


class _Candidate(msgspec.Struct, gc=False):
    """The runs of version 0.1 stored no `span`."""

    text: str
    label: str
    score: float
    kept: bool
    span: tuple[int, int] | None = None

    def proposal(self, sentence: str) -> StoredEntity:
        start = self.span[0] if self.span else max(sentence.find(self.text), 0)
        return StoredEntity(start, start + len(self.text), self.label, self.score)


class _Step(msgspec.Struct, gc=False):
    candidates: list[_Candidate] | None = None
    votes: list[_Vote] | None = None
    voters: int = 1


class _Head(msgspec.Struct, gc=False):
    id: str
    stage: str = ""
    start: int = 0
    end: int = 0
    status: Status = "ok"
    reason: str | None = None


class _Trace(_Head):
    text: str = ""
    entities: list[StoredEntity] = []
    steps: list[_Step] = []

    def near_misses(self) -> list[StoredEntity]:
        """The spans that lost the last vote or judgement, with offsets in the document."""
        won = {(entity.start, entity.end) for entity in self.entities}
        for step in reversed(self.steps):
            if step.candidates is not None or step.votes is not None:
                weighed = [c.proposal(self.text) for c in step.candidates or () if not c.kept]
                weighed += [vote.proposal(step.voters) for vote in step.votes or ()]
                return [
                    StoredEntity(self.start + e.start, self.start + e.end, e.label, e.score)
                    for e in weighed
                    if (e.start, e.end) not in won
                ]
        return []


class Doubt(NamedTuple):
    """`missed` is the summed support for the spans of a sentence that were not kept."""

    document: str
    start: int
    missed: float
    status: Status
    reason: str | None


_HEADS, _TRACES = msgspec.json.Decoder(_Head), msgspec.json.Decoder(_Trace)


class TraceIndex:
    """One pass over a run's traces. A run without any has an empty index."""

    def __init__(self, folder: Path) -> None:
        self._file = stream_of_run(folder, TRACES)
        self._places: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        self.doubts: list[Doubt] = []
        for offset, trace in self._scan():
            self._places[trace.id].append((trace.start, trace.end, offset))
            missed = round(sum(span.score for span in trace.near_misses()), 3)
            self.doubts.append(Doubt(trace.id, trace.start, missed, trace.status, trace.reason))

    def of(self, document_id: str, text: str, within: Span) -> list[dict[str, Any]]:
        """The traces that overlap a part of a document, each with its `near_misses`."""
        places = self._places.get(document_id, [])
        found = [place for place in places if place[0] < within.end and within.start < place[1]]
        return [self._read(offset, text[start:end]) for start, end, offset in found]

    def _read(self, offset: int, text: str) -> dict[str, Any]:
        try:
            with self._file.open("rb") as lines:
                lines.seek(offset)
                line = lines.readline()
            trace = msgspec.json.decode(line, type=dict)
        except (FileNotFoundError, msgspec.DecodeError):
            trace = {}
        if trace.get("text") != text:
            raise InputError(
                f"{self._file} no longer matches {ENTITIES}. "
                "In the viewer, reload the page. If you have edited a text, undo that."
            )
        return trace | {"near_misses": _decoded(line).near_misses()}

    def _scan(self) -> Iterator[tuple[int, _Trace]]:
        if not self._file.exists():
            return
        offset = 0
        with self._file.open("rb", buffering=1 << 20) as lines:
            for number, line in enumerate(lines, 1):
                if not line.endswith(b"\n"):
                    return
                try:
                    trace = _decoded(line)
                except msgspec.DecodeError as error:
                    raise not_a_trace(self._file, number, error) from None
                if trace.stage != "fit":
                    yield offset, trace
                offset += len(line)


def _decoded(line: bytes) -> _Trace:
    try:
        return _TRACES.decode(line)
    except msgspec.ValidationError:
        # Another method may mean something else by "votes" or "candidates".
        return _Trace(*msgspec.structs.astuple(_HEADS.decode(line)))
