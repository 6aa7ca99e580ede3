"""What the encoder predicts at the masks, summed up for each cluster."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from owner_bridge.clustering import Clustering, Labels

WordScores = Mapping[str, float]

_SAME_MEANING_DISTANCE = 0.2
_PLURAL_ENDINGS = (("ies", "y"), ("men", "man"), ("people", "person"), ("s", ""), ("es", ""))
# They fit the templates whatever the mention is.
_EMPTY_WORDS = {
    *("thing", "something", "anything", "stuff", "one", "name", "word", "term", "way", "type", "kind"),
    *("sort", "form", "reason", "means", "else", "other", "combination", "thereof", "example", "part"),
    *("source", "entity", "subject", "object", "item", "matter", "information", "factor"),
    *("and", "but", "the", "for", "with", "not", "just", "even", "also", "some", "such", "like"),
    *("that", "this", "those", "there", "what", "you", "they", "yes", "maybe", "perhaps", "especially"),
}


def word_profiles(labels: Labels, predicted_words: Sequence[WordScores]) -> list[dict[str, float]]:
    """For each cluster, the mean probability of each word, with plurals counted as their singulars."""
    vocabulary = {word.lower() for words in predicted_words for word in words} | _EMPTY_WORDS
    singulars = {word: _singular(word, vocabulary) for word in vocabulary}
    sizes = np.bincount(labels).tolist()
    profiles: list[dict[str, float]] = [defaultdict(float) for _ in sizes]
    for label, words in zip(labels.tolist(), predicted_words, strict=True):
        for written, probability in words.items():
            word = singulars[written.lower()].replace("isation", "ization")
            if probability > 0 and len(word) > 2 and word not in _EMPTY_WORDS:
                profiles[label][word] += probability / sizes[label]
    return [dict(profile) for profile in profiles]


def merge_synonyms(clustering: Clustering, predicted_words: Sequence[WordScores]) -> Clustering:
    """Join the clusters that the encoder describes in the same words, such as parties and their acronyms."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import pdist

    if clustering.k < 2:
        return clustering
    profiles = word_profiles(clustering.labels, predicted_words)
    words = sorted({word for profile in profiles for word in profile})
    if not words:
        return clustering
    roots = np.sqrt([[profile.get(word, 0.0) for word in words] for profile in profiles])
    tree = linkage(np.nan_to_num(pdist(roots, "cosine"), nan=1.0), "complete")
    return clustering.merged(fcluster(tree, _SAME_MEANING_DISTANCE, "distance"))


def _singular(word: str, vocabulary: Collection[str]) -> str:
    if word in ("news", "means") or word.endswith("ss"):
        return word
    stems = (
        word.removesuffix(plural) + singular for plural, singular in _PLURAL_ENDINGS if word.endswith(plural)
    )
    return next((stem for stem in stems if stem in vocabulary), word)
