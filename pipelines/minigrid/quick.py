"""`MiniGrid-Empty-Random-6x6-v0`, with each picture drawn only once. Drawing is most of its time."""

import gymnasium
import numpy as np
from minigrid.envs import EmptyEnv

_pictures: dict[tuple[int, ...], np.ndarray] = {}


class QuickEmpty(EmptyEnv):
    def render(self) -> np.ndarray:
        """Nothing in the room moves but the agent."""
        if (pose := (*self.agent_pos, self.agent_dir)) not in _pictures:
            _pictures[pose] = super().render()
        return _pictures[pose]


gymnasium.register("Empty-Random-6x6-v0", QuickEmpty, kwargs={"size": 6, "agent_start_pos": None})
