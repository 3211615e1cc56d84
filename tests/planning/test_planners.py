import itertools

import numpy as np
import pytest

from episodic_aif.planning import mcts, mpc
from episodic_aif.planning.world import NO_ACTION, sample


class Table:
    """A world whose latent is the number of the path so far, with each step's G looked up."""

    num_actions = 3

    def __init__(self, costs, habit=(1 / 3, 1 / 3, 1 / 3)):
        self.costs, self.probabilities, self.rows_stepped = costs, np.array(habit), 0

    def step(self, latent, action):
        self.rows_stepped += len(action)
        following = 3 * latent + 1 + action[:, None]
        return following, np.array([self.costs.get(node, 0.0) for node in following[:, 0]])

    def habit(self, latent):
        return np.tile(self.probabilities, (len(latent), 1))


def node(*path):
    number = 0
    for action in path:
        number = 3 * number + 1 + action
    return number


def roots(count):
    return np.zeros((count, 1), int)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_mpc_sums_each_repeated_action_and_takes_the_softmax(rng):
    world = Table({node(0): -1, node(1): 1, node(1, 1, 1): -4, node(2, 0): -100})
    settings = mpc.MPCSettings(horizon=3, precision=0.5, sample_action=False)
    plan = mpc.search(world, roots(2), settings, rng)
    weights = np.exp(-0.5 * np.array([-1, -3, 0]))
    assert plan.path.tolist() == [[1], [1]]
    assert plan.action_probabilities[0] == pytest.approx(weights / weights.sum())


def test_mpc_draws_actions_as_often_as_their_probability(rng):
    plan = mpc.search(Table({node(0): -1}), roots(5000), mpc.MPCSettings(horizon=1, precision=1), rng)
    assert np.mean(plan.path == 0) == pytest.approx(np.e / (np.e + 2), abs=0.02)


def test_sampling_never_draws_an_impossible_action(rng):
    assert set(sample(np.tile([0.0, 1.0, 0.0], (1000, 1)), rng)) == {1}


def test_mcts_pays_a_cost_now_for_a_gain_later(rng):
    world = Table({node(0): -1, node(2): 1, node(2, 1): 1, node(2, 1, 0): -9})
    plan = mcts.search(world, roots(20), mcts.MCTSSettings(loops=500, horizon=3), rng)
    assert plan.path.tolist() == [[2, 1, 0]] * 20
    assert (plan.action_probabilities.argmax(-1) == 2).all()
    assert plan.action_probabilities.sum(-1) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(10))
def test_mcts_agrees_with_enumeration_on_random_trees(seed):
    rng = np.random.default_rng(seed)
    costs = dict(enumerate(rng.normal(size=40)))
    paths = list(itertools.product(range(3), repeat=3))
    best = min(paths, key=lambda path: sum(costs[node(*path[:steps])] for steps in (1, 2, 3)))
    plan = mcts.search(Table(costs), roots(1), mcts.MCTSSettings(loops=300, horizon=3, sharpness=3), rng)
    assert tuple(plan.path[0]) == best


def test_each_tree_of_a_batch_solves_its_own_problem(rng):
    world = Table({node(0, 2): -1, node(1, 0): -1, node(2, 1): -1})
    starts = np.array([[node(0)], [node(1)], [node(2)]])
    plan = mcts.search(world, starts, mcts.MCTSSettings(loops=60, horizon=1), rng)
    assert plan.path.tolist() == [[2], [0], [1]]


def test_the_habit_steers_the_search_when_g_is_flat(rng):
    settings = mcts.MCTSSettings(loops=10, exploration=20)
    plan = mcts.search(Table({}, habit=(0.1, 0.1, 0.8)), roots(200), settings, rng)
    assert plan.action_probabilities.mean(0)[2] > 0.5


@pytest.mark.parametrize(
    ("shortcut", "threshold", "action"), [(True, 0.8, 2), (True, 0.95, 0), (False, 0.8, 0)]
)
def test_a_sure_habit_skips_the_search(rng, shortcut, threshold, action):
    world = Table({node(0): -5}, habit=(0.05, 0.05, 0.9))
    settings = mcts.MCTSSettings(horizon=2, habit_shortcut=shortcut, decision_threshold=threshold)
    assert mcts.search(world, roots(1), settings, rng).path[0, 0] == action
    assert (world.rows_stepped == 0) == (action == 2)


def test_paths_are_several_actions_long_up_to_the_horizon(rng):
    free, cut = (mcts.search(Table({}), roots(50), mcts.MCTSSettings(horizon=h), rng).path for h in (None, 2))
    assert (free != NO_ACTION).sum(1).mean() > 3
    assert (cut != NO_ACTION).sum(1).tolist() == [2] * 50
