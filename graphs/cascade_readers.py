"""The two ways in which the cascade reads sentences: from a model's probabilities, or from its votes.

Each is fitted on a sample, keeps what it read of that sample, and reads any other sentence on demand.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from agents.annotation import Annotation, Outcome
from agents.detector import detect_with_care
from agents.evidence import BROAD_TYPES, Profile, Sentence
from agents.judge import Judge
from agents.proposer import Proposal, propose
from agents.self_annotator import self_annotate
from agents.vote_judge import detector_trust, judge_by_votes
from agents.workbench import Step, Workbench
from onoma_core.documents import Entity
from owner_bridge.label_fit import read_against_labels
from owner_bridge.projection import Vectors, unit
from owner_bridge.prompt_rows import MarkedText
from owner_bridge.views import joined_views, view_means

_STAGE = "Reading the sample"


@dataclass(frozen=True)
class ProbabilityReader:
    sample: dict[str, Sentence]
    judge: Judge
    means: list[Vectors] | None

    @classmethod
    async def fit(cls, bench: Workbench, texts: Sequence[str]) -> Self:
        found = list(zip(texts, await detect_with_care(bench, texts), strict=True))
        return await cls.of(bench, await bench.each(_STAGE, lambda pair: propose(bench, *pair), found))

    @classmethod
    async def of(cls, bench: Workbench, proposals: Sequence[Proposal]) -> Self:
        sentences, means = await _encoded(bench, proposals, None)
        broadness = (
            await bench.embedder.embed(BROAD_TYPES) @ (await bench.embedder.embed(bench.labels.shown_names)).T
        )
        judge = Judge(sentences, Profile(sentences, bench.labels, broadness))
        return cls({sentence.proposal.text: sentence for sentence in sentences}, judge, means)

    async def read(self, bench: Workbench, text: str) -> tuple[Outcome, list[Step]]:
        sentence = self.sample.get(text)
        if sentence is None:
            proposal = await propose(bench, text, (await detect_with_care(bench, [text]))[0])
            (sentence,), _ = await _encoded(bench, [proposal], self.means)
        outcome, step = self.judge(sentence, bench.settings)
        return outcome, [*sentence.proposal.steps, step]

    def as_json(self) -> dict[str, Any]:
        profile = self.judge.profile
        names = profile.labels.names
        lift = {
            kind: dict(zip(names, row.round(2).tolist(), strict=True)) for kind, row in profile.lift.items()
        }
        return {"detector_trust": profile.detector_trust, "cased": profile.cased, "lift": lift}


async def _encoded(
    bench: Workbench, proposals: Sequence[Proposal], means: list[Vectors] | None
) -> tuple[list[Sentence], list[Vectors] | None]:
    """The views are centred on `means`, or without any, on their own."""
    marked = [MarkedText(p.text, [candidate.span for candidate in p.candidates]) for p in proposals]
    ends = np.cumsum([len(spans) for _, spans in marked])
    if not any(ends):
        return [Sentence(proposal, *np.zeros((3, 0))) for proposal in proposals], means
    views, *suits = await read_against_labels(marked, bench.labels, bench.settings.encoder, bench.embedder)
    means = means or view_means(views)
    parts = (np.split(rows, ends[:-1]) for rows in (unit(joined_views(views, means)), *suits))
    return [Sentence(*fields) for fields in zip(proposals, *parts, strict=True)], means


@dataclass(frozen=True)
class VoteReader:
    sample: dict[str, tuple[Annotation, list[Entity]]]
    trust: float

    @classmethod
    async def fit(cls, bench: Workbench, texts: Sequence[str]) -> Self:
        annotations = await bench.each(
            _STAGE, lambda t: self_annotate(bench, t, bench.settings.samples), texts
        )
        detected = await detect_with_care(bench, texts)
        read = zip(annotations, detected, strict=True)
        return cls(dict(zip(texts, read, strict=True)), detector_trust(annotations, detected))

    async def read(self, bench: Workbench, text: str) -> tuple[Outcome, list[Step]]:
        annotation, detected = self.sample.get(text) or (
            await self_annotate(bench, text, bench.settings.samples),
            (await detect_with_care(bench, [text]))[0] if self.trust else [],
        )
        outcome, step = judge_by_votes(bench, annotation, detected, self.trust)
        return outcome, [annotation.step, step]

    def as_json(self) -> dict[str, Any]:
        return {"detector_trust": self.trust}
