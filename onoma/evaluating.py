"""`evaluate`: scores of methods on a benchmark."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from evals.datasets import Split, load_dataset
from evals.evaluation import Evaluation, ProtocolName, evaluate_methods
from graphs.registry import DEFAULT_METHOD
from onoma.options import Options, given_settings, open_session
from onoma_core.concurrency import run_blocking


def evaluate(
    dataset: str,
    method: str | Sequence[str] = DEFAULT_METHOD,
    *,
    limit: int | None = None,
    protocol: ProtocolName = "sample",
    split: Split = "test",
    data: str | Path | None = None,
    given_spans: bool = False,
    **options: Unpack[Options],
) -> list[Evaluation]:
    """Score each method on the same sample, like `onoma eval`. `data` is the folder of a licensed set."""
    names = method.split(",") if isinstance(method, str) else method
    return run_blocking(
        evaluate_methods(
            load_dataset(dataset, Path(data) if data else None),
            [name.strip() for name in names if name.strip()],
            open_session(options),
            split=split,
            protocol=protocol,
            limit=limit,
            settings={"given_spans": given_spans} | given_settings(options),
        )
    )
