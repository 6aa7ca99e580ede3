"""What the judge's first opinions on a corpus teach about each mention in it.

A ridge regression from the encoder's vectors to those opinions is fitted on the sample, with no gold. Each
candidate is then predicted from all the others, those of its own sentence included, and never from itself.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from agents.evidence import Evidence, Opinion, Sentence

# Time grows with the cube of this.
_MOST_CANDIDATES = 2500
_SPAN_NOISE = 1.0
_LABEL_NOISE = 0.7


class _Ridge:
    """Kernel ridge regression with a noise level for each row."""

    def __init__(
        self, similarity: np.ndarray, noise: np.ndarray, values: np.ndarray, mean: np.ndarray
    ) -> None:
        self._mean = mean
        self._precision = np.linalg.inv(similarity + np.diag(noise))
        self._weights = self._precision @ (values - mean)
        self.left_out = values - mean - self._weights / np.diag(self._precision)[:, None]

    def left_out_of_new(
        self, to_sample: np.ndarray, among: np.ndarray, noise: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        """What `left_out` would hold for further rows, had they been fitted too."""
        precision = np.linalg.inv(among + np.diag(noise) - to_sample @ self._precision @ to_sample.T)
        surprise = values - self._mean - to_sample @ self._weights
        return values - self._mean - precision @ surprise / np.diag(precision)[:, None]


def _targets(opinion: Opinion) -> tuple[tuple[np.ndarray, np.ndarray], ...]:
    """Noise and values, for spans and for labels. A span that is hardly an entity teaches no label."""
    return (
        (np.full(len(opinion.spans), _SPAN_NOISE), opinion.spans[:, None]),
        (_LABEL_NOISE / (opinion.spans + 0.01), opinion.labels),
    )


class Lessons:
    """Every sentence of the sample has candidates."""

    def __init__(self, sample: Sequence[Sentence], opinions: Sequence[Opinion]) -> None:
        ends = [end for end in accumulate(len(s.candidates) for s in sample) if end <= _MOST_CANDIDATES]
        self._rows = {
            sentence.proposal.text: slice(*rows)
            for sentence, rows in zip(sample, pairwise([0, *ends]), strict=False)
        }
        self._ridges: list[_Ridge] = []
        if not ends:
            return
        self._vectors = np.vstack([sentence.vectors for sentence in sample[: len(ends)]])
        whole = Opinion(*map(np.concatenate, zip(*opinions[: len(ends)], strict=True)))
        means = whole.spans.mean(keepdims=True), np.average(whole.labels, axis=0, weights=whole.spans)
        similarity = self._vectors @ self._vectors.T
        self._ridges = [
            _Ridge(similarity, *target, mean) for target, mean in zip(_targets(whole), means, strict=True)
        ]

    def evidence(self, sentence: Sentence, first: Opinion) -> Evidence:
        """How far the corpus puts each candidate above its average, and how strong its best rival is."""
        if rows := self._rows.get(sentence.proposal.text):
            spans, labels = (ridge.left_out[rows] for ridge in self._ridges)
        elif self._ridges:
            similarities = sentence.vectors @ self._vectors.T, sentence.vectors @ sentence.vectors.T
            spans, labels = (
                ridge.left_out_of_new(*similarities, *target)
                for ridge, target in zip(self._ridges, _targets(first), strict=True)
            )
        else:
            spans, labels = np.zeros((len(first.spans), 1)), np.zeros_like(first.labels)
        rivals = sentence.overlaps & ~np.eye(len(first.spans), dtype=bool)
        return Evidence(
            {"lessons.taught": labels},
            {"lessons.taught": spans[:, 0], "lessons.best_rival": (rivals * first.spans).max(axis=1)},
        )
