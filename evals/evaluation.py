"""Runs one method on one sample of a data set, and scores it."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from evals.analysis import ScoredRun, System
from evals.cluster_scores import ClusterScores, cluster_scores, confusion_matrix
from evals.confusion_plot import draw_confusion_matrix
from evals.datasets import Dataset, Split, sample
from evals.run_facts import first_run, spending_of
from graphs.discovery_runner import run_discovery
from graphs.registry import DISCOVERY_METHODS
from graphs.runner import run_method
from graphs.session import Session
from onoma_core.documents import Document
from onoma_core.errors import InputError
from onoma_core.labels import LabelSet
from onoma_core.runs.folder import read_record
from onoma_core.runs.summary import RunSummary
from onoma_core.scoring import Scores, score
from onoma_core.settings import Settings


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
    """One method on one sample: `sentences` of the split's `available`. `value` is the swept setting's.

    A discovery method has `types`. Its names are its own, so of `scores` only `mention` tells anything.
    """

    dataset: str
    backend: str
    method: str
    value: str
    split: str
    seed: int
    sentences: int
    available: int
    scores: Scores
    types: ClusterScores | None
    summary: RunSummary


@dataclass(frozen=True)
class Trial:
    """`method` is the registry's name, and `system.method` that name with any settings of its own."""

    system: System
    method: str
    settings: Settings
    dataset: Dataset
    split: Split
    seed: int
    gold: list[Document]

    async def run(self, session: Session) -> tuple[Evaluation, ScoredRun]:
        discovers = self.method in DISCOVERY_METHODS
        available = len(self.dataset.split(self.split))
        about = {"name": self.dataset.name, "split": self.split, "seed": self.seed}
        about |= {"sentences": len(self.gold), "of": available}
        about |= {"path": str(self.dataset.path.resolve())} if self.dataset.path else {}
        record = {"dataset": about} | _earlier_figures(session)
        predicted, summary = await (self._discover if discovers else self._extract)(session, record)
        scored = ScoredRun.of(
            predicted,
            self.gold,
            self.dataset.labels.names,
            seed=self.seed,
            types=cluster_scores(predicted, self.gold) if discovers else None,
            spending=spending_of(read_record(summary.folder), session.backend),
            folder=summary.folder,
        )
        sample_ = self.split, self.seed, len(self.gold), available
        return Evaluation(*self.system, *sample_, scored.scores, scored.types, summary), scored

    async def _extract(self, session: Session, record: dict[str, Any]) -> tuple[list[Document], RunSummary]:
        predicted: list[Document] = []

        def draw_pool(size: int) -> list[str]:
            return sample(self.dataset.pool_texts(self.split), size, self.settings.seed)

        summary = await run_method(
            self.method,
            lambda: (Document(document.id, document.text) for document in self.gold),
            self.dataset.labels,
            self.settings,
            session,
            draw_pool=None if self.dataset.pools_its_input else draw_pool,
            on_document=predicted.append,
            extra_record=lambda: record | {"scores": asdict(score(predicted, self.gold))},
        )
        return predicted, summary

    async def _discover(self, session: Session, record: dict[str, Any]) -> tuple[list[Document], RunSummary]:
        def with_scores(predicted: list[Document], folder: Path) -> dict[str, Any]:
            draw_confusion_matrix(*confusion_matrix(predicted, self.gold), folder / "confusion.png")
            types = asdict(cluster_scores(predicted, self.gold))
            return record | {"scores": {"mention": asdict(score(predicted, self.gold).mention), **types}}

        def spans_only(document: Document) -> Document:
            given = document.entities if settings.given_spans else ()
            return Document(document.id, document.text, tuple(replace(e, label="") for e in given))

        settings = self.settings
        if not settings.given_spans:
            # Every scored sentence must be read.
            per_sentence = 1 if settings.split else 100
            pool = sum(1 + len(document.text) // per_sentence for document in self.gold)
            settings = settings.model_copy(update={"pool": pool})
        found = await run_discovery(
            self.method,
            lambda: map(spans_only, self.gold),
            LabelSet(()),
            settings,
            session,
            extra_record=with_scores,
        )
        return found.documents, found.summary


def _earlier_figures(session: Session) -> dict[str, Any]:
    """Without --overwrite, a finished run in the folder is this very run, or the folder is refused."""
    try:
        record = read_record(session.out) if session.out and not session.overwrite else {}
    except InputError:
        return {}
    return {"first_run": first_run(record)} if record.get("finished") and "usage" in record else {}
