"""A learned remainder of G: what to expect beyond a search, under any preferences.

G is linear in the evidence, such as the meals of each colour. So a network predicts *futures*, the discounted
evidence to come, and preferences weigh them at run time (successor features: Barreto et al. 2017,
arXiv:1606.05312). What comes depends on how the agent goes on, so futures are learned for P policies.
Axes: T steps, N copies, B rows, A actions, E kinds of evidence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from episodic_aif.planning.world import best_action


def policies_for(preference: Sequence[float], alone: int) -> np.ndarray:
    """The preferences that are practised, [P, E]: the task's, then each of the first outcomes `alone`."""
    others = [[1 if each == sought else -1 for each in range(alone)] for sought in range(alone)]
    practised = [preference, *([*weights, *preference[alone:]] for weights in others)]
    return np.array([*dict.fromkeys(map(tuple, practised))], np.float32)


def policies_to_try(preferences: np.ndarray, policies: np.ndarray) -> np.ndarray:
    """[B, E], [P, E] -> bool [B, P]: the one that practised these very preferences, else all."""
    exact = (preferences[:, None] == policies).all(2)
    return exact | ~exact.any(1, keepdims=True)


def remainder_terms(futures: np.ndarray, weights: np.ndarray, tried: np.ndarray) -> np.ndarray:
    """Each action is followed by whichever tried policy then serves these weights best.

    [B, P, A, E], [B, E], bool [B, P] -> the terms of G, [B, A, E].
    """
    worth = np.einsum("bpae,be->bpa", futures, weights)
    policy = np.where(tried[..., None], worth, -np.inf).argmax(1)  # [B, A]
    return -futures[np.arange(len(futures))[:, None], policy, np.arange(futures.shape[2])] * weights[:, None]


class Choices(NamedTuple):
    """What futures make of T steps that were really taken."""

    best: np.ndarray  # each policy's action, int [T + 1, N, P]
    value: np.ndarray  # the futures of that action, [T + 1, N, P, E]
    taken: np.ndarray  # those of the action that was taken, [T, N, P, E]


def choices(futures: np.ndarray, weights: np.ndarray, forbidden: np.ndarray, action: np.ndarray) -> Choices:
    """futures [T + 1, N, P, A, E], each policy's weights [P, E], bool [T + 1, N, A], int [T, N]."""
    best = best_action(-np.einsum("tnpae,pe->tnpa", futures, weights)[..., None], forbidden[:, :, None])
    value = np.take_along_axis(futures, best[..., None, None], axis=3)[:, :, :, 0]
    taken = np.take_along_axis(futures[:-1], action[..., None, None, None], axis=3)[:, :, :, 0]
    return Choices(best, value, taken)


def targets(
    expected: Choices,
    evidence: np.ndarray,
    discount: np.ndarray,
    trace: np.ndarray,
    cut: np.ndarray,
    gap: float,
) -> np.ndarray:
    """Lambda-returns, [T, N, P, E]: each step's evidence, then a mix of what did follow and what should.

    evidence: [T, N, E]. discount: [T, N], so steps may differ in length.
    trace: [T, N, P or 1], the weight of what did follow. cut: bool [T, N], where what followed is unknown.
    gap: an action's shortfall from the best is counted again by this share, since neighbouring turns differ
    by less than the noise (advantage learning: Bellemare et al. 2016).
    """
    value, discount, trace = expected.value, discount[..., None, None], trace[..., None]
    own, carried = evidence[:, :, None] + discount * (1 - trace) * value[1:], discount * trace
    own[cut], carried[cut] = value[:-1][cut], 0
    returns = value.copy()
    for row in reversed(range(len(evidence))):
        returns[row] = own[row] + carried[row] * returns[row + 1]
    return returns[:-1] - gap * (value[:-1] - expected.taken)
