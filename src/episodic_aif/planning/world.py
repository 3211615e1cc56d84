"""All that a planner knows of a model, and what it hands back."""

from typing import NamedTuple, Protocol

import numpy as np

NO_ACTION = -1


class World(Protocol):
    num_actions: int

    def step(self, latent: np.ndarray, action: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[B, L], int [B] -> the next latent [B, L] and that step's expected free energy G [B]."""

    def habit(self, latent: np.ndarray) -> np.ndarray:
        """Q(a|s), [B, L] -> [B, A]."""


class Plan(NamedTuple):
    path: np.ndarray  # int [N, steps], padded with NO_ACTION
    action_probabilities: np.ndarray  # P(a), [N, A]


def softmax(logits: np.ndarray) -> np.ndarray:
    # Several times quicker than SciPy's on the small arrays of a search.
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def sample(probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One draw from each row, [B, A] -> int [B]."""
    return (probabilities[:, :-1].cumsum(-1) <= rng.random((len(probabilities), 1))).sum(-1)


def branch(latent: np.ndarray, num_actions: int) -> tuple[np.ndarray, np.ndarray]:
    """Pair every latent with every action, [B, L] -> [B * A, L], int [B * A]."""
    return latent.repeat(num_actions, axis=0), np.tile(np.arange(num_actions), len(latent))
