"""Runs methods on a benchmark's sample, and scores them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from evals.cluster_scores import ClusterScores, cluster_scores, confusion_matrix
from evals.datasets import Dataset, Split, sample
from graphs.discovery_runner import run_discovery
from graphs.registry import DISCOVERY_METHODS, METHODS, load_method
from graphs.runner import run_method
from graphs.session import DEFAULT_RUNS, Session
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.labels import LabelSet
from onoma_core.llm.cache import digest
from onoma_core.runs.summary import RunSummary
from onoma_core.scoring import Scores, score
from onoma_core.settings import Settings, make_settings
from owner_bridge.pictures import draw_confusion_matrix


@dataclass(frozen=True)
class Protocol:
    sentences: int
    repeats: int
    settings: dict[str, Any]


ProtocolName = Literal["sample", "paper"]
PROTOCOLS: dict[ProtocolName, Protocol] = {
    "sample": Protocol(sentences=20, repeats=1, settings={}),
    "paper": Protocol(sentences=300, repeats=3, settings={"pool": 500}),
}


@dataclass(frozen=True)
class Evaluation:
    """One method on one sample: `sentences` of the split's `available`.

    A discovery method has `types`. Its names are its own, so of `scores` only `mention` tells anything.
    """

    dataset: str
    split: str
    method: str
    seed: int
    sentences: int
    available: int
    scores: Scores
    types: ClusterScores | None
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
    plan = PROTOCOLS[protocol]
    defaults = plan.settings | {"nested": dataset.nested, "split": False}
    if dataset.detector_saw_it:
        defaults["detector"] = "none"
    chosen = make_settings(**defaults | settings)
    for method in methods or [""]:
        load_method(method, DISCOVERY_METHODS if chosen.given_spans else METHODS | DISCOVERY_METHODS)
    documents = dataset.split(split)
    size = min(limit or plan.sentences, len(documents))
    seeds = range(chosen.seed, chosen.seed + (plan.repeats if size < len(documents) else 1))
    run_id = digest(session.backend.identity, chosen.model_dump(), split, size, protocol, list(methods))
    root = session.out or DEFAULT_RUNS / f"{dataset.name}-{run_id[:8]}"

    evaluations = []
    for method in dict.fromkeys(methods):
        for seed in seeds:
            out = root / (method if len(methods) > 1 else "") / (f"seed-{seed}" if len(seeds) > 1 else "")
            trial = _Trial(dataset, split, seed, sample(documents, size, seed), len(documents))
            run = trial.discover if method in DISCOVERY_METHODS else trial.extract
            evaluations.append(await run(method, chosen, replace(session, out=out)))
    return evaluations


@dataclass(frozen=True)
class _Trial:
    dataset: Dataset
    split: Split
    seed: int
    gold: list[Document]
    available: int

    async def extract(self, method: str, settings: Settings, session: Session) -> Evaluation:
        predicted: list[Document] = []
        summary = await run_method(
            method,
            lambda: (Document(document.id, document.text) for document in self.gold),
            self.dataset.labels,
            settings,
            session,
            draw_pool=lambda size: sample(self.dataset.pool_texts(self.split), size, settings.seed),
            on_document=predicted.append,
            extra_record=lambda: self._record(asdict(score(predicted, self.gold))),
        )
        return self._evaluation(method, predicted, None, summary)

    async def discover(self, method: str, settings: Settings, session: Session) -> Evaluation:
        def record(predicted: list[Document], folder: Path) -> dict[str, Any]:
            draw_confusion_matrix(*confusion_matrix(predicted, self.gold), folder / "confusion.png")
            types = asdict(cluster_scores(predicted, self.gold))
            return self._record({"mention": asdict(score(predicted, self.gold).mention), **types})

        def spans_only(document: Document) -> Document:
            given = document.entities if settings.given_spans else ()
            return Document(document.id, document.text, tuple(replace(e, label="") for e in given))

        if not settings.given_spans:
            # Every scored sentence must be read.
            settings = settings.model_copy(update={"pool": sum(1 + len(d.text) // 100 for d in self.gold)})
        found = await run_discovery(
            method, lambda: map(spans_only, self.gold), LabelSet(()), settings, session, extra_record=record
        )
        return self._evaluation(
            method, found.documents, cluster_scores(found.documents, self.gold), found.summary
        )

    def _record(self, scores: dict[str, Any]) -> dict[str, Any]:
        about = {"name": self.dataset.name, "split": self.split, "seed": self.seed}
        return {"dataset": about | {"sentences": len(self.gold), "of": self.available}, "scores": scores}

    def _evaluation(
        self, method: str, predicted: list[Document], types: ClusterScores | None, summary: RunSummary
    ) -> Evaluation:
        about = self.dataset.name, self.split, method, self.seed, len(self.gold), self.available
        return Evaluation(*about, score(predicted, self.gold), types, summary)
