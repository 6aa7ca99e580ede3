import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from agents.feature_mining import mine_features, mutual_information
from agents.retrieval import Pool, shrunk_counts
from onoma_core.documents import Mention
from onoma_core.settings import Settings
from prompts.cmas import Demonstration


@pytest.mark.parametrize(
    ("pool", "counts"),
    [(0, (0, 0)), (1, (1, 1)), (4, (2, 1)), (50, (16, 5)), (500, (50, 16)), (900, (50, 16))],
)
def test_counts_shrink_with_the_pool(pool, counts):
    assert shrunk_counts(pool, Settings()) == counts


def test_the_most_agreed_of_the_nearest_are_retrieved_but_never_the_target():
    scores = [1.0, 0.2, 0.8, 0.6, 0.8, 1.0, 1.0, 1.0, 1.0]
    shown = [Demonstration(f"Text {number}", (), score) for number, score in enumerate(scores)]
    pool = Pool(shown, np.linspace(1, 0, len(scores))[:, None])
    found = pool.retrieve("text  0", np.ones(1), Settings(demonstrations=24))
    assert [demonstration.text for demonstration, _ in found] == ["Text 2", "Text 4", "Text 3"]


def test_mutual_information_agrees_with_scikit_learn():
    word, label = [1, 1, 1, 0, 0, 0, 0], [1, 1, 0, 1, 1, 0, 0]
    assert mutual_information(2, 3, 4, 7) == pytest.approx(mutual_info_score(word, label))


def test_features_are_the_words_that_go_with_a_label():
    inside = [
        Demonstration(f"The mayor said {name} won", (Mention(name, "PER"),), 1) for name in ("Al", "Bo")
    ]
    outside = [Demonstration("Nobody said who won, or said why", (), 0)] * 4
    features = mine_features(inside + outside, ["PER", "LOC"])
    assert features["PER"][0] == "mayor"
    assert not {"said", "The", "Nobody"} & set(features["PER"])
    assert features["LOC"] == []


def test_the_other_retrieval_strategies():
    pool = Pool([Demonstration(str(number), (), 1) for number in range(40)], np.linspace(1, 0, 40)[:, None])

    def retrieved(retrieval, seed=0):
        settings = Settings(retrieval=retrieval, neighbours=8, demonstrations=4, shrink=False, seed=seed)
        return [int(shown.text) for shown, _ in pool.retrieve("target", np.ones(1), settings)]

    assert retrieved("nearest") == [3, 2, 1, 0]
    assert {number for seed in range(30) for number in retrieved("random-neighbours", seed)} == set(range(8))
    assert max(retrieved("random")) >= 8
    assert retrieved("random") == retrieved("random") != retrieved("random", seed=1)
