"""State inference: the beliefs that minimise variational free energy F under each policy."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import entr, softmax

from episodic_aif.discrete.model import Model

# The surprise of an outcome that cannot happen. It is finite so that policies stay comparable.
IMPOSSIBLE = -np.log(np.finfo(float).tiny)
# Mean-field messages average logarithms, so a single zero would rule out every state.
MEAN_FIELD_FLOOR = -32.0

log_sum_exp = np.logaddexp.reduce


class Posterior(NamedTuple):
    """Beliefs about the T times seen so far."""

    states: np.ndarray  # [K, T, S]
    transitions: np.ndarray  # [K, T - 1, S, S] joint belief about the next state and the state
    free_energy: np.ndarray  # [K] F


Inference = Callable[[Model, np.ndarray], Posterior]


def _log_transitions(model: Model, steps: int) -> np.ndarray:
    """ln B of each policy's first moves, [K, steps, S, S]."""
    return np.moveaxis(model.B.log, 2, 0)[model.policies[:, :steps]]


def exact(model: Model, outcomes: np.ndarray) -> Posterior:
    """Minimise F over all beliefs about the path, by the forward-backward algorithm.

    With known matrices the minimum is -ln P(outcomes | policy). An outcome that a policy cannot
    produce adds IMPOSSIBLE to its F, and leaves its beliefs as they were predicted.
    """
    policies, times = len(model.policies), len(outcomes)
    log_B = _log_transitions(model, times - 1)
    log_likelihood = np.tile(model.A.log[outcomes], (policies, 1, 1))  # [K, T, S]
    forward = np.empty_like(log_likelihood)
    penalty = np.zeros(policies)
    for t in range(times):
        prior = log_sum_exp(log_B[:, t - 1] + forward[:, t - 1, None, :], axis=2) if t else model.D.log
        impossible = np.isneginf(prior + log_likelihood[:, t]).all(1)
        log_likelihood[impossible, t] = 0
        penalty += IMPOSSIBLE * impossible
        forward[:, t] = prior + log_likelihood[:, t]

    backward = np.zeros_like(forward)
    pairs = np.empty_like(log_B)
    for t in reversed(range(times - 1)):
        onward = log_B[:, t] + (log_likelihood[:, t + 1] + backward[:, t + 1])[:, :, None]
        backward[:, t] = log_sum_exp(onward, axis=1)
        pairs[:, t] = softmax(onward + forward[:, t, None, :], axis=(1, 2))
    return Posterior(
        softmax(forward + backward, axis=2), pairs, penalty - log_sum_exp(forward[:, -1], axis=1)
    )


def mean_field(model: Model, outcomes: np.ndarray, sweeps: int = 1000) -> Posterior:
    """Descend F with the times held independent, as the paper does (eq. 2.7). F bounds the exact one."""
    times = len(outcomes)
    log_B = np.maximum(_log_transitions(model, times - 1), MEAN_FIELD_FLOOR)
    local = np.maximum(model.A.log[outcomes], MEAN_FIELD_FLOOR)  # [T, S]
    local[0] += np.maximum(model.D.log, MEAN_FIELD_FLOOR)
    states = np.full((len(model.policies), times, model.num_states), 1 / model.num_states)
    for _ in range(sweeps):
        before = states.copy()
        for t in range(times):
            past = np.einsum("kij,kj->ki", log_B[:, t - 1], states[:, t - 1]) if t else 0
            future = np.einsum("kij,ki->kj", log_B[:, t], states[:, t + 1]) if t + 1 < times else 0
            states[:, t] = softmax(local[t] + past + future, axis=-1)
        if abs(states - before).max() < 1e-12:
            break
    pairs = states[:, 1:, :, None] * states[:, :-1, None, :]
    energy = -(states * local).sum((1, 2)) - (pairs * log_B).sum((1, 2, 3))
    return Posterior(states, pairs, energy - entr(states).sum((1, 2)))
