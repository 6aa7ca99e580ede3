"""Runs methods on a benchmark's sample, and scores them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from evals.datasets import Dataset, Split, sample
from graphs.registry import load_method
from graphs.runner import run_method
from graphs.session import DEFAULT_RUNS, Session
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.llm.cache import digest
from onoma_core.runs.summary import RunSummary
from onoma_core.scoring import Scores, score
from onoma_core.settings import make_settings


@dataclass(frozen=True)
class Protocol:
    sentences: int
    pool: int
    repeats: int


ProtocolName = Literal["sample", "paper"]
PROTOCOLS: dict[ProtocolName, Protocol] = {"sample": Protocol(20, 50, 1), "paper": Protocol(300, 500, 3)}


@dataclass(frozen=True)
class Evaluation:
    """One method on one sample: `sentences` of the split's `available`."""

    dataset: str
    split: str
    method: str
    seed: int
    sentences: int
    available: int
    scores: Scores
    summary: RunSummary


async def evaluate_methods(
    dataset: Dataset,
    methods: Sequence[str],
    session: Session,
    *,
    split: Split,
    protocol: ProtocolName,
    limit: int | None,
    settings: dict[str, Any],
) -> list[Evaluation]:
    """Repeats draw other sentences, with the next seeds. They share the pool, which is paid for once."""
    if protocol not in PROTOCOLS:
        raise InputError(f"Unknown protocol {protocol!r}. Choose one of {', '.join(PROTOCOLS)}.")
    if limit is not None and limit < 1:
        raise InputError(f"The limit is {limit}. Give a positive number of sentences.")
    if not methods:
        raise InputError("No method is named. Give one, such as cmas.")
    for method in methods:
        load_method(method)
    plan = PROTOCOLS[protocol]
    given = {name: value for name, value in settings.items() if value is not None}
    chosen = make_settings(**{"pool": plan.pool, "nested": dataset.nested, "split": False} | given)
    documents = dataset.split(split)
    pool = sample(dataset.pool_texts(split), chosen.pool, chosen.seed)
    size = min(limit or plan.sentences, len(documents))
    seeds = range(chosen.seed, chosen.seed + (plan.repeats if size < len(documents) else 1))
    run_id = digest(session.backend.identity, chosen.model_dump(), split, size, protocol, list(methods))
    root = session.out or DEFAULT_RUNS / f"{dataset.name}-{run_id[:8]}"

    async def run(method: str, seed: int, out: Path) -> Evaluation:
        gold = sample(documents, size, seed)
        unlabelled = [Document(document.id, document.text) for document in gold]
        predicted: list[Document] = []
        about = {"name": dataset.name, "split": split, "seed": seed, "sentences": size, "of": len(documents)}
        summary = await run_method(
            method,
            lambda: unlabelled,
            dataset.labels,
            chosen,
            replace(session, out=out),
            pool=pool,
            on_document=predicted.append,
            extra_record=lambda: {"dataset": about, "scores": asdict(score(predicted, gold))},
        )
        return Evaluation(
            dataset.name, split, method, seed, size, len(documents), score(predicted, gold), summary
        )

    return [
        await run(
            method,
            seed,
            root / (method if len(methods) > 1 else "") / (f"seed-{seed}" if len(seeds) > 1 else ""),
        )
        for method in dict.fromkeys(methods)
        for seed in seeds
    ]
