import itertools

import numba
import numpy as np
import pytest
import torch

from episodic_aif import UserError
from episodic_aif.agents.navigator.belief.body import BODY
from episodic_aif.agents.navigator.choice import guidance, network, pool, terms
from episodic_aif.agents.navigator.choice.curriculum import KINDS, Curriculum, Task, draw_tasks
from episodic_aif.agents.navigator.choice.experience import advantages
from episodic_aif.agents.navigator.choice.learner import ChoiceLearner
from episodic_aif.agents.navigator.choice.network import SHIPPED, Choice, choice_of
from episodic_aif.agents.navigator.choice.policy import draw
from episodic_aif.agents.navigator.choice.pool import Pool
from episodic_aif.agents.navigator.choice.practice import UNWANTED_MEAL, Practice
from episodic_aif.agents.navigator.choice.settings import ChoiceSettings, NetworkSettings
from episodic_aif.agents.navigator.prospects.situation import WAY_ANGLE, WAYS, way_of
from episodic_aif.agents.navigator.settings import AwarenessSettings
from episodic_aif.arena.spec import Arena, Operation
from episodic_aif.networks.weights import save_with_settings
from episodic_aif.training.trainer import fit

STRAIGHT_ON, MIND = np.array([5]), AwarenessSettings()
SMALL = {"way_width": 4, "target_width": 4, "jump_width": 4, "width": 8}


def outcomes_of_driving_into(*items, pass_mark=0):
    practice = Practice([Task(Arena(items, 250, pass_mark), pass_mark + 1)], 1, "2019", 0, MIND)
    total = np.zeros(len(terms.TERMS))
    while True:
        practice.glance()
        lived = practice.act(STRAIGHT_ON)
        total += lived.outcomes[0]
        if lived.ended[0]:
            return dict(zip(terms.TERMS, total, strict=True)), lived.verdicts[0][1]


def test_each_outcome_is_counted_under_its_own_term(thing):
    start = thing("Agent", 20, 5)
    meals, passed = outcomes_of_driving_into(
        start, thing("GoodGoalMulti", 20, 10), thing("GoodGoal", 20, 15), pass_mark=1
    )
    assert passed
    assert (meals["yellow"], meals["green"]) == pytest.approx(
        (0.28, 0.72), abs=0.01
    )  # the last half counts most
    assert 0.04 < meals["time"] < 0.1
    assert (meals["red"], meals["harm"]) == pytest.approx((0, 0), abs=1e-6)
    assert outcomes_of_driving_into(start, thing("BadGoal", 20, 10, 3))[0]["red"] == UNWANTED_MEAL
    death, passed = outcomes_of_driving_into(start, thing("DeathZone", 20, 12, (4, 0, 4)))
    assert (death["harm"], passed) == (pytest.approx(1, abs=0.01), False)


def test_each_visit_is_priced_as_an_episode_and_what_it_left_is_stored(thing):
    start, pays = thing("Agent", 20, 5), (Operation("endEpisode", {"reward": 2.0}),)
    zone = thing("DataZone", 20, 12, (4, 1, 4), zoneVisibility=False, operations=pays)
    visits = Arena((start, thing("GoodGoal", 20, 12)), 250, merge_next=True), Arena((start, zone), 250)
    practice, green = Practice([Task(visits[0], 1), Task(visits[1], 2)], 1, "2019", 0, MIND), [0]
    while len(green) < 3:
        practice.glance()
        episode, lived = practice.awareness.recollections[0].episode, practice.act(STRAIGHT_ON)
        green[-1] += lived.outcomes[0, terms.GREEN]
        green += [0] * int(lived.ended[0])
    assert green[:2] == pytest.approx((1, 1), abs=0.05)
    assert episode == 1


def test_a_direction_belongs_to_the_nearest_way():
    nearest = numba.njit(lambda ahead, aside: way_of(ahead, aside))
    for way, off in itertools.product(range(WAYS), (-0.499, 0, 0.499)):
        bearing = (way + off) * WAY_ANGLE
        assert nearest(3 * np.cos(bearing), 3 * np.sin(bearing)) == way


