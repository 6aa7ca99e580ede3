"""How a run went and what it cost."""

from collections import Counter
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any, get_args

from onoma_core.documents import Status
from onoma_core.llm.gateway import Gateway, Usage

_PACKAGES = ("onoma", "langgraph", "langchain-openai", "sentence-transformers", "transformers", "torch")


@dataclass(frozen=True)
class RunSummary:
    """`counts` are documents by status. `cost` is what this run spent, if the backend has prices."""

    folder: Path
    counts: dict[str, int]
    usage: Usage
    cost: float | None
    seconds: float

    @classmethod
    def of(cls, folder: Path, statuses: Counter[str], gateway: Gateway, seconds: float) -> "RunSummary":
        usage = gateway.usage
        cost = gateway.config.cost(usage.new_prompt_tokens, usage.new_completion_tokens)
        return cls(
            folder, {name: statuses[name] for name in get_args(Status)}, usage, cost, round(seconds, 2)
        )

    @property
    def ok(self) -> bool:
        """Whether every document is `ok`."""
        return self.counts["ok"] == sum(self.counts.values())

    def as_record(self) -> dict[str, Any]:
        versions = {"python": python_version()} | {package: version(package) for package in _PACKAGES}
        return {name: value for name, value in asdict(self).items() if name != "folder"} | {
            "versions": versions
        }
