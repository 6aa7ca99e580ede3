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
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression

from agents.evidence import Evidence, Sentence
from agents.judge import WEIGHTS_FILE, Weights, judge, log_odds
from agents.workbench import Workbench
from evals.datasets import load_dataset, sample
from graphs.cascade_readers import ProbabilityReader
from onoma_core.documents import Document
from onoma_core.llm.cache import Cache
from onoma_core.llm.config import choose_backend
from onoma_core.llm.gateway import Gateway
from onoma_core.scoring import score
from onoma_core.settings import Settings

_ABLATED = ("search", "encoder", "corpus", "spelling", "labels")
_LABEL_PENALTY = 2e-4
# Every set weighs as much as this many gold entities would.
_ENTITIES_PER_SET = 100


@dataclass(frozen=True)
class Case:
    """One dev sample, as it was read with or without the detector."""

    name: str
    settings: Settings
    gold: list[Document]
    reader: ProbabilityReader

    def sentences(self) -> list[Sentence]:
        return [self.reader.sample[document.text] for document in self.gold]

    def gold_labels(self) -> np.ndarray:
        """For each candidate, the number of its gold label, or -1."""
        names = self.reader.profile.labels.names
        return np.array(
            [
                next((names.index(e.label) for e in document.entities if e.span == candidate.span), -1)
                for document, sentence in zip(self.gold, self.sentences(), strict=True)
                for candidate in sentence.candidates
            ]
        )

    def surface_f1(self, weights: Weights) -> float:
        found = (judge(s, self.reader.profile, self.settings, weights)[0].entities for s in self.sentences())
        return score(
            [replace(d, entities=tuple(e)) for d, e in zip(self.gold, found, strict=True)], self.gold
        ).surface.f1


def choose_weights(cases: Sequence[Case], without: str = "") -> Weights:
    """Logistic regression: first for the label of a right span, then for whether a span is right."""

    def stacked(parts: list[Evidence]) -> tuple[list[str], np.ndarray]:
        names = [name for name in parts[0] if name.partition(".")[0] != without]
        return names, np.concatenate([np.stack([part[name] for name in names], axis=-1) for part in parts])

    truths = [case.gold_labels() for case in cases]
    read = [
        [(s, case.reader.profile.label_evidence(s)) for s in case.sentences() if s.candidates]
        for case in cases
    ]
    tables = [stacked([evidence for _, evidence in sentences]) for sentences in read]
    typed = [(table[truth >= 0], truth[truth >= 0]) for (_, table), truth in zip(tables, truths, strict=True)]
    label = _rounded(tables[0][0], _choice_weights(typed))

    names, table = stacked(
        [
            case.reader.profile.span_evidence(sentence, softmax(log_odds(evidence, label), axis=1))
            for case, sentences in zip(cases, read, strict=True)
            for sentence, evidence in sentences
        ]
    )
    shares = np.concatenate([np.full(len(truth), _ENTITIES_PER_SET / (truth >= 0).sum()) for truth in truths])
    model = LogisticRegression(C=2, fit_intercept=False, max_iter=1000)
    return Weights(label, _rounded(names, model.fit(table, np.concatenate(truths) >= 0, shares).coef_[0]))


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


def report(cases: Sequence[Case]) -> None:
    sets = list(dict.fromkeys(case.name for case in cases))
    print("Evidence", *sets, "mean", sep=" | ")
    for without in ("", *_ABLATED):
        weights = {
            name: choose_weights([case for case in cases if case.name != name], without) for name in sets
        }
        for detector in (True, False)[: 1 if without else 2]:
            figures = [
                c.surface_f1(weights[c.name]) for c in cases if (c.settings.detector != "none") == detector
            ]
            title = f"without {without or 'detector'}" if without or not detector else "all"
            print(title, *(f"{figure:.1f}" for figure in [*figures, np.mean(figures)]), sep=" | ", flush=True)


async def read_cases(wanted: Sequence[str]) -> list[Case]:
    cases = []
    with Cache() as cache:
        gateway = Gateway(choose_backend("local"), cache)
        for name, _, size in (entry.partition(":") for entry in wanted):
            dataset = load_dataset(name)
            gold = sample(dataset.split("dev"), int(size), 0)
            for settings in (
                Settings(nested=dataset.nested),
                Settings(nested=dataset.nested, detector="none"),
            ):
                bench = Workbench(gateway, dataset.labels, settings)
                reader = await ProbabilityReader.fit(bench, [document.text for document in gold])
                cases.append(Case(name, settings, gold, reader))
    return cases


def write_weights(cases: Sequence[Case]) -> None:
    WEIGHTS_FILE.write_text(json.dumps(asdict(choose_weights(cases)), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", metavar="DATASET:SENTENCES")
    parser.add_argument("--write", action="store_true", help="replace the weights that Onoma ships")
    arguments = parser.parse_args()
    read = asyncio.run(read_cases(arguments.sets))
    report(read)
    if arguments.write:
        write_weights(read)
