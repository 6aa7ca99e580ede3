"""What a run folder knows beyond its entities: what they took, and what grounding kept out of them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agents.annotation import OTHER_LABEL, unplaced
from evals.error_types import ErrorType
from onoma_core.llm.config import BackendConfig
from onoma_core.runs.folder import read_traces


@dataclass(frozen=True)
class Spending:
    """Tokens and cost are those of the whole run, pool included, whether or not the cache served them.

    `seconds` is the time that the run took when the share `cached` of its tokens came from the cache.
    """

    prompt_tokens: float
    completion_tokens: float
    cost: float | None
    seconds: float
    cached: float


def spending_of(record: dict[str, Any], backend: BackendConfig | None = None) -> Spending | None:
    """Without the backend's prices, the cost is known only if the run paid for everything."""
    if not (usage := record.get("usage")):
        return None
    tokens = usage["prompt_tokens"], usage["completion_tokens"]
    first = first_run(record)
    cost = backend.cost(*tokens) if backend else None if first["cached"] else first["cost"]
    return Spending(*tokens, cost, first["seconds"], first["cached"])


def first_run(record: dict[str, Any]) -> dict[str, Any]:
    """A resumed sweep replays its finished runs, whose records keep the figures of the first time."""
    usage = record["usage"]
    total = usage["prompt_tokens"] + usage["completion_tokens"]
    cached = 1 - (usage["new_prompt_tokens"] + usage["new_completion_tokens"]) / total if total else 0
    return record.get("first_run") or {"seconds": record["seconds"], "cost": record["cost"], "cached": cached}


def unplaced_errors(folder: Path) -> Counter[ErrorType]:
    """The mentions that won their vote, but had another label or were not in the text."""
    errors: Counter[ErrorType] = Counter()
    for trace in read_traces(folder):
        if trace.get("stage") == "extract":
            steps = [step for step in trace["steps"] if step.get("agent") == "voter"] or trace["steps"]
            dropped = {mention for step in steps for mention in unplaced(step)}
            errors.update("OOD type" if m.reason == OTHER_LABEL else "OOD mention" for m in dropped)
    return errors
