"""Eq. N10: an action is drawn from P(a), which is in proportion to Q(a|s) exp(-precision G(a))."""

from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.choice.network import Choice
from episodic_aif.agents.navigator.prospects.situation import Situation

PRECISION = 20.0  # while it learns


class Deliberation(NamedTuple):
    """Actions are as the network sees them, and terms in its order."""

    habit: np.ndarray  # ln Q(a|s) [N, A]
    terms: np.ndarray  # of G [N, A, T]
    log_probability: np.ndarray  # ln P(a) [N, A]
    outcomes: np.ndarray  # expected from here [N, T]


def deliberate(network: Choice, situation: Situation, weights: np.ndarray, precision: float) -> Deliberation:
    """`weights` [N, T] are those of the outcomes."""
    habit, outcomes, after = network.predict(situation)
    terms = -weights[:, None] * after  # eq. N9
    scores = habit - precision * terms.sum(2)
    return Deliberation(habit, terms, scores - np.logaddexp.reduce(scores, 1, keepdims=True), outcomes)


def draw(log_probability: np.ndarray, luck: np.ndarray) -> np.ndarray:
    """[N, A], and `luck` [N] from 0 to 1 -> int [N]. The probabilities need not add up to 1."""
    totals = np.exp(log_probability - log_probability.max(1, keepdims=True)).cumsum(1)
    return (totals[:, :-1] <= luck[:, None] * totals[:, -1:]).sum(1)
