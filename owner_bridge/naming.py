"""Names for clusters with no LLM, from the words that the encoder predicted at the mask."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from owner_bridge.clustering import Labels
from owner_bridge.projection import Vectors
from owner_bridge.word_profiles import WordScores, word_profiles

_ALTERNATIVES = 4
_TYPICAL_MENTIONS = 5
_UNNAMED = "entity"


class ClusterName(NamedTuple):
    name: str
    alternatives: tuple[str, ...]
    typical_mentions: tuple[str, ...]


def name_clusters(
    labels: Labels, vectors: Vectors, mention_texts: Sequence[str], predicted_words: Sequence[WordScores]
) -> list[ClusterName]:
    """A different name for each cluster, in the order of their numbers.

    A good name is likely for the cluster's mentions, and more so than for the other clusters'.
    """
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    # By their roots, a word that suits many mentions outweighs one that is certain for a single mention.
    profiles = word_profiles(
        labels, [{word: p**0.5 for word, p in words.items()} for words in predicted_words]
    )
    totals: Counter[str] = Counter()
    for profile in profiles:
        totals.update(profile)
    scores = [
        {word: share * (share / totals[word]) ** 0.5 for word, share in profile.items()}
        for profile in profiles
    ]
    return [
        ClusterName(
            name,
            tuple(word for word in _ranked(words) if word != name)[:_ALTERNATIVES],
            _typical([mention_texts[index] for index in group.tolist()], vectors[group]),
        )
        for name, words, group in zip(_distinct_names(scores), scores, groups, strict=True)
    ]


def _ranked(scores: WordScores) -> list[str]:
    return sorted(scores, key=lambda word: (-scores[word], word))


def _distinct_names(scores: Sequence[WordScores]) -> list[str]:
    """A word goes to the cluster that scores it highest."""
    claims = sorted(
        (-score, word, index) for index, words in enumerate(scores) for word, score in words.items()
    )
    names: dict[int, str] = {}
    for _, word, index in claims:
        if index not in names and word not in names.values():
            names[index] = word
    return [names.get(index, f"{_UNNAMED} {index + 1}") for index in range(len(scores))]


def _typical(texts: Sequence[str], vectors: Vectors) -> tuple[str, ...]:
    """The most frequent strings among the half of the mentions that is nearest the centre."""
    nearest_first = np.argsort(np.linalg.norm(vectors - vectors.mean(axis=0), axis=1), kind="stable")
    central = nearest_first[: max(len(texts) // 2, 2 * _TYPICAL_MENTIONS)]
    return tuple(
        text for text, _ in Counter(texts[index] for index in central).most_common(_TYPICAL_MENTIONS)
    )
