import itertools

import numpy as np
import pytest

from episodic_aif.discrete import tmaze
from episodic_aif.discrete.agent import fulfilling_move, infer, most_probable_move, move_probabilities
from episodic_aif.discrete.expected_free_energy import BeliefWorld, roll_out
from episodic_aif.discrete.model import Model
from episodic_aif.discrete.settings import TMazeSettings
from episodic_aif.discrete.tmaze import CUE, LEFT
from episodic_aif.planning.mcts import MCTSSettings, search

MAZE = tmaze.build(TMazeSettings())


def at_the_centre(left):
    return np.array([left, 1 - left, 0, 0, 0, 0, 0, 0])


def first_beliefs(left):
    return infer(Model(MAZE.A.mean, MAZE.B.mean, MAZE.C, at_the_centre(left), MAZE.policies), [0])


def test_g_equals_the_values_worked_out_from_the_equations():
    beliefs = infer(MAZE, [0])
    wanted = [7.5349, 6.9398, 6.9398, 6.8418, 6.3447, 6.3447, 6.8418, 6.2467, 6.2467, 6.1487]
    assert beliefs.expected_free_energy.total == pytest.approx(wanted, abs=1e-4)
    assert beliefs.expected_free_energy.state_information[[3, 1]] == pytest.approx(
        [-0.6931, -0.5951], abs=1e-4
    )
    assert move_probabilities(MAZE, beliefs) == pytest.approx([0.250, 0.124, 0.124, 0.501], abs=1e-3)
    assert beliefs.precision == pytest.approx(1)


@pytest.mark.parametrize(("p", "c"), [(0.5, 3), (0.75, 1), (0.9, -2), (1, 0), (0, 100)])
def test_g_follows_its_closed_form_in_other_mazes(p, c):
    neutral = 2 * np.log(3 + 4 * np.cosh(c))
    cue = np.log(2)
    arm = cue + sum(chance * np.log(chance) for chance in (p, 1 - p) if chance)
    gain = np.array([0, arm, arm, cue, 2 * arm, 2 * arm, cue, cue + arm, cue + arm, 2 * cue])
    model = tmaze.build(TMazeSettings(reward_probability=p, utility=c))
    assert infer(model, [0]).expected_free_energy.total == pytest.approx(neutral - gain)


def test_the_best_policy_gives_up_the_cue_sooner_than_the_most_probable_move():
    assert tmaze.POLICIES[first_beliefs(0.525).policies.argmax()] == (LEFT, LEFT)
    assert [most_probable_move(MAZE, first_beliefs(left)) for left in (0.625, 0.65)] == [CUE, LEFT]


@pytest.mark.parametrize("choose", [most_probable_move, fulfilling_move])
@pytest.mark.parametrize("seed", range(3))
def test_the_agent_reads_the_cue_until_it_has_learned_the_context(choose, seed):
    history = tmaze.simulate(TMazeSettings(), np.random.default_rng(seed), choose)
    assert all(record.trial.moves == [CUE, LEFT + record.context] for record in history[:10])
    assert all(record.trial.moves == [LEFT, LEFT] for record in history[18:])


def test_it_keeps_reading_the_cue_if_the_context_keeps_changing():
    history = tmaze.simulate(TMazeSettings(alternating_trials=32), np.random.default_rng(0))
    assert all(record.trial.moves == [CUE, LEFT + record.context] for record in history)
    assert history[-1].learned_left == pytest.approx(0.5)


def test_a_forced_loss_lowers_precision_and_the_learned_belief():
    before, loss = tmaze.simulate(TMazeSettings(), np.random.default_rng(1))[22:24]
    assert loss.outcomes == ["centre", "left-loss", "left-loss"]
    assert loss.trial.beliefs[1].precision < 1 < before.trial.beliefs[1].precision
    assert loss.learned_left < before.learned_left


def search_regrets(left, loops, searches):
    """How much more G each search's path has than the best of all 16 sequences of moves."""
    root = at_the_centre(left)
    sequences = np.array(list(itertools.product(range(4), repeat=2)))
    G = roll_out(MAZE, np.tile(root, (16, 1)), sequences)[1].total.reshape(4, 4)
    settings = MCTSSettings(loops=loops, horizon=2, sharpness=4)
    paths = np.concatenate(
        [
            search(
                BeliefWorld(MAZE), np.tile(root, (searches // 2, 1)), settings, np.random.default_rng(seed)
            ).path
            for seed in range(2)
        ]
    )
    assert (paths >= 0).all()
    regrets = G[paths[:, 0], paths[:, 1]] - G.min()
    print(f"belief {left}, {loops} loops: best path in {(regrets < 1e-9).sum()} of {searches} searches")
    return regrets


@pytest.mark.parametrize("left", [0.02, 0.2, 0.4, 0.55, 0.7, 0.9, 1])
def test_the_tree_search_finds_the_policy_that_enumeration_does(left):
    assert search_regrets(left, loops=200, searches=100).max() < 1e-9


def test_the_tree_search_finds_cue_then_cue_at_an_even_belief():
    # The rivals are only 0.1 and 0.2 nats behind, so it takes more loops to tell them apart.
    regrets = search_regrets(0.5, loops=1000, searches=100)
    assert regrets.max() < 1e-9
    assert regrets.max() < 0.2
