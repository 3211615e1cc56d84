import numpy as np
import pytest
from scipy.optimize import linprog

from episodic_aif.discrete import repair
from episodic_aif.discrete.expected_free_energy import imagine
from episodic_aif.discrete.mdp import MDP, active_inference, average_reward, value_iteration
from episodic_aif.discrete.model import Model
from episodic_aif.discrete.repair import AC, KO, NOOP, REL
from episodic_aif.discrete.settings import MDPSettings
from episodic_aif.errors import UserError

EXAMPLE = repair.build(MDPSettings())


def random_mdp(seed):
    rng = np.random.default_rng(seed)
    states, actions = rng.integers(1, 9), rng.integers(2, 5)
    transitions = rng.dirichlet(np.full(states, 0.3), (actions, states)).T
    transitions[transitions < 0.01] = 0  # the LP solver would drop tiny coefficients on its own
    transitions /= transitions.sum(0)
    return MDP(transitions, rng.normal(size=(states, actions)), (0, 0.5, 0.9, 0.99)[seed % 4])


def linear_programme(mdp):
    """The least V with V(s) >= r(s, u) + discount * E V(s') for every s and u."""
    states = len(mdp.rewards)
    rows = (mdp.discount * mdp.transitions - np.eye(states)[..., None]).reshape(states, -1).T
    return linprog(np.ones(states), rows, -mdp.rewards.ravel(), bounds=(None, None)).x


def test_value_iteration_agrees_with_linear_programming():
    mdps = [EXAMPLE, *map(random_mdp, range(100))]
    error = max(abs(value_iteration(mdp).values - linear_programme(mdp)).max() for mdp in mdps)
    print(f"values: largest error {error:.1e}")
    assert error < 1e-6


def test_a_finite_horizon_sums_that_many_rewards():
    assert value_iteration(MDP([[[1]]], [[1]], 0.5), horizon=3).values == pytest.approx([1.75])


@pytest.mark.parametrize("success", [0.2, 0.4, 0.7])
def test_restarting_gives_way_to_relocating_where_the_algebra_says(success):
    s = MDPSettings(restart_success=success)
    # Under "restart when KO", OK is worth this much more than KO.
    gap = (1 + s.restart_cost) / (1 - s.discount * (1 - s.failure_probability - success))
    even = s.restart_cost + s.discount * (s.relocation_success - success) * gap
    for cost, best in ((even - 1e-4, REL), (even + 1e-4, AC)):
        mdp = repair.build(MDPSettings(restart_success=success, relocation_cost=cost))
        assert value_iteration(mdp).policy.tolist() == [NOOP, best]


def test_the_mdp_agents_g_is_the_process_theorys():
    # A state, seen exactly, is a whole step (next state, state, action), so it can carry that step's reward.
    B = np.zeros((2, 2, 3, 2, 2, 3, 3))
    for following, state, action in np.ndindex(2, 2, 3):
        B[following, state, action, state, :, :, action] = EXAMPLE.transitions[following, state, action]
    C = np.broadcast_to(2 * EXAMPLE.rewards, (2, 2, 3)).ravel()
    model = Model(np.eye(12), B.reshape(12, 12, 3), C, np.full(12, 1 / 12), [[0]])
    _, terms = imagine(model, np.eye(12)[[0, 0, 0, 6, 6, 6]], np.tile(range(3), 2))
    ours = -2 * active_inference(EXAMPLE, 2, horizon=1).action_values.ravel()
    assert np.ptp(terms.total - ours) < 1e-12


def test_the_two_agree_once_preferences_outweigh_any_information():
    disagreements = 0
    for mdp in map(random_mdp, range(40)):
        optimal = value_iteration(mdp)
        lead = np.diff(np.sort(optimal.action_values)[:, -2:]).min()
        enough = 1.001 * np.log(len(mdp.rewards) + 1e-9) / (lead * (1 - mdp.discount))
        assert np.array_equal(active_inference(mdp, enough).policy, optimal.policy)
        disagreements += not np.array_equal(active_inference(mdp, 0.1).policy, optimal.policy)
    assert disagreements > 20


def test_weak_preferences_choose_the_less_predictable_repair():
    assert value_iteration(EXAMPLE).policy[KO] == active_inference(EXAMPLE, 16).policy[KO] == REL
    assert active_inference(EXAMPLE, 0.25).policy[KO] == AC


def test_the_grid_solves_each_of_its_mdps():
    grid = repair.grid(MDPSettings(), size=4)
    one = repair.build(MDPSettings(relocation_cost=2, restart_success=2 / 3))
    assert grid.solve(3).action_values[1, 2] == pytest.approx(active_inference(one, 3).action_values)
    assert (
        repair.agreement(grid.solve(), grid.solve(0.1)) < repair.agreement(grid.solve(), grid.solve(1e6)) == 1
    )


def test_a_simulated_run_earns_the_stationary_reward():
    working = 0.95 / (0.95 + 0.1)
    earned = average_reward(EXAMPLE, np.array([NOOP, REL]), 10_000, np.random.default_rng(0))
    assert earned == pytest.approx(working - (1 - working), abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.full((2, 3, 1), 0.5), np.zeros((3, 1)), 0.9), r"^transitions must have shape \[2, 2, 1\]"),
        ((np.ones((2, 2, 1)), np.zeros((2, 1)), 0.9), r"^column transitions\[:, 0, 0\] sums to 2"),
        ((EXAMPLE.transitions, EXAMPLE.rewards.T, 0.9), r"^rewards must have shape \[2, 3\]"),
        ((EXAMPLE.transitions, EXAMPLE.rewards, 1), "^discount"),
        ((EXAMPLE.transitions, EXAMPLE.rewards, np.nan), "^discount"),
    ],
)
def test_a_bad_mdp_is_refused_by_name(arguments, message):
    with pytest.raises(UserError, match=message):
        MDP(*arguments)