def test_green_and_red_change_places_when_red_is_preferred():
    order = terms.by_rank(np.array([(1, 1, -1), (-1, 1, 1.0)]))
    assert order.tolist() == [[0, 1, 2, 3, 4, 5], [2, 1, 0, 3, 4, 5]]
    assert terms.scaled(np.array([(4, 2, -8.0), (-1, 0, -2)])).tolist() == [[1, 0.5, -2], [-1, 0, -2]]


def test_draws_follow_the_probabilities():
    luck = (np.arange(1000) + 0.5) / 1000
    drawn = draw(np.log(np.tile([2, 5, 3], (1000, 1))), luck)
    assert np.bincount(drawn).tolist() == [200, 500, 300]


def test_what_is_sometimes_passed_is_practised_most():
    curriculum, kind = Curriculum(), KINDS.index("fetch")
    curriculum.passed[:] = 1
    rng = np.random.default_rng(0)
    before = sum(task.grade[0] == kind for task in draw_tasks(150, curriculum.passed, rng))
    curriculum.passed[kind] = 0.5
    assert sum(task.grade[0] == kind for task in draw_tasks(150, curriculum.passed, rng)) > 3 * max(before, 4)


def first_round(threads=1, **changes):
    settings = ChoiceSettings(**changes)
    return Pool(settings, Curriculum().passed, 0).gather(choice_of(SHIPPED), Curriculum(), threads)


