"""Speed of mention encoding and clustering, beside the procedures of OWNER's authors.

python -m evals.owner_speed search crossner-ai
python -m evals.owner_speed encoding crossner-ai
python -m evals.owner_speed scale crossner-ai --mentions 100000
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from evals.datasets import load_dataset, sample
from onoma_core.documents import Document
from onoma_core.errors import OnomaError
from onoma_core.pretrained import load_pretrained
from onoma_core.settings import make_settings
from owner_bridge.bic import bic
from owner_bridge.clustering import Labels, cluster
from owner_bridge.encoder import EncodedMentions, MentionEncoder, concatenated
from owner_bridge.masked_model import PAPER_READING, VIEWS_READING
from owner_bridge.prompt_rows import MarkedText
from owner_bridge.views import cluster_views, standard_views

Result = TypeVar("Result")

_AUTHORS_GRID = range(2, 31, 2)
_AUTHORS_FOLDS = 5
_AUTHORS_RESTARTS = 10
_RESAMPLING_NOISE = 0.3


class Mentions(NamedTuple):
    sentences: list[MarkedText]
    texts: list[str]
    labels: list[str]


def authors_search(vectors: NDArray[np.float32], seed: int) -> Labels:
    """A five-fold grid search: the error comes from the four training folds, and n from the fifth."""
    from sklearn.cluster import KMeans
    from sklearn.model_selection import KFold

    def fit(k: int, points: NDArray[np.float32]) -> Any:
        return KMeans(k, n_init=_AUTHORS_RESTARTS, random_state=seed).fit(points)

    def summed_bic(k: int) -> float:
        folds = KFold(_AUTHORS_FOLDS).split(vectors)
        return sum(
            bic(fit(k, vectors[train]).inertia_, len(held_out), k, "paper") for train, held_out in folds
        )

    largest_k = len(vectors) // 2
    return fit(min((k for k in _AUTHORS_GRID if k <= largest_k), key=summed_bic), vectors).labels_


def compare_searches(mentions: Mentions, seed: int) -> None:
    from sklearn.metrics import adjusted_mutual_info_score

    encoded = _encode(MentionEncoder(reading=PAPER_READING), mentions.sentences)
    vectors = encoded.states[:, 0].astype(np.float32)
    cluster(vectors, k=2)  # Keeps imports out of the timings.
    searches: dict[str, Callable[[], Labels]] = {
        "authors": lambda: authors_search(vectors, seed),
        "ternary": lambda: cluster(vectors, seed=seed).labels,
        "brute force": lambda: cluster(vectors, search="brute-force", seed=seed).labels,
    }
    for name, search in searches.items():
        labels, seconds = _timed(search)
        ami = 100 * adjusted_mutual_info_score(mentions.labels, labels)
        print(f"  {name:<12} {seconds:7.2f} s  k = {len(set(labels)):<3} AMI {ami:.1f}")


def compare_encodings(mentions: Mentions) -> None:
    for reading in (PAPER_READING, VIEWS_READING):
        one_by_one = [replace(reading, templates=(template,), packed=False) for template in reading.templates]
        passes = sum(_encoding_seconds(MentionEncoder(reading=each), mentions) for each in one_by_one)
        packed = _encoding_seconds(MentionEncoder(reading=replace(reading, packed=True)), mentions)
        print(
            f"  {reading.templates}: one by one {passes:.1f} s, packed {packed:.1f} s, {passes / packed:.1f}x"
        )


def measure_scale(mentions: Mentions, count: int, seed: int) -> None:
    """Real mentions are resampled with noise, and each copy counts as a new string."""
    from sentence_transformers import SentenceTransformer

    encoded = _encode(MentionEncoder(), mentions.sentences)
    text_vectors = load_pretrained(SentenceTransformer, make_settings().embedder).encode(mentions.texts)
    generator = np.random.default_rng(seed)
    originals = generator.integers(len(mentions.texts), size=count)
    views = standard_views(encoded.states[originals], text_vectors[originals])
    for vectors, _ in views:
        spread = _RESAMPLING_NOISE * vectors[:1000].std(axis=0, dtype=np.float32)
        for chunk in np.array_split(vectors, 100):
            chunk += spread * generator.standard_normal(chunk.shape, dtype=np.float32)
    texts = [str(index) for index in range(count)]
    words = [encoded.words[original] for original in originals]
    result, seconds = _timed(partial(cluster_views, views, texts, words, seed=seed))
    print(f"  {count:,} mentions, several views: {seconds:.1f} s, k = {result.clustering.k}")
    clustering, seconds = _timed(partial(cluster, views[0].vectors, seed=seed))
    print(f"  {count:,} mentions, one mask state: {seconds:.1f} s, k = {clustering.k}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit
    print(f"  peak memory of the whole process: {peak / 1e9:.2f} GB")


def _encode(encoder: MentionEncoder, sentences: Sequence[MarkedText]) -> EncodedMentions:
    return concatenated(encoder.encode(sentences))


def _encoding_seconds(encoder: MentionEncoder, mentions: Mentions) -> float:
    encoder.encode(mentions.sentences[:2])  # The first pass is slow.
    return _timed(partial(encoder.encode, mentions.sentences))[1]


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def _gold_mentions(documents: Sequence[Document]) -> Mentions:
    entities = [entity for document in documents for entity in document.entities]
    return Mentions(
        [MarkedText(document.text, [entity.span for entity in document.entities]) for document in documents],
        [entity.text for entity in entities],
        [entity.label for entity in entities],
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=["search", "encoding", "scale"])
    parser.add_argument("datasets", nargs="+", help="their test splits are used, with gold spans")
    parser.add_argument("--limit", type=int, default=200, help="sentences from each data set (default 200)")
    parser.add_argument("--mentions", type=int, default=100_000, help="for scale (default 100000)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    for name in options.datasets:
        try:
            documents = sample(load_dataset(name).split("test"), options.limit, options.seed)
        except OnomaError as error:
            parser.error(str(error))
        mentions = _gold_mentions(documents)
        print(f"{name}: {len(documents):,} sentences, {len(mentions.texts):,} mentions")
        if options.benchmark == "search":
            compare_searches(mentions, options.seed)
        elif options.benchmark == "encoding":
            compare_encodings(mentions)
        else:
            measure_scale(mentions, options.mentions, options.seed)


if __name__ == "__main__":
    main()
