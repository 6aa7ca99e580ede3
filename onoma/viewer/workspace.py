"""All that one page shows: a run and its review, and perhaps gold and a second run."""

from functools import cached_property
from pathlib import Path
from typing import Any

from onoma.viewer.alongside import counterparts, gold_payload, other_payload
from onoma.viewer.reviewing import Reviewer
from onoma.viewer.stored_run import StoredRun, stream_of_run, version_of
from onoma.viewer.traces import TraceIndex
from onoma_core.documents import Document, Span
from onoma_core.errors import InputError
from onoma_core.runs.folder import ENTITIES

PAGE = Path(__file__).with_name("page")


class Workspace:
    """The runs as they were when it was made. Their traces are indexed on first use."""

    def __init__(self, folder: Path, compare: Path | None = None, gold: Path | None = None) -> None:
        self._arguments = folder, compare, gold
        self.notices: list[str] = []
        self.run = StoredRun(folder)
        self.reviewer = Reviewer(self.run)
        self.other = StoredRun(compare) if compare else None
        self._theirs = counterparts(self.run, self.other.documents, compare) if self.other else []
        wanted = self._read_gold(gold)
        self._gold = counterparts(self.run, wanted, gold or "the data set") if wanted is not None else None
        if not self.run.record.get("finished"):
            self.notices.append("This run has not finished. Reload the page to see its newer documents.")

    def renewed(self) -> "Workspace":
        """Itself, unless a run has been written to since."""
        runs = filter(None, (self.run, self.other))
        unchanged = all(run.version == version_of(stream_of_run(run.folder, ENTITIES)) for run in runs)
        return self if unchanged else Workspace(*self._arguments)

    def payload(self) -> dict[str, Any]:
        run, other, gold = self.run, self.other, self._gold
        return {
            "version": run.version,
            "about": run.about(),
            "notices": self.notices,
            "is_discovery": run.is_discovery,
            "packed": run.packed,
            "review": self.reviewer.state(),
            "gold": gold and gold_payload(run, gold),
            "other": other and other_payload(run, other, self._theirs, gold),
        }

    @cached_property
    def traces(self) -> TraceIndex:
        return TraceIndex(self.run.folder)

    @cached_property
    def _other_traces(self) -> TraceIndex | None:
        return TraceIndex(self.other.folder) if self.other else None

    def traces_of(self, number: int, within: Span, *, other: bool) -> list[dict[str, Any]]:
        own = self.run.document(number)
        if not other:
            return self.traces.of(own.id, own.text, within)
        if self._other_traces and (theirs := self._theirs[number]):
            return self._other_traces.of(theirs.id, theirs.text, within)
        return []

    def _read_gold(self, file: Path | None) -> list[Document] | None:
        if file:
            from onoma.sources import as_source

            return list(as_source(file, gold=True)())
        if "dataset" not in self.run.record:
            return None
        from evals.gold import gold_of_run

        try:
            return gold_of_run(self.run.folder)
        except InputError as error:
            self.notices.append(f"The gold is not shown. {error}")
            return None