def test_any_number_of_threads_gathers_the_same_experience():
    one, three = (first_round(threads, side_by_side=8, rollout=12, visits=0.25) for threads in (1, 3))
    for ours, theirs in zip((*one.situation, *one[1:]), (*three.situation, *three[1:]), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_training_has_its_own_settings_of_memory():
    usual, none = (first_round(side_by_side=3, rollout=6, mind=mind) for mind in ({}, {"memory": "none"}))
    assert (usual.kept.any(), none.kept.any()) == (True, False)


def test_an_advantage_is_the_traced_sum_of_the_errors_up_to_the_episodes_end():
    outcomes, expected = np.array([1.0, 2, 4]), np.array([3.0, 5, 7, 11])
    ended = np.array([(0, 0, 0), (0, 1, 1), (0, 0, 0)], bool)  # in three arenas, of which the last gives up
    side_by_side = (np.tile(each[:, None, None], (1, 3, 1)) for each in (outcomes, expected))
    gains = advantages(*side_by_side, ended, ended & (False, False, True), discount=0.5, trace=0.8)
    first, second, third = 1 + 2.5 - 3, 2 + 3.5 - 5, 4 + 5.5 - 7
    assert gains[:, 0, 0] == pytest.approx((first + 0.4 * second + 0.16 * third, second + 0.4 * third, third))
    assert gains[:, 1, 0] == pytest.approx((first + 0.4 * (2 - 5), 2 - 5, third))
    assert gains[:, 2, 0] == pytest.approx((first, 0, third))


def test_the_hint_points_round_a_wall_to_food_and_otherwise_to_the_unseen(puppet, thing):
    def hinted(agent):
        situation = agent.aware.survey(np.zeros(1, int), np.array([(1.0, 1, -1)])).situation
        return np.degrees(guidance.hinted_bearing(situation)[0] * agent.body["side"])

    start, glass = thing("Agent", 20, 5), thing("WallTransparent", 18, 14, (12, 3, 1))
    assert 20 < hinted(puppet(start, glass, thing("GoodGoal", 20, 18))) < 40
    assert -100 < hinted(puppet(thing("Agent", 20, 20), thing("Wall", 10, 20, (1, 3, 12))).do(2, 60)) < -45


def test_the_hint_pays_for_gaining_speed_along_its_way_and_for_turning_to_it():
    before, after = np.zeros((2, 4), BODY)
    before["side"] = 1, 1, 1, -1
    after["z"], after["yaw"] = (2, -2, 0, 0), (0, 0, 0.1, 0.1)
    gained = guidance.progress(np.array([0, 0, 1.0, 1.0]), before, after)
    assert gained == pytest.approx((2, -2, 0.1 * guidance.RADIAN, -0.1 * guidance.RADIAN))
    pace, ended = np.array([[1.0, 1], [1, 1], [2, 2]]), np.array([(0, 0), (0, 1), (0, 0)], bool)
    assert pytest.approx(np.array([(0.9, 1.5, 2.5), (0, 0, 0)])) == guidance.credit(pace, ended).T


def test_a_short_training_learns_to_drive_at_food(monkeypatch, thing):
    ahead = [Task(Arena((thing("Agent", 20, 5), thing("GoodGoal", 20, 12, 3)), 30), 3)]
    monkeypatch.setattr(pool, "draw_tasks", lambda *_: ahead)
    settings = ChoiceSettings(
        updates=8, side_by_side=12, rollout=10, batch_size=40, visits=0, network={"width": 64}
    )
    learner = ChoiceLearner(settings, seed=0)

    def meals():
        lived = Pool(settings, Curriculum().passed, 1).gather(learner.network, Curriculum(), 1)
        return (lived.returns[:, terms.GREEN] > 0.99).sum()

    before = meals()
    learner.configure_optimizers()
    for number in range(settings.updates):
        learner.training_step(number)
    assert meals() > before + 4


def test_weights_that_learned_from_other_features_are_refused(tmp_path, monkeypatch):
    named, unnamed = tmp_path / "named.npz", tmp_path / "unnamed.npz"
    choice = Choice(NetworkSettings(**SMALL))
    choice.save(named)
    save_with_settings(choice, choice.settings, unnamed, network.KIND)  # as release 0.2 did
    assert Choice.load(named).settings == Choice.load(unnamed).settings == choice.settings
    first, second, *others = network.FEATURES
    monkeypatch.setattr(network, "FEATURES", (second, first, *others))
    with pytest.raises(UserError, match=r"expects way\.ahead where this version gives way\.aside"):
        Choice.load(named)
    with pytest.raises(UserError, match="learned from other features"):
        Choice.load(unnamed)


@pytest.mark.parametrize(("weight", "of_a_nat"), [(0, 0), (1, 0.04), (2, 0.08)])
def test_information_is_worth_in_training_what_its_setting_says(weight, of_a_nat):
    lived = first_round(side_by_side=3, rollout=3, information_weight=weight)
    np.testing.assert_allclose(lived.weights[:, terms.TIME :], [(-0.25, -0.25, of_a_nat)] * 9)


class Journal:
    def __init__(self, stop_at=None):
        self.stop_at, self.metrics = stop_at, {}

    def log_metrics(self, values, step=0):
        if step == self.stop_at:
            raise InterruptedError
        self.metrics[step] = values

    def flush(self):
        pass


def test_neither_reports_nor_a_checkpoint_change_the_weights(tmp_path, monkeypatch):
    """It reports after 10 rounds, which is in the middle of a pool of tasks here."""
    monkeypatch.setattr("episodic_aif.agents.navigator.choice.learner.ROUNDS_PER_POOL", 7)
    settings = ChoiceSettings(updates=12, side_by_side=3, rollout=3, epochs=1, network=SMALL)
    silent = ChoiceLearner(settings, seed=0)
    silent.configure_optimizers()
    for number in range(settings.updates):
        silent.training_step(number)

    def trained(name, journal):
        learner = ChoiceLearner(settings, seed=0)
        fit(learner, journal, tmp_path / name, 0, "cpu", "")
        return learner.network.state_dict()

    whole, journal = trained("whole", Journal()), Journal()
    with pytest.raises(InterruptedError):
        trained("broken", Journal(stop_at=12))
    resumed = trained("broken", journal)
    assert list(journal.metrics) == [12]
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)
    assert not torch.equal(whole["join.weight"], ChoiceLearner(settings, seed=0).network.join.weight)
    assert torch.equal(whole["join.weight"], silent.network.join.weight)
