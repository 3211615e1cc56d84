"""The generative model: categorical A, B, C and D, of which A, B and D may be learned."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, entr, log_softmax

from episodic_aif.discrete import checks


@dataclass(frozen=True)
class Dirichlet:
    """Marks a matrix as learned, with one Dirichlet per column. A count of zero stays zero."""

    counts: ArrayLike


class Categorical:
    """Distributions down the columns of a matrix, either known or believed with Dirichlet counts."""

    def __init__(self, name: str, given: ArrayLike | Dirichlet, shape: checks.Shape) -> None:
        self.counts: np.ndarray | None = None
        if isinstance(given, Dirichlet):
            self.counts = checks.counts(name, given.counts, shape)
            self.mean = self.counts / self.counts.sum(0)
        else:
            self.mean = checks.distributions(name, given, shape)

    @cached_property
    def log(self) -> np.ndarray:
        """The expected log probability, which is -inf at a zero."""
        log = np.full(self.mean.shape, -np.inf)
        if self.counts is None:
            return np.log(self.mean, out=log, where=self.mean > 0)
        return np.subtract(digamma(self.counts), digamma(self.counts.sum(0)), out=log, where=self.mean > 0)

    @cached_property
    def entropy(self) -> np.ndarray:
        """The entropy of each column's mean."""
        return entr(self.mean).sum(0)

    @cached_property
    def novelty(self) -> np.ndarray:
        """What one draw from each column would tell about it: entropy of the mean less mean entropy."""
        if self.counts is None:
            return np.zeros(self.mean.shape[1:])
        mean_entropy = digamma(self.counts.sum(0) + 1) - (self.mean * digamma(self.counts + 1)).sum(0)
        return self.entropy - mean_entropy

    def after(self, occurrences: np.ndarray) -> np.ndarray | Dirichlet:
        """The matrix once these have been counted."""
        if self.counts is None:
            return self.mean
        return Dirichlet(self.counts + occurrences * (self.counts > 0))


class Model:
    """What an agent believes about its world before a trial.

    A         [O, S]     P(outcome | state)
    B         [S, S, U]  P(next state | state, move)
    C         [O]        log preferences, up to a constant
    D         [S]        P(first state)
    policies  [K, T]     the sequences of moves that it considers; a trial has T + 1 outcomes

    Policy precision has the prior Gamma(1, precision_rate).
    """

    def __init__(
        self,
        A: ArrayLike | Dirichlet,
        B: ArrayLike | Dirichlet,
        C: ArrayLike,
        D: ArrayLike | Dirichlet,
        policies: ArrayLike,
        precision_rate: float = 1.0,
    ) -> None:
        self.A = Categorical("A", A, ("outcomes", "states"))
        self.num_outcomes, self.num_states = self.A.mean.shape
        self.B = Categorical("B", B, (self.num_states, self.num_states, "moves"))
        self.num_moves = self.B.mean.shape[2]
        self.C: np.ndarray = log_softmax(checks.numbers("C", C, (self.num_outcomes,)))
        self.D = Categorical("D", D, (self.num_states,))
        self.policies = checks.indices("policies", policies, ("policies", "steps"), self.num_moves)
        self.horizon = self.policies.shape[1]
        checks.positive("precision_rate", precision_rate)
        self.precision_rate = precision_rate
