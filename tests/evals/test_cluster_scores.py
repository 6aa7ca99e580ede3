import numpy as np
import pytest

from evals.cluster_scores import ClusterScores, cluster_scores, confusion_matrix, type_pairs
from evals.owner_speed import authors_search
from onoma_core.documents import Document, Entity
from onoma_core.errors import InputError


def typed(labels: str) -> list[Document]:
    """One document, with an entity at each place where `labels` has no space."""
    entities = (Entity(index, index + 1, "x", label) for index, label in enumerate(labels) if label != " ")
    return [Document("1", "x" * len(labels), tuple(entities))]


def test_the_names_of_types_do_not_matter() -> None:
    assert cluster_scores(typed("112233"), typed("bbaacc")) == ClusterScores(1.0, 1.0, 3, 3)


def test_missed_and_spurious_spans_meet_a_placeholder() -> None:
    assert type_pairs(typed("1 2"), typed("ab ")) == [("a", "1"), ("b", None), (None, "2")]
    scores = cluster_scores(typed("11 22 1"), typed("aaabbb "))
    assert 0 < scores.ami < 0.5
    assert (scores.predicted_types, scores.gold_types) == (2, 2)


@pytest.mark.parametrize("gold", ["aaa", "   "])
def test_finding_nothing_scores_zero(gold: str) -> None:
    scores = cluster_scores(typed("   "), typed(gold))
    assert (scores.ami, scores.ari) == (0, 0)
    assert confusion_matrix(typed("   "), typed(gold)).counts.sum() == len(gold.strip())


def test_other_documents_are_refused() -> None:
    with pytest.raises(InputError, match="same documents"):
        cluster_scores([], typed("a"))
    with pytest.raises(InputError, match="texts of predicted"):
        cluster_scores(typed("11"), typed("a"))


def test_the_confusion_matrix_has_matches_on_the_diagonal_and_placeholders_last() -> None:
    counts, gold, predicted = confusion_matrix(typed(" 3111322223333"), typed("b aaaabbbbcccc"))
    assert (gold[-1], predicted[-1]) == (None, None)
    assert set(zip(gold, predicted, strict=True)) == {("a", "1"), ("b", "2"), ("c", "3"), (None, None)}
    assert counts.sum() == 14
    assert counts[gold.index("a"), predicted.index("3")] == 1


def test_the_authors_search_finds_clear_clusters(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("evals.owner_speed._AUTHORS_GRID", (2, 4, 6))
    generator = np.random.default_rng(0)
    points = 10 * np.eye(20)[np.arange(100) % 4] + generator.normal(size=(100, 20))
    assert np.bincount(authors_search(points.astype(np.float32), seed=0)).tolist() == [25] * 4
