"""Learning that a way is barred from getting nowhere along it, whatever the eyes say."""

import math

import numpy as np

from episodic_aif.agents.navigator.body import Body

SPOT = 1.5  # units
PATIENCE, AGAIN = 50, 20  # steps of trying to leave one spot


class Frustration:
    def __init__(self) -> None:
        self._spot, self._tried_for = np.zeros(2), 0

    def barred(self, body: Body, ahead: np.ndarray) -> tuple[float, float] | None:
        """Where the barrier must be, if there is one. `ahead` [W, 2] is the rest of its path."""
        eye, here = body.eye, np.array(body.state[:2])
        if math.dist(here, self._spot) > SPOT:
            self._spot, self._tried_for = here, 0
        if body.stuck:
            return eye.x + math.sin(eye.yaw), eye.z + math.cos(eye.yaw)
        onward = (ahead - here)[np.hypot(*(ahead - here).T) > 2]
        self._tried_for += body.free and len(onward) > 0
        if self._tried_for < PATIENCE or not len(onward):
            return None
        self._tried_for -= AGAIN
        return tuple(here + 1.2 * onward[0] / np.hypot(*onward[0]))
