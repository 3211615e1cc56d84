"""The passive T-maze of Ni et al. 2023 (arXiv:2307.03864). Only the first observation says which arm pays.

An episode has just the steps that it takes to walk the corridor and enter an arm. Each step at which the
agent has fallen behind costs 1 / `length`, so the best return is 1, and guessing the arm earns 0.5.
"""

import gymnasium
import numpy as np

ONWARD, UP, BACK, DOWN = range(4)


class TMaze(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-1, 1, (2,))  # whether it is at the junction; and the cue
    action_space = gymnasium.spaces.Discrete(4)

    def __init__(self, length: int = 20) -> None:
        self.length = length

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.time, self.paying = 0, 0, self.np_random.choice([UP, DOWN])
        return np.float32([0, 1 if self.paying == UP else -1]), {}

    def step(self, action):
        self.time += 1
        if over := self.time > self.length:
            reward = float(self.place == self.length and action == self.paying)
        else:
            self.place = max(self.place + int(action == ONWARD) - int(action == BACK), 0)
            reward = -(self.place < self.time) / self.length
        return np.float32([self.place == self.length, 0]), reward, over, False, {}


gymnasium.register("TMaze-v0", TMaze)
