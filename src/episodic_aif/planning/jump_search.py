"""Planning over jumps, with a learned remainder of G for all that lies beyond the last one."""

import numpy as np
from pydantic import Field

from episodic_aif.planning.world import World, best_action, branch
from episodic_aif.settings import Settings


class JumpSearchSettings(Settings):
    jumps: int = Field(1, ge=0, le=4)
    """Every sequence of this many jumps is imagined. 0 acts on the learned remainder alone."""
    trust: float = Field(0.3, ge=0, le=1)
    """Weight of an imagined jump against the learned remainder for the same action."""
    forbid_reversal: bool = True
    """A prior over policies: a turn is never followed at once by the opposite turn."""


def search(world: World, latent: np.ndarray, jumps: int, trust: float) -> np.ndarray:
    """The terms of G for each first action, [B, L] -> [B, A, E]."""
    learned = world.remainder(latent)
    if not jumps:
        return learned
    following, on_the_way, discount = world.step(*branch(latent, world.num_actions))
    beyond = search(world, following, jumps - 1, trust)
    best = beyond[np.arange(len(beyond)), best_action(beyond, world.forbidden(following))]
    planned = on_the_way + discount[:, None] * best
    return (1 - trust) * learned + trust * planned.reshape(learned.shape)
