"""Chooses the judge's weights on dev splits, and shows what each kind of evidence is worth.

    python -m evals.tune_judge genia:50 wikigold:50 crossner-ai:30 [--write]

Each set is scored with weights chosen on the other sets alone.
"""

import argparse
import asyncio
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from agents.corpus_lessons import Lessons
from agents.evidence import Evidence, Opinion, Sentence, Values
from agents.judge import WEIGHTS_FILE, Weights, verdict
from agents.workbench import Workbench
from evals.datasets import load_dataset, sample
from graphs.cascade_readers import ProbabilityReader
from onoma_core.documents import Document
from onoma_core.llm.cache import Cache
from onoma_core.llm.config import choose_backend
from onoma_core.llm.gateway import Gateway
from onoma_core.scoring import score
from onoma_core.settings import Settings

_ABLATED = ("lessons", "search", "encoder", "spelling", "labels")
_LABEL_PENALTY = 2e-4
_SEED = 1


@dataclass(frozen=True)
class Case:
    """A dev sample, read with or without the detector. The arrays have a row per candidate of `sentences`."""

    name: str
    settings: Settings
    gold: list[Document]
    labels: tuple[str, ...]
    sentences: list[Sentence]
    evidence: Evidence
    gold_labels: np.ndarray

    @classmethod
    def of(cls, name: str, settings: Settings, gold: list[Document], reader: ProbabilityReader) -> "Case":
        profile = reader.judge.profile
        labels = profile.labels.names
        sentences = [sentence for sentence in reader.sample.values() if sentence.candidates]
        truth = {(d.text, e.span): labels.index(e.label) for d in gold for e in d.entities}
        gold_labels = [truth.get((s.proposal.text, c.span), -1) for s in sentences for c in s.candidates]
        evidence = _joined([profile.evidence(sentence) for sentence in sentences])
        return cls(name, settings, gold, labels, sentences, evidence, np.array(gold_labels))

    def opinions(self, weights: Weights) -> list[Opinion]:
        ends = np.cumsum([len(sentence.candidates) for sentence in self.sentences])[:-1]
        parts = (np.split(rows, ends) for rows in weights.opinion(self.evidence))
        return list(map(Opinion, *parts))

    def taught(self, first: Weights) -> "Case":
        opinions = self.opinions(first)
        more = list(map(Lessons(self.sentences, opinions).evidence, self.sentences, opinions))
        return replace(self, evidence=self.evidence | _joined(more))

    def surface_f1(self, weights: Weights) -> float:
        found = {
            sentence.proposal.text: verdict(sentence, opinion, self.labels, self.settings)[0].entities
            for sentence, opinion in zip(self.sentences, self.opinions(weights), strict=True)
        }
        return score(
            [replace(d, entities=tuple(found.get(d.text, ()))) for d in self.gold], self.gold
        ).surface.f1


def _joined(parts: Sequence[Evidence]) -> Evidence:
    def rows(each: list[Values]) -> Values:
        return {name: np.concatenate([values[name] for values in each]) for name in each[0]}

    return Evidence(rows([part.label for part in parts]), rows([part.span for part in parts]))


def choose_weights(cases: Sequence[Case], without: str = "") -> Weights:
    """Logistic regression: first for the label of a right span, then for whether a span is right."""

    def used(values: Values) -> list[str]:
        return [name for name in values if name.partition(".")[0] not in (without, "listed")]

    def table(values: Values) -> np.ndarray:
        return np.stack([values[name] for name in used(values)], axis=-1)

    typed = [(table(c.evidence.label)[c.gold_labels >= 0], c.gold_labels[c.gold_labels >= 0]) for c in cases]
    labelling = Weights(_rounded(used(cases[0].evidence.label), _choice_weights(typed)), {})

    spans = np.vstack([table(c.evidence.span_given(labelling.label_chances(c.evidence))) for c in cases])
    right = np.concatenate([case.gold_labels >= 0 for case in cases])
    model = LogisticRegression(C=2, fit_intercept=False, solver="newton-cholesky").fit(spans, right)
    return replace(labelling, span=_rounded(used(cases[0].evidence.span), model.coef_[0]))


def _choice_weights(typed: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = _LABEL_PENALTY * weights @ weights, 2 * _LABEL_PENALTY * weights
        for table, truth in typed:
            chances, right = log_softmax(table @ weights, axis=1), (np.arange(len(truth)), truth)
            expected = np.einsum("nk,nkf->nf", np.exp(chances), table)
            total -= chances[right].mean() / len(typed)
            gradient -= (table[right] - expected).mean(axis=0) / len(typed)
        return total, gradient

    return minimize(loss, np.zeros(typed[0][0].shape[-1]), jac=True).x


def _rounded(names: list[str], values: np.ndarray) -> dict[str, float]:
    return dict(zip(names, values.round(2).tolist(), strict=True))


def left_out_figures(cases: Sequence[Case], without: str) -> list[float]:
    """Each case's surface F1, with weights chosen on the other sets."""

    def weights_by_set(among: Sequence[Case]) -> dict[str, Weights]:
        names = {case.name for case in among}
        return {name: choose_weights([c for c in among if c.name != name], without) for name in names}

    weights = weights_by_set(cases)
    if without != "lessons":
        cases = [case.taught(weights[case.name]) for case in cases]
        weights = weights_by_set(cases)
    return [case.surface_f1(weights[case.name]) for case in cases]


def report(cases: Sequence[Case]) -> None:
    def show(title: str, figures: list[float]) -> None:
        print(title, *(f"{figure:.1f}" for figure in [*figures, np.mean(figures)]), sep=" | ", flush=True)

    print("Evidence", *(case.name for case in cases[::2]), "mean", sep=" | ")
    figures = left_out_figures(cases, "")
    show("all", figures[::2])
    show("without detector", figures[1::2])
    for without in _ABLATED:
        show(f"without {without}", left_out_figures(cases, without)[::2])


async def read_cases(wanted: Sequence[str]) -> list[Case]:
    """Each set with the detector, and then without."""
    cases = []
    with Cache() as cache:
        gateway = Gateway(choose_backend("local"), cache)
        for name, _, size in (entry.partition(":") for entry in wanted):
            dataset = load_dataset(name)
            gold = sample(dataset.split("dev"), int(size), _SEED)
            for settings in (
                Settings(nested=dataset.nested),
                Settings(nested=dataset.nested, detector="none"),
            ):
                bench = Workbench(gateway, dataset.labels, settings)
                reader = await ProbabilityReader.fit(bench, [document.text for document in gold])
                cases.append(Case.of(name, settings, gold, reader))
    return cases


def write_weights(cases: Sequence[Case]) -> None:
    first = choose_weights(cases)
    second = choose_weights([case.taught(first) for case in cases])
    WEIGHTS_FILE.write_text(json.dumps([asdict(first), asdict(second)], indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", metavar="DATASET:SENTENCES")
    parser.add_argument("--write", action="store_true", help="replace the weights that Onoma ships")
    arguments = parser.parse_args()
    read = asyncio.run(read_cases(arguments.sets))
    report(read)
    if arguments.write:
        write_weights(read)
