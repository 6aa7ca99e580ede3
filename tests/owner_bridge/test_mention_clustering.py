import math
from pathlib import Path

import numpy as np
import pytest

from evals.confusion_plot import draw_confusion_matrix
from onoma_core.errors import InputError
from owner_bridge.bic import Search, bic, ternary_search
from owner_bridge.clustering import cluster
from owner_bridge.encoder import concatenated
from owner_bridge.naming import name_clusters
from owner_bridge.pictures import draw_bic_curve, draw_mention_map
from owner_bridge.views import View, cluster_views, standard_views

SIZES = [80, 60, 40, 30]
TYPES = np.repeat(range(len(SIZES)), SIZES)
TEXTS = [f"mention {index}" for index in range(len(TYPES))]
WORDS = [{["city", "gene", "band", "film"][index]: 0.5} for index in TYPES]


def blobs(noise: float = 0.3) -> np.ndarray:
    generator = np.random.default_rng(0)
    return generator.normal(size=(len(SIZES), 100))[TYPES] + noise * generator.normal(size=(len(TYPES), 100))


@pytest.mark.parametrize("search", ["ternary", "brute-force"])
def test_the_search_finds_the_types_and_numbers_them_by_size(search: Search) -> None:
    clustering = cluster(blobs(), search=search)
    assert clustering.labels.tolist() == TYPES.tolist()
    assert min(clustering.bic_by_k, key=clustering.bic_by_k.get) == clustering.k == 4


@pytest.mark.parametrize("lowest", [1, 2, 7, 10, 33, 50])
def test_ternary_search_reaches_the_minimum_even_beyond_its_first_interval(lowest: int) -> None:
    curve = ternary_search(lambda k: abs(k - lowest), first_high=10, most=50)
    assert min(curve, key=curve.__getitem__) == lowest
    assert len(curve) < 30


def test_the_authors_penalty_counts_a_fifth_of_the_points() -> None:
    assert bic(2000, 1000, 3, "paper") == pytest.approx(1000 * math.log(2) + 3 * math.log(1000))
    assert bic(2000, 1000, 3, "authors") == pytest.approx(200 * math.log(2) + 3 * math.log(200))


def test_a_fixed_k_is_kept_as_far_as_the_points_differ() -> None:
    assert cluster(blobs(), k=7).k == 7
    assert cluster(blobs(noise=0), k=7).k == 4
    with pytest.raises(InputError, match="at least 1"):
        cluster(blobs(), k=0)


@pytest.mark.parametrize("count", [0, 1, 2, 40])
def test_no_mentions_one_mention_and_all_alike(count: int) -> None:
    vectors, texts, words = np.ones((count, 80)), ["Bergen"] * count, [{"city": 0.5}] * count
    result = cluster_views([View(vectors)], texts, words)
    assert cluster(vectors).labels.tolist() == result.clustering.labels.tolist() == [0] * count
    names = name_clusters(result.clustering.labels, result.vectors, texts, words)
    assert names == ([("city", (), ("Bergen",))] if count else [])


def test_an_empty_corpus_has_no_clusters() -> None:
    nothing = concatenated([])
    assert cluster_views(standard_views(nothing.states, np.zeros(0)), [], nothing.words).clustering.k == 0


def test_an_extra_view_separates_what_the_others_cannot_even_with_gaps() -> None:
    two_types_alike = blobs()
    two_types_alike[TYPES == 3] = two_types_alike[TYPES == 2][:30]
    extra = np.eye(4)[TYPES]
    extra[:20] = 0
    result = cluster_views([View(two_types_alike), View(extra)], TEXTS, WORDS)
    assert result.clustering.labels.tolist() == TYPES.tolist()


def test_clusters_with_the_same_words_merge_unless_k_is_given() -> None:
    views = [View(blobs())]
    words = [{["party", "gene", "parties", "film"][index]: 0.5} for index in TYPES]
    result = cluster_views(views, TEXTS, words)
    assert result.clustering.labels.tolist() == np.array([0, 1, 0, 2])[TYPES].tolist()
    assert cluster_views(views, TEXTS, words, k=4).clustering.k == 4


def test_views_of_the_wrong_length_are_refused() -> None:
    with pytest.raises(InputError, match="a row for all"):
        cluster_views([View(blobs()[:5])], TEXTS, WORDS)


def test_names_are_specific_singular_and_distinct() -> None:
    words = [
        {"things": 0.5, "place": 0.2, "cities": 0.1, "city": 0.1},
        {"place": 0.3, "river": 0.1},
        {"place": 0.25, "lake": 0.02},
        {},
    ]
    names = name_clusters(np.arange(4), np.eye(4, dtype=np.float32), list("abcd"), words)
    assert [name.name for name in names] == ["city", "place", "lake", "entity 4"]
    assert names[1].alternatives == ("river",)


@pytest.mark.parametrize("count", [0, 1, 20])
def test_pictures_take_any_type_names(count: int, tmp_path: Path) -> None:
    names = [["$\\broken{$", "_hidden", "人名", "long " * 30][index % 4] for index in range(count)]
    draw_bic_curve(dict.fromkeys(range(1, count), 1.0), 1, tmp_path / "bic.png")
    draw_mention_map(blobs()[:count], names, tmp_path / "map.png")
    types = names[:4]
    draw_confusion_matrix(np.eye(len(types), dtype=np.int64), types, types, tmp_path / "confusion.png")
    assert [path.read_bytes()[1:4] for path in tmp_path.iterdir()] == [b"PNG"] * 3
