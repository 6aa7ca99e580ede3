import numpy as np
import pytest
from scipy import stats

from onoma_core.resampling import difference_interval, f1_interval, holm, paired_p_value


def counts(size, *recalls):
    chance = np.random.default_rng(1)
    gold = chance.integers(1, 5, size)
    found = (chance.binomial(gold, recall) for recall in recalls)
    return [np.column_stack([right, right + chance.integers(0, 2, size), gold]) for right in found]


def f1(rows):
    correct, predicted, gold = rows.sum(axis=0)
    return 200 * correct / (predicted + gold)


def test_the_p_value_is_that_of_scipys_exact_permutation_test():
    first, second = counts(10, 0.5, 0.75)
    both = np.vstack([first, second])
    exact = stats.permutation_test(
        (np.arange(10), np.arange(10, 20)), lambda a, b: f1(both[a]) - f1(both[b]), permutation_type="samples"
    )
    assert 0.02 < exact.pvalue < 0.9
    assert paired_p_value(first, second) == pytest.approx(exact.pvalue, abs=0.015)
    assert paired_p_value(first, first) == 1


def test_the_intervals_are_those_of_scipys_bootstrap():
    first, second = counts(200, 0.5, 0.7)

    def by_scipy(figure):
        result = stats.bootstrap((np.arange(200),), figure, method="percentile", n_resamples=2000, rng=0)
        return pytest.approx(tuple(result.confidence_interval), abs=0.7)

    assert f1_interval(first) == by_scipy(lambda rows: f1(first[rows]))
    assert difference_interval(first, second) == by_scipy(lambda rows: f1(second[rows]) - f1(first[rows]))


def test_repeats_on_the_same_sentences_do_not_narrow_the_interval():
    (once,) = counts(50, 0.5)
    assert f1_interval(np.hstack([once] * 3)) == pytest.approx(f1_interval(once))


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
