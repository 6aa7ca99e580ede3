"""Scores of predicted types against gold ones, when the two sets of names have nothing in common.

The protocol is OWNER's (Genest et al., 2024). Spans with equal boundaries are paired. A missed or a spurious
span is paired with a placeholder, `None` here, which counts as one more class on its side.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma_core.documents import Document, Span
from onoma_core.scoring import paired

# A cell with more than this share of all pairs keeps its row and its column close together.
_LINKING_SHARE = 0.01


class TypePair(NamedTuple):
    gold: str | None
    predicted: str | None


@dataclass(frozen=True, slots=True)
class ClusterScores:
    """AMI (with the arithmetic mean of the entropies) and ARI are 0 by chance and 1 at best."""

    ami: float
    ari: float
    predicted_types: int
    gold_types: int


class Confusion(NamedTuple):
    """`counts` has a row for each gold type and a column for each predicted one. Placeholders come last."""

    counts: NDArray[np.int64]
    gold_types: list[str | None]
    predicted_types: list[str | None]


def type_pairs(predicted: Sequence[Document], gold: Sequence[Document]) -> list[TypePair]:
    """Pair the spans of documents that come in the same order."""
    pairs: list[TypePair] = []
    for answer, truth in paired(predicted, gold):
        found, wanted = _labels_by_span(answer), _labels_by_span(truth)
        for span in sorted(found.keys() | wanted.keys()):
            pairs += map(TypePair._make, product(wanted.get(span, [None]), found.get(span, [None])))
    return pairs


def cluster_scores(predicted: Sequence[Document], gold: Sequence[Document]) -> ClusterScores:
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

    pairs = type_pairs(predicted, gold)
    gold_types, rows = _numbered(pair.gold for pair in pairs)
    predicted_types, columns = _numbered(pair.predicted for pair in pairs)
    # scikit-learn calls one class on each side a perfect match, even if that class is the placeholder.
    any_span_found = any(None not in pair for pair in pairs)
    return ClusterScores(
        ami=float(adjusted_mutual_info_score(rows, columns)) if any_span_found else 0.0,
        ari=float(adjusted_rand_score(rows, columns)) if any_span_found else 0.0,
        predicted_types=len(set(predicted_types) - {None}),
        gold_types=len(set(gold_types) - {None}),
    )


def confusion_matrix(predicted: Sequence[Document], gold: Sequence[Document]) -> Confusion:
    """Matching types lie on the diagonal, and types that are confused with each other lie side by side."""
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    pairs = type_pairs(predicted, gold)
    if not pairs:
        return Confusion(np.zeros((0, 0), dtype=np.int64), [], [])
    gold_types, rows = _numbered(pair.gold for pair in pairs)
    predicted_types, columns = _numbered(pair.predicted for pair in pairs)
    size = max(len(gold_types), len(predicted_types))
    square = np.zeros((size, size), dtype=np.int64)
    np.add.at(square, (rows, columns), 1)
    _, column_of_row = linear_sum_assignment(square, maximize=True)
    order = reverse_cuthill_mckee(csr_matrix(square[:, column_of_row] > _LINKING_SHARE * len(pairs)))
    row_order = _shown(order, gold_types)
    column_order = _shown(column_of_row[order], predicted_types)
    return Confusion(
        square[np.ix_(row_order, column_order)],
        [gold_types[row] for row in row_order],
        [predicted_types[column] for column in column_order],
    )


def _labels_by_span(document: Document) -> dict[Span, list[str | None]]:
    labels: dict[Span, list[str | None]] = defaultdict(list)
    for entity in document.entities:
        labels[entity.span].append(entity.label)
    return labels


def _numbered(labels: Iterable[str | None]) -> tuple[list[str | None], list[int]]:
    """The distinct labels, and each label's index among them."""
    numbers: dict[str | None, int] = {}
    indices = [numbers.setdefault(label, len(numbers)) for label in labels]
    return list(numbers), indices


def _shown(order: Iterable[int], types: list[str | None]) -> list[int]:
    """The order without the square's padding, and with the placeholder last."""
    return sorted((index for index in order if index < len(types)), key=lambda index: types[index] is None)
