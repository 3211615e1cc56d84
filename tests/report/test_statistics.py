"""Intervals, and how often they take noise for a difference."""

import numpy as np
import pytest
from scipy import stats

from episodic_aif.cli.tune import _with_interval
from episodic_aif.evaluation.memory_choices import TESTS
from episodic_aif.evaluation.report import memory
from episodic_aif.evaluation.report.arena_tables import lead
from episodic_aif.evaluation.report.content import Intervals
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.statistics import Estimate, mean_interval, ratio_interval
from episodic_aif.stages.tuning.final import Arm, judge

RUNS = 1000
ARENAS = [f"arena-{k}" for k in range(8)]


def noise(rng, seeds, tasks=ARENAS):
    """By task and seed. A lucky seed is better at every task."""
    luck = rng.uniform(0.2, 0.6, seeds)
    return {task: dict(enumerate(luck + rng.uniform(0, 0.2, seeds))) for task in tasks}


def by_seed(rng, seeds):
    return Intervals(0.95).over_seeds(dict(enumerate(rng.normal(size=seeds))), "number").side_of(0)


def by_arena(rng, seeds):
    return lead(Intervals(0.95), noise(rng, seeds), noise(rng, seeds), ARENAS).side_of(0)


def by_task_with_one_seed(rng, tasks):
    variants = [f"01-{task:02}-{variant:02}" for task in range(1, tasks + 1) for variant in (1, 2, 3)]
    own, theirs = (
        {name: {0: rate} for name, rate in zip(variants, rng.random(tasks).repeat(3), strict=True)}
        for _ in range(2)
    )
    return lead(Intervals(0.95), own, theirs, variants).side_of(0)


def steps_on_a_return(rng, seeds):
    own, theirs = (
        {(task, seed, 1): steps for task, each in noise(rng, seeds).items() for seed, steps in each.items()}
        for _ in range(2)
    )
    return memory._contrast(TESTS["second-visit"].measures[0], own, theirs, Scores()).side_of(1)


def tuning_final(rng, seeds):
    defaults, *finalists = (Arm(trial, {}, rng.normal(size=seeds).tolist()) for trial in (None, 1, 2))
    return judge(range(seeds), defaults, finalists, 0.95).improved


@pytest.mark.parametrize("count", [2, 3, 5, 10])
@pytest.mark.parametrize(
    "differs", [by_seed, by_arena, by_task_with_one_seed, steps_on_a_return, tuning_final]
)
def test_noise_is_taken_for_a_difference_in_one_run_of_twenty(differs, count):
    rng = np.random.default_rng(count)
    assert 0.03 <= np.mean([bool(differs(rng, count)) for _ in range(RUNS)]) <= 0.07


def test_a_mean_has_students_interval():
    values = [-3.0, 1.0, 2.0, 7.0, 20.0]
    assert mean_interval(values, 0.9) == pytest.approx(
        (5.4, *stats.ttest_1samp(values, 0).confidence_interval(0.9))
    )


@pytest.mark.parametrize("values", [[0.3], [0.3] * 5, [0.1 + 0.2, 0.3, 0.7 - 0.4], [0.0, 0.0]])
def test_an_interval_of_no_width_is_none(values):
    estimate = mean_interval(values)
    assert estimate == Estimate(pytest.approx(values[0]))
    assert not estimate.above(-1)
    assert not estimate.below(1)


def test_a_lead_that_is_the_same_in_every_seed_wins_no_final():
    assert not judge([0, 1], Arm(None, {}, [0.5, 0.25]), [Arm(1, {}, [0.75, 0.5])], 0.95).improved


@pytest.mark.parametrize(("leads", "shown"), [([1, 3], "[-10.7"), ([2, 2], "no interval")])
def test_compare_prints_an_interval_only_where_there_is_one(leads, shown):
    assert shown in _with_interval(mean_interval(leads)._asdict(), "reward", 10)


def test_a_task_weighs_as_much_as_it_has_arenas():
    assert ratio_interval([1, 1, 1, 0], [1] * 4, "aaab").value == 0.75


def test_a_shares_interval_stays_within_what_is_possible():
    assert Intervals(0.95).over_seeds({0: 0.1, 1: 0.9}, "share").interval == (0, 1)


@pytest.mark.parametrize("values", [[], [1.0, np.nan], [[1.0, 2.0]]])
def test_values_without_a_mean_are_refused(values):
    with pytest.raises(ValueError, match="finite values"):
        mean_interval(values)
