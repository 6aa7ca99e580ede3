"""The figures of several systems side by side, with intervals and paired tests."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import combinations, zip_longest
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from evals.cluster_scores import ClusterScores
from evals.error_types import ERROR_TYPES, ErrorType, error_types
from evals.published import Published
from evals.run_facts import Spending, unplaced_errors
from onoma_core.documents import Document
from onoma_core.resampling import Interval, difference_interval, f1_interval, holm, paired_p_value
from onoma_core.scoring import Counts, Scores, score_with_counts


class System(NamedTuple):
    """What a row of the table stands for. `value` is that of the swept setting."""

    dataset: str
    backend: str
    method: str
    value: str = ""


class Measured(NamedTuple):
    value: float
    interval: Interval


@dataclass(frozen=True)
class ScoredRun:
    """One system on one sample. Only a discovery method has `types`, and it has no `errors`."""

    seed: int
    ids: list[str]
    not_ok: int
    scores: Scores
    counts: Counts
    errors: Counter[ErrorType]
    types: ClusterScores | None
    spending: Spending | None

    @classmethod
    def of(
        cls,
        predicted: Sequence[Document],
        gold: Sequence[Document],
        labels: Collection[str],
        *,
        seed: int = 0,
        types: ClusterScores | None = None,
        spending: Spending | None = None,
        folder: Path | None = None,
    ) -> Self:
        scores, counts = score_with_counts(predicted, gold)
        errors: Counter[ErrorType] = Counter()
        if types is None:
            flawed = np.flatnonzero(2 * counts.span[:, 0] < counts.span[:, 1] + counts.span[:, 2]).tolist()
            known = frozenset(labels)
            errors.update(
                error.type for at in flawed for error in error_types(predicted[at], gold[at], known)
            )
            errors.update(unplaced_errors(folder) if folder else ())
        not_ok = sum(document.status != "ok" for document in predicted)
        return cls(seed, [document.id for document in gold], not_ok, scores, counts, errors, types, spending)


@dataclass(frozen=True)
class Row:
    """A system's runs, one per seed. Figures are their means, and counts their sums."""

    system: System
    runs: list[ScoredRun]
    published: Published | None = None

    @property
    def discovers(self) -> bool:
        return self.runs[0].types is not None

    @property
    def span_f1(self) -> Measured:
        return self._measured("span")

    @property
    def surface_f1(self) -> Measured:
        return self._measured("surface")

    @property
    def errors(self) -> dict[ErrorType, int]:
        return {kind: sum(run.errors[kind] for run in self.runs) for kind in ERROR_TYPES}

    @property
    def spending(self) -> Spending | None:
        columns = list(zip(*(astuple(run.spending) for run in self.runs if run.spending), strict=True))
        means: list = [None if None in column else fmean(column) for column in columns]
        return Spending(*means) if means else None

    def counts(self, measure: str) -> np.ndarray:
        """A sentence that several samples hold has one row, as it is one piece of evidence."""
        places = {id_: place for place, id_ in enumerate(sorted({i for run in self.runs for i in run.ids}))}
        counts = np.zeros((len(places), len(self.runs), 3), dtype=np.int64)
        for number, run in enumerate(self.runs):
            counts[[places[id_] for id_ in run.ids], number] = getattr(run.counts, measure)
        return counts.reshape(len(places), -1)

    def _measured(self, measure: str) -> Measured:
        value = fmean(getattr(run.scores, measure).f1 for run in self.runs)
        if len(self.runs) == 1:
            return Measured(value, getattr(self.runs[0].scores, f"{measure}_interval"))
        return Measured(value, f1_interval(self.counts(measure)))


class Difference(NamedTuple):
    """The second's span F1 less the first's. `p_holm` allows for the data set's other pairs."""

    first: System
    second: System
    f1: Measured
    p: float
    p_holm: float


@dataclass(frozen=True)
class Analysis:
    """`setting` is the name of the swept one."""

    rows: list[Row]
    differences: list[Difference]
    setting: str = ""

    @classmethod
    def of(cls, rows: Iterable[Row], setting: str = "") -> Self:
        rows = list(rows)
        datasets = dict.fromkeys(row.system.dataset for row in rows)
        groups = (
            [row for row in rows if row.system.dataset == name and not row.discovers] for name in datasets
        )
        return cls(rows, [difference for group in groups for difference in _differences(group)], setting)


def _differences(rows: Sequence[Row]) -> list[Difference]:
    found = []
    for first, second in filter(_comparable, combinations(rows, 2)):
        repeats = max(len(first.runs), len(second.runs))
        counts = [np.tile(row.counts("span"), repeats // len(row.runs)) for row in (first, second)]
        gap = Measured(second.span_f1.value - first.span_f1.value, difference_interval(*counts))
        found.append((first.system, second.system, gap, paired_p_value(*counts)))
    return [Difference(*pair, p) for pair, p in zip(found, holm([pair[-1] for pair in found]), strict=True)]


def _comparable(pair: tuple[Row, Row]) -> bool:
    """Whether they read the same sentences, and differ in one thing."""
    first, second = pair
    differing = sum(a != b for a, b in zip(first.system, second.system, strict=True))
    if differing != 1:
        return False
    # A whole split is read once by a zero-shot method, and once per draw by a few-shot one.
    runs = zip_longest(first.runs, second.runs, fillvalue=min(first.runs, second.runs, key=len)[0])
    return all(set(ours.ids) == set(theirs.ids) for ours, theirs in runs)
