"""Chooses a sentence's demonstrations: by default, the neighbours that the model agreed on most."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt

import numpy as np

from onoma_core.settings import Settings
from prompts.cmas import Demonstration
from prompts.rendering import one_line

# The pool size for which the paper chose its 50 neighbours and 16 demonstrations.
_FULL_POOL = 500


def shrunk_counts(pool: int, settings: Settings) -> tuple[int, int]:
    """How many neighbours and demonstrations to take. The 50 nearest of 50 would ignore similarity."""
    if not settings.shrink:
        neighbours = min(settings.neighbours, pool)
        return neighbours, min(settings.demonstrations, neighbours)
    scale = sqrt(min(pool / _FULL_POOL, 1))
    neighbours = min(ceil(settings.neighbours * scale), ceil(pool / 2))
    return neighbours, min(ceil(settings.demonstrations * scale - 0.5), neighbours)


@dataclass(frozen=True)
class Pool:
    demonstrations: Sequence[Demonstration]
    vectors: np.ndarray
    features: Sequence[str] = ()

    @cached_property
    def _wordings(self) -> list[str]:
        return [one_line(shown.text).casefold() for shown in self.demonstrations]

    def retrieve(
        self, text: str, vector: np.ndarray, settings: Settings
    ) -> list[tuple[Demonstration, float]]:
        """Demonstrations with their similarity. Ties of votes go to the more similar, then the earlier."""
        wording = one_line(text).casefold()
        similarity = self.vectors @ vector
        others = [i for i in np.argsort(-similarity, kind="stable") if self._wordings[i] != wording]
        neighbours, count = shrunk_counts(len(others), settings)
        if settings.retrieval == "voted":
            chosen = sorted(others[:neighbours], key=lambda index: -self.demonstrations[index].score)[:count]
        elif settings.retrieval == "nearest":
            chosen = others[:count][::-1]
        else:
            among = sorted(others) if settings.retrieval == "random" else others[:neighbours]
            chosen = random.Random(f"{settings.seed} {text}").sample(among, count)
        return [(self.demonstrations[index], float(similarity[index])) for index in chosen]
