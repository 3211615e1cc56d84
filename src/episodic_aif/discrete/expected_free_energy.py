"""Expected free energy G (eq. 2.6), term by term."""

from typing import NamedTuple

import numpy as np
from scipy.special import entr

from episodic_aif.discrete.model import Model


class ExpectedFreeEnergy(NamedTuple):
    """The terms of G in nats, named and signed as the deep agent's are. Lower is better."""

    extrinsic: np.ndarray  # -E ln P(o)
    state_information: np.ndarray  # E H(s|o) - H(s) = -I(o; s)
    parameter_information: np.ndarray  # -I(o; A | s) - I(s'; B | s, u), which is 0 if both are known

    @property
    def total(self) -> np.ndarray:
        return self.extrinsic + self.state_information + self.parameter_information


def imagine(model: Model, states: np.ndarray, moves: np.ndarray) -> tuple[np.ndarray, ExpectedFreeEnergy]:
    """One move ahead: beliefs [N, S] and moves [N] -> the next beliefs [N, S] and their G [N]."""
    following = np.einsum("ijn,nj->ni", model.B.mean[:, :, moves], states)
    outcomes = following @ model.A.mean.T  # [N, O]
    return following, ExpectedFreeEnergy(
        extrinsic=-outcomes @ model.C,
        state_information=following @ model.A.entropy - entr(outcomes).sum(1),
        parameter_information=-following @ model.A.novelty - (states * model.B.novelty.T[moves]).sum(1),
    )


def roll_out(model: Model, states: np.ndarray, moves: np.ndarray) -> tuple[np.ndarray, ExpectedFreeEnergy]:
    """Beliefs [K, S] and moves [K, T] -> the predicted beliefs [K, T, S] and the summed G [K]."""
    predicted = np.empty((*moves.shape, model.num_states))
    terms = np.zeros((len(ExpectedFreeEnergy._fields), len(moves)))
    for t in range(moves.shape[1]):
        states, step_terms = imagine(model, states, moves[:, t])
        predicted[:, t] = states
        terms += step_terms
    return predicted, ExpectedFreeEnergy(*terms)


class BeliefWorld:
    """A model as the step function of the deep agent's planners. The latent is a belief [N, S]."""

    has_remainder = False

    def __init__(self, model: Model) -> None:
        self.model = model
        self.num_actions = model.num_moves

    def step(self, latent: np.ndarray, action: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The next belief, the terms of G, and no discount."""
        following, terms = imagine(self.model, latent, action)
        return following, np.column_stack(terms), np.ones(len(action))

    def remainder(self, latent: np.ndarray) -> np.ndarray:
        return np.zeros((len(latent), self.num_actions, len(ExpectedFreeEnergy._fields)))

    def forbidden(self, latent: np.ndarray) -> np.ndarray:
        return np.zeros((len(latent), self.num_actions), bool)

    def habit(self, latent: np.ndarray) -> np.ndarray:
        return np.full((len(latent), self.num_actions), 1 / self.num_actions)
