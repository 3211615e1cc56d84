import itertools

import numpy as np
import pytest
from scipy import stats

from episodic_aif.evaluation.statistics import bootstrap_interval, interquartile_mean


@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 8, 11])
def test_the_interquartile_mean_is_scipys_trimmed_mean(count):
    values = np.random.default_rng(count).exponential(size=(3, count))
    assert interquartile_mean(values, axis=1) == pytest.approx(stats.trim_mean(values, 0.25, axis=1))


def test_one_wild_seed_in_five_does_not_move_it():
    assert interquartile_mean([1, 2, 3, 4, 1e9]) == 3


def test_five_seeds_give_the_interval_of_all_possible_resamples():
    values = [-3.0, 1.0, 2.0, 7.0, 20.0]
    every = stats.trim_mean(list(itertools.product(values, repeat=5)), 0.25, axis=1)
    assert bootstrap_interval(values, 200_000) == pytest.approx((10 / 3, *np.quantile(every, [0.025, 0.975])))


def test_many_seeds_give_scipys_percentile_interval():
    values = np.random.default_rng(0).normal(size=40)
    theirs = stats.bootstrap(
        (values,),
        lambda sample, axis: stats.trim_mean(sample, 0.25, axis),
        confidence_level=0.8,
        method="percentile",
        random_state=np.random.default_rng(1),
    )
    assert bootstrap_interval(values, confidence=0.8)[1:] == pytest.approx(
        theirs.confidence_interval, abs=0.01
    )


def test_an_interval_depends_on_its_seed_and_not_on_the_order_of_the_values():
    values = np.random.default_rng(0).normal(size=12)
    assert bootstrap_interval(values, 200) == bootstrap_interval(values[::-1], 200)
    assert bootstrap_interval(values, 200) != bootstrap_interval(values, 200, seed=1)


@pytest.mark.parametrize("values", [[], [1.0, np.nan], [[1.0, 2.0]]])
def test_values_without_an_interval_are_refused(values):
    with pytest.raises(ValueError, match="one finite value"):
        bootstrap_interval(values)
