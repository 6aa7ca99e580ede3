"""Mines each label's type-related features from the model's own annotations, and pseudo-labels the pool."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import log

import numpy as np
import regex

from onoma_core.embeddings import Embedder
from prompts.cmas import FEATURES_PER_SENTENCE, Demonstration

FEATURES_PER_LABEL = 10
# A feature occurs at most this many times as often outside its label's sentences as inside them.
MAX_OUTSIDE_RATIO = 3
# Scripts without spaces give pairs of characters.
_CONTENT_WORD = regex.compile(r"[\p{Han}\p{Katakana}]{2}|\b(?:(?!\p{Han})[\p{L}\p{M}]){2,}\b")


def _content_words(text: str) -> list[str]:
    """The words of two or more letters that are not English stop words."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return [word for word in _CONTENT_WORD.findall(text) if word.lower() not in ENGLISH_STOP_WORDS]


def mutual_information(both: int, with_word: int, with_label: int, total: int) -> float:
    """Between "holds the word" and "holds the label", from counts of sentences."""
    without_word, without_label = total - with_word, total - with_label
    cells = (
        (both, with_word, with_label),
        (with_word - both, with_word, without_label),
        (with_label - both, without_word, with_label),
        (without_word - with_label + both, without_word, without_label),
    )
    return sum(joint / total * log(joint * total / (row * column)) for joint, row, column in cells if joint)


def mine_features(pool: Sequence[Demonstration], labels: Sequence[str]) -> dict[str, list[str]]:
    sentences = [_content_words(shown.text) for shown in pool]
    occurrences = Counter(word for words in sentences for word in words)
    sentences_with = Counter(word for words in sentences for word in set(words))
    features: dict[str, list[str]] = {}
    for label in labels:
        inside = [
            words
            for words, shown in zip(sentences, pool, strict=True)
            if any(mention.label == label for mention in shown.mentions)
        ]
        occurrences_inside = Counter(word for words in inside for word in words)
        both = Counter(word for words in inside for word in set(words))
        # Rounded, so that ties fall alike whatever the machine's logarithm.
        ranked = sorted(
            (-round(mutual_information(both[word], sentences_with[word], len(inside), len(pool)), 9), word)
            for word, count in occurrences_inside.items()
            if (occurrences[word] - count) / count <= MAX_OUTSIDE_RATIO
        )
        features[label] = [word for _, word in ranked[:FEATURES_PER_LABEL]]
    return features


async def with_pseudo_labels(
    pool: Sequence[Demonstration], mined: Sequence[str], embedder: Embedder
) -> list[Demonstration]:
    """Give each sentence the features that lie nearest to any of its words."""
    if not mined:
        return list(pool)
    sentences = [_content_words(shown.text) for shown in pool]
    vocabulary = sorted({word for words in sentences for word in words})
    # Between unit vectors, the highest product is the least Euclidean distance.
    products = await embedder.embed(vocabulary) @ (await embedder.embed(mined)).T
    closeness = dict(zip(vocabulary, products, strict=True))

    def nearest(words: list[str]) -> tuple[str, ...]:
        order = np.argsort(-np.max([closeness[word] for word in words], axis=0), kind="stable")
        return tuple(mined[index] for index in order[:FEATURES_PER_SENTENCE])

    return [
        replace(shown, features=nearest(words)) if words else shown
        for shown, words in zip(pool, sentences, strict=True)
    ]
