"""Model-predictive control: each policy repeats one action, and the agent replans after every step."""

import numpy as np
from pydantic import Field

from episodic_aif.planning.world import Plan, World, beyond, branch, sample, softmax
from episodic_aif.settings import Settings


class MPCSettings(Settings):
    horizon: int = Field(5, ge=1, le=100)
    """How many times a policy repeats its action."""
    precision: float = Field(1.0, gt=0)
    """Gamma in P(policy) = softmax(-gamma G)."""
    sample_action: bool = True
    """Draw the action from P(a). Off, the best one is taken."""


def search(world: World, root: np.ndarray, settings: MPCSettings, rng: np.random.Generator) -> Plan:
    """Plan one action from each of the latents [N, L]."""
    latent, action = branch(root, world.num_actions)
    total, weight = np.zeros(len(action)), np.ones(len(action))  # G of each policy, eq. 23
    for _ in range(settings.horizon):
        latent, terms, discount = world.step(latent, action)
        total += weight * terms.sum(-1)
        weight *= discount
    total += weight * beyond(world, latent)
    g = np.where(world.forbidden(root), np.inf, total.reshape(len(root), -1))  # [N, A]
    probabilities = softmax(-settings.precision * g)
    chosen = sample(probabilities, rng) if settings.sample_action else probabilities.argmax(-1)
    return Plan(chosen[:, None], probabilities, g)
