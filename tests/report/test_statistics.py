import itertools

import numpy as np
import pytest
from scipy import stats

from episodic_aif.evaluation.statistics import bootstrap_interval, interquartile_mean, task_interval


@pytest.mark.parametrize(
    ("count", "kept"), [(1, [0]), (3, [0, 1, 2]), (4, [1, 2]), (5, [1, 2, 3]), (8, [2, 3, 4, 5])]
)
def test_the_interquartile_mean_drops_a_quarter_rounded_down_at_each_end(count, kept):
    values = np.random.default_rng(count).exponential(size=(3, count))
    assert interquartile_mean(values, axis=1) == pytest.approx(np.sort(values)[:, kept].mean(1))


def test_one_wild_seed_in_five_does_not_move_it():
    assert interquartile_mean([1, 2, 3, 4, 1e9]) == 3


def test_five_seeds_give_the_interval_of_all_possible_resamples():
    values = [-3.0, 1.0, 2.0, 7.0, 20.0]
    every = stats.trim_mean(list(itertools.product(values, repeat=5)), 0.25, axis=1)
    assert bootstrap_interval(values, 200_000) == pytest.approx((10 / 3, *np.quantile(every, [0.025, 0.975])))


def test_tasks_are_resampled_with_their_variants_together():
    """100 tasks, of which half pass: the interval is the binomial's, however many variants each has."""
    passed, tasks = np.arange(100).repeat(3) % 2, np.arange(100).repeat(3).astype(str)
    assert task_interval(passed, tasks) == pytest.approx(
        (0.5, *stats.binom.interval(0.95, 100, 0.5) / np.array(100)), abs=0.011
    )


def test_a_task_weighs_as_much_as_it_has_arenas():
    assert task_interval([1, 1, 1, 0], ["a", "a", "a", "b"]).value == 0.75


def test_an_interval_depends_on_its_seed_and_not_on_the_order_of_the_values():
    values = np.random.default_rng(0).normal(size=12)
    assert bootstrap_interval(values, 200) == bootstrap_interval(values[::-1], 200)
    assert bootstrap_interval(values, 200) != bootstrap_interval(values, 200, seed=1)


@pytest.mark.parametrize("values", [[], [1.0, np.nan], [[1.0, 2.0]]])
def test_values_without_an_interval_are_refused(values):
    with pytest.raises(ValueError, match="one finite value"):
        bootstrap_interval(values)
