"""How a run went and what it cost."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from time import monotonic
from typing import Any, get_args

from onoma_core.documents import Status
from onoma_core.llm.gateway import Gateway, Usage
from onoma_core.runs.writer import RunWriter
from onoma_core.settings import Settings

_PACKAGES = ("onoma", "langgraph", "sentence-transformers", "transformers", "torch")


@dataclass(frozen=True)
class RunSummary:
    """`counts` are documents by status. `cost` is what this run spent, if the backend has prices."""

    folder: Path
    counts: dict[str, int]
    usage: Usage
    cost: float | None
    seconds: float

    @classmethod
    def of(cls, writer: RunWriter, gateway: Gateway | None = None) -> "RunSummary":
        usage = gateway.usage if gateway else Usage()
        cost = gateway.config.cost(usage.new_prompt_tokens, usage.new_completion_tokens) if gateway else None
        counts = {status: writer.statuses[status] for status in get_args(Status)}
        return cls(writer.folder, counts, usage, cost, round(monotonic() - writer.started, 2))

    @property
    def ok(self) -> bool:
        """Whether every document is `ok`."""
        return self.counts["ok"] == sum(self.counts.values())

    def as_record(self, settings: Settings) -> dict[str, Any]:
        """Its part of run.json."""
        versions = {"python": python_version()} | {package: version(package) for package in _PACKAGES}
        figures = {name: value for name, value in asdict(self).items() if name != "folder"}
        return {"all_settings": settings.model_dump(), "versions": versions, **figures}
