import itertools

import numpy as np
import pytest

from episodic_aif.planning import jump_search, mcts, mpc
from episodic_aif.planning.world import NO_ACTION, Imagined, sample


class Table:
    """A world whose latent is the number of the path so far, with each step's G looked up."""

    num_actions, has_remainder = 3, False

    def __init__(self, costs, habit=(1 / 3, 1 / 3, 1 / 3)):
        self.costs, self.probabilities, self.rows_stepped = costs, np.array(habit), 0

    def step(self, latent, action):
        self.rows_stepped += len(action)
        following = 3 * latent + 1 + action[:, None]
        costs = np.array([[self.costs.get(node, 0.0)] for node in following[:, 0]])
        return Imagined(following, costs, np.ones(len(action)))

    def remainder(self, latent):
        return np.zeros((len(latent), 3, 1))

    def forbidden(self, latent):
        return np.zeros((len(latent), 3), bool)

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


class Maze(Table):
    """Steps have discounts, some are forbidden, and there is a remainder. All are drawn for each node."""

    has_remainder = True

    def __init__(self, seed):
        super().__init__({})
        rng, nodes = np.random.default_rng(seed), node(2, 2, 2, 2, 2) + 1
        self.terms, self.left = rng.normal(size=(nodes, 2)), rng.normal(size=(nodes, 3, 2))
        self.discounts = rng.choice([0, 0.5, 0.8, 0.95, 1], nodes)
        self.ruled_out = rng.integers(5, size=(nodes, 1)) == np.arange(3)

    def step(self, latent, action):
        following = super().step(latent, action).latent
        return Imagined(following, self.terms[following[:, 0]], self.discounts[following[:, 0]])

    def remainder(self, latent):
        return self.left[latent[:, 0]]

    def forbidden(self, latent):
        return self.ruled_out[latent[:, 0]]

    def cost(self, start, path, trust):
        """Of one path, whose last action is left to the remainder."""
        action, *rest = path
        learned, following = self.left[start, action].sum(), 3 * start + 1 + action
        if self.ruled_out[start, action]:
            return np.inf
        if not rest:
            return learned
        if (later := self.cost(following, rest, trust)) == np.inf:
            return np.inf
        planned = self.terms[following].sum() + self.discounts[following] * later
        return trust * planned + (1 - trust) * learned

    def enumerated(self, start, steps, trust):
        """The least G that begins with each action."""
        paths = itertools.product(range(3), repeat=steps + 1)
        return np.reshape([self.cost(start, path, trust) for path in paths], (3, -1)).min(1)


@pytest.mark.parametrize("trust", [1, 0.5, 0])
@pytest.mark.parametrize(
    ("search", "steps"),
    [
        ({"whole_levels": True, "loops": 1}, 1),
        ({"whole_levels": True, "loops": 4}, 2),
        ({"whole_levels": True, "loops": 15}, 3),
        ({"whole_levels": True, "loops": 15, "horizon": 2}, 2),
        ({"loops": 400, "sharpness": 0.01}, 3),
    ],
)
def test_the_tree_search_gives_the_g_of_enumeration(rng, search, steps, trust):
    world, starts = Maze(steps), np.arange(8)
    plan = mcts.search(world, starts[:, None], mcts.MCTSSettings(depth=0, trust=trust, **search), rng)
    expected = np.array([world.enumerated(start, steps, trust) for start in starts])
    assert np.isinf(expected).any()
    assert plan.g == pytest.approx(expected)
    assert not plan.action_probabilities[np.isinf(expected)].any()
    if search.get("whole_levels"):
        assert plan.path[:, 0].tolist() == expected.argmin(1).tolist()
        weights = np.exp(-expected)
        assert plan.action_probabilities == pytest.approx(weights / weights.sum(1, keepdims=True))


@pytest.mark.parametrize(("commit", "steps"), [(None, 3), (2, 2), (1, 1)])
def test_as_much_of_the_best_path_is_returned_as_it_commits_to(rng, commit, steps):
    world = Maze(0)
    world.discounts = world.discounts.clip(0.5)  # or else paths would tie
    settings = mcts.MCTSSettings(depth=0, loops=13, whole_levels=True, commit=commit)
    for start, path in enumerate(mcts.search(world, np.arange(8)[:, None], settings, rng).path):
        best = min(itertools.product(range(3), repeat=4), key=lambda each: world.cost(start, each, 1))
        assert tuple(path) == best[:steps]


def test_mpc_discounts_its_steps_adds_the_remainder_and_rules_out_a_first_action(rng):
    world = Maze(1)
    world.ruled_out[4:] = False
    world.ruled_out[:4] = [[False, True, False], *[[False] * 3] * 3]
    plan = mpc.search(world, roots(1), mpc.MPCSettings(horizon=2), rng)
    expected = [min(world.cost(0, (held, held, last), 1) for last in range(3)) for held in range(3)]
    assert plan.g[0] == pytest.approx(expected)
    assert plan.action_probabilities[0, 1] == 0


def test_the_search_of_tem_value_gives_the_g_of_enumeration():
    world, starts = Maze(2), np.arange(8)
    g = jump_search.search(world, starts[:, None], 2, 0.3).sum(-1)
    expected = np.array([world.enumerated(start, 2, 0.3) for start in starts])
    assert np.where(world.ruled_out[starts], np.inf, g) == pytest.approx(expected)
