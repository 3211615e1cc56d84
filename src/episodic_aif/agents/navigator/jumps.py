"""What it chooses among. A jump lasts from one glance to the next: one move, and a turn for some of it."""

import numpy as np

from episodic_aif.agents.navigator.settings import GLANCE

MOVES = 3  # none, forward and back
# Steps of turning. They are counted towards the side of the last turn, as in `prospects/situation.py`.
TURNS = np.array([0, 1, GLANCE, -1, -GLANCE])
JUMPS = MOVES * len(TURNS)


def actions_of(jumps: np.ndarray, side: np.ndarray) -> np.ndarray:
    """int [...] jumps, after a last turn to that `side` [...] -> the arena's actions [..., GLANCE]."""
    move, turn = np.divmod(jumps, len(TURNS))
    rightwards = (TURNS[turn] * side)[..., None]
    turning = np.arange(GLANCE) < np.abs(rightwards)
    return 3 * move[..., None] + turning * np.where(rightwards > 0, 1, 2)
