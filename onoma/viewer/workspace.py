"""All that one page shows: a run and its review, and perhaps gold and a second run."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from onoma.viewer.other_run import OtherRun
from onoma.viewer.reviewing import Reviewer
from onoma.viewer.stored_run import StoredRun, version_of
from onoma_core.documents import Document, Span
from onoma_core.errors import InputError
from onoma_core.runs.folder import ENTITIES, stream_of_run
from onoma_core.runs.traces import TraceIndex

PAGE = Path(__file__).with_name("page")

GoldSource = Callable[[], Iterable[Document]]


def open_gold(file: Path) -> GoldSource:
    """Reads only the start, so that the wrong file is refused at once and a large one holds up nothing."""
    from onoma.sources import as_source

    source = as_source(file, gold=True)
    next(iter(source()))
    return source


class Workspace:
    """The runs as they were when it was made. The gold and the traces are read on first use."""

    def __init__(self, folder: Path, compare: Path | None = None, gold: GoldSource | None = None) -> None:
        self._arguments = folder, compare, gold
        self.run = StoredRun(folder)
        self.reviewer = Reviewer(self.run)
        self.other = OtherRun(self.run, StoredRun(compare)) if compare else None
        self._gold = gold or (self._gold_of_data_set if "dataset" in self.run.record else None)

    def renewed(self) -> "Workspace":
        """Itself, unless a run has been written to since."""
        runs = [self.run, self.other.run] if self.other else [self.run]
        unchanged = all(run.version == version_of(stream_of_run(run.folder, ENTITIES)) for run in runs)
        return self if unchanged else Workspace(*self._arguments)

    def payload(self) -> dict[str, Any]:
        return {
            "version": self.run.version,
            "about": self.run.about(),
            "is_discovery": self.run.is_discovery,
            "has_gold": self._gold is not None,
            "packed": self.run.packed,
            "review": self.reviewer.state(),
            "other": self.other and self.other.payload(),
        }

    @cached_property
    def gold(self) -> msgspec.Raw:
        """The gold with the run's errors and scores, or else the `problem` that keeps it from being shown."""
        if self._gold is None:
            return msgspec.Raw(b"null")
        from onoma.viewer.gold import gold_payload

        try:
            shown = gold_payload(self.run, self.other, self._gold())
        except InputError as error:
            shown = {"problem": f"The gold is not shown. {error}"}
        return msgspec.Raw(msgspec.json.encode(shown))

    @cached_property
    def traces(self) -> TraceIndex:
        return TraceIndex(self.run.folder)

    @cached_property
    def _other_traces(self) -> TraceIndex | None:
        return TraceIndex(self.other.run.folder) if self.other else None

    def traces_of(self, number: int, within: Span, *, other: bool) -> list[dict[str, Any]]:
        own = self.run.document(number)
        if not other:
            return self.traces.of(own.id, own.text, within)
        if self.other and self._other_traces and (theirs := self.other.documents[number]):
            return self._other_traces.of(theirs.id, theirs.text, within)
        return []

    def _gold_of_data_set(self) -> list[Document]:
        from evals.gold import gold_of_run

        return gold_of_run(self.run.folder) or []
