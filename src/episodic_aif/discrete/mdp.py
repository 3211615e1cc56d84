"""Finite Markov decision processes, solved for reward and for expected free energy."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from episodic_aif.discrete import checks
from episodic_aif.errors import UserError

TOLERANCE = 1e-10


class MDP:
    """transitions [S, S, U] is P(next state | state, action), and rewards [S, U] is the mean reward."""

    def __init__(self, transitions: ArrayLike, rewards: ArrayLike, discount: float) -> None:
        self.transitions = checks.transitions("transitions", transitions)
        self.rewards = checks.numbers("rewards", rewards, self.transitions.shape[1:])
        if not 0 <= discount < 1:
            raise UserError(f"discount must be at least 0 and below 1, not {discount}")
        self.discount = discount


class Solution(NamedTuple):
    action_values: np.ndarray  # [..., S, U] in units of reward

    @property
    def values(self) -> np.ndarray:
        return self.action_values.max(-1)

    @property
    def policy(self) -> np.ndarray:
        return self.action_values.argmax(-1)


def value_iteration(mdp: MDP, horizon: int | None = None) -> Solution:
    """Maximise the discounted reward of the next `horizon` steps, or of all."""
    return back_up(mdp.transitions, mdp.rewards, mdp.discount, horizon)


def active_inference(mdp: MDP, preference_strength: float, horizon: int | None = None) -> Solution:
    """Minimise discounted G, planning to see each state before acting again.

    The action values are -G / preference_strength, less a constant.
    """
    checks.positive("preference_strength", preference_strength)
    rewards = mdp.rewards + information_bonus(mdp.transitions, preference_strength)
    return back_up(mdp.transitions, rewards, mdp.discount, horizon)


def information_bonus(transitions: np.ndarray, preference_strength: float) -> np.ndarray:
    """What the information in a step is worth in units of reward, [..., S, S, U] -> [..., S, U].

    With log preferences of strength * reward, and a state that is seen exactly, the information is
    the next state's entropy, so G(s, u) = -strength * reward(s, u) - H[next state] + constant.
    """
    return entr(transitions).sum(-3) / preference_strength


def back_up(transitions: np.ndarray, rewards: np.ndarray, discount: float, horizon: int | None) -> Solution:
    """Bellman's recursion. Leading axes hold separate MDPs, which are solved together."""
    if horizon is None:
        # After n steps the error is at most discount^n of the largest value there could be.
        horizon = 1 if discount == 0 else int(np.ceil(np.log(TOLERANCE) / np.log(discount)))
    elif horizon < 1:
        raise UserError(f"horizon must be at least 1, not {horizon}")
    action_values = rewards
    for _ in range(horizon - 1):
        action_values = rewards + discount * np.einsum(
            "...i,...iju->...ju", action_values.max(-1), transitions
        )
    return Solution(action_values)


def average_reward(mdp: MDP, policy: np.ndarray, steps: int, rng: np.random.Generator) -> float:
    """The reward per step of one simulated run from state 0."""
    state, total = 0, 0.0
    for _ in range(steps):
        total += mdp.rewards[state, policy[state]]
        chances = mdp.transitions[:, state, policy[state]]
        state = rng.choice(len(chances), p=chances / chances.sum())
    return float(total / steps)
