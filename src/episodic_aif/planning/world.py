"""All that a planner knows of a model, and what it hands back."""

from typing import NamedTuple, Protocol

import numpy as np

NO_ACTION = -1


class Imagined(NamedTuple):
    """One imagined step, which may be a jump of any length."""

    latent: np.ndarray  # where it leads, [B, L]
    terms: np.ndarray  # of the expected free energy G on the way, [B, E]
    discount: np.ndarray  # of all that follows, [B]: less after a longer step, and 0 where the episode ends


class World(Protocol):
    num_actions: int

    def step(self, latent: np.ndarray, action: np.ndarray) -> Imagined:
        """[B, L], int [B]."""

    def remainder(self, latent: np.ndarray) -> np.ndarray:
        """The terms of all the G still to come after each action, without imagining it, [B, A, E]."""

    def forbidden(self, latent: np.ndarray) -> np.ndarray:
        """The actions that the prior over policies rules out, bool [B, A]."""


class Plan(NamedTuple):
    path: np.ndarray  # int [N, steps], padded with NO_ACTION
    action_probabilities: np.ndarray  # P(a), [N, A]
    g: np.ndarray  # of the best path found that begins with each action, [N, A]


def best_action(terms: np.ndarray, forbidden: np.ndarray) -> np.ndarray:
    """[..., A, E], bool [..., A] -> the allowed action of least G, int [...]."""
    return np.where(forbidden, np.inf, terms.sum(-1)).argmin(-1)


def beyond(world: World, latent: np.ndarray) -> np.ndarray:
    """The G that is left when a path stops here, [B, L] -> [B]."""
    return np.where(world.forbidden(latent), np.inf, world.remainder(latent).sum(-1)).min(-1)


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
