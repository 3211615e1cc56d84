"""A system that works (OK) or has failed (KO): should it wait, restart (AC) or relocate (REL)?"""

from typing import NamedTuple

import numpy as np

from episodic_aif.discrete.mdp import MDP, Solution, back_up, information_bonus
from episodic_aif.discrete.settings import MDPSettings

STATES = ("OK", "KO")
ACTIONS = ("NOOP", "AC", "REL")
OK, KO = range(2)
NOOP, AC, REL = range(3)


def build(settings: MDPSettings) -> MDP:
    """A step spent OK earns 1. Restarting or relocating a working system only costs."""
    working = np.array(  # [S, U] the chance of being OK next
        [[1 - settings.failure_probability] * 3, [0, settings.restart_success, settings.relocation_success]]
    )
    rewards = np.array([[1], [0]]) - np.array([0, settings.restart_cost, settings.relocation_cost])
    return MDP([working, 1 - working], rewards, settings.discount)


class Grid(NamedTuple):
    """The example at every pair of relocation cost (rows) and restart success (columns)."""

    relocation_costs: np.ndarray  # [R]
    restart_successes: np.ndarray  # [C]
    transitions: np.ndarray  # [R, C, S, S, U]
    rewards: np.ndarray  # [R, C, S, U]
    discount: float

    def solve(self, preference_strength: float = np.inf, horizon: int | None = None) -> Solution:
        """Active inference on each. At infinite strength that is value iteration."""
        rewards = self.rewards + information_bonus(self.transitions, preference_strength)
        return back_up(self.transitions, rewards, self.discount, horizon)


def grid(settings: MDPSettings, size: int = 41) -> Grid:
    costs = np.linspace(0, max(6.0, 1.2 * settings.relocation_cost), size)
    successes = np.linspace(0, 1, size)
    mdps = [
        build(settings.model_copy(update={"relocation_cost": cost, "restart_success": success}))
        for cost in costs
        for success in successes
    ]
    transitions = np.reshape([mdp.transitions for mdp in mdps], (size, size, 2, 2, 3))
    rewards = np.reshape([mdp.rewards for mdp in mdps], (size, size, 2, 3))
    return Grid(costs, successes, transitions, rewards, settings.discount)


def agreement(optimal: Solution, other: Solution) -> float:
    """The share of MDPs in which the other policy is optimal in every state. Ties count as optimal."""
    chosen = np.take_along_axis(optimal.action_values, other.policy[..., None], axis=-1)[..., 0]
    return float((optimal.values - chosen < 1e-8).all(-1).mean())
