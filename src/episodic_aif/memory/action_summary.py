"""One action that stands for all those taken between two memories (eqs. 32 and 33)."""

from typing import Literal

import numpy as np

from episodic_aif.arena.interface import FORWARD, LEFT, RIGHT

SummaryName = Literal["dead_reckoning", "first_action"]
FORWARD_CONE = 22.5  # degrees to either side


def summarise(actions: np.ndarray, degrees_per_turn: float, method: SummaryName = "dead_reckoning") -> int:
    """int [steps] -> FORWARD, LEFT or RIGHT."""
    if method == "first_action":
        return int(actions[0])
    heading = degrees_per_turn * np.cumsum((actions == RIGHT).astype(int) - (actions == LEFT))  # clockwise
    strides = np.radians(heading[actions == FORWARD])
    if not len(strides):
        return RIGHT if heading[-1] > 0 else LEFT if heading[-1] < 0 else FORWARD
    bearing = np.degrees(np.arctan2(np.sin(strides).sum(), np.cos(strides).sum()))  # eq. 32
    return FORWARD if abs(bearing) <= FORWARD_CONE else RIGHT if bearing > 0 else LEFT  # eq. 33
