"""What every back end of the arena offers. N arenas run side by side; frames are H x W."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

COLOURS = ("green", "yellow", "red")
SPHERE_RGB = np.array([(188, 224, 138), (245, 221, 104), (242, 109, 114)], dtype=np.uint8)

FORWARD, LEFT, RIGHT = range(3)
BASIC_ACTION_NAMES = ("forward", "left", "right")
BASIC_ACTIONS = np.array([3, 2, 1])  # each as 3 * move + turn
DEGREES_PER_STEP = 6.0


class Observation(NamedTuple):
    frames: np.ndarray  # uint8 [N, H, W, 3]
    velocity: np.ndarray  # float32 [N, 3]: right, up and forward, in the agent's frame
    position: np.ndarray  # float32 [N, 3]: world x, y, z; never shown to an agent
    health: np.ndarray  # float32 [N]


class Step(NamedTuple):
    """One arena step. An episode that ends restarts within the same step."""

    observation: Observation  # what to act on next: the new episode's start where one ended
    final: Observation  # what the action led to: differs from `observation` only where one ended
    reward: np.ndarray  # float64 [N]
    eaten: np.ndarray  # int64 [N, 3], in the order of COLOURS
    terminated: np.ndarray  # bool [N]: the arena's own rules ended the episode
    truncated: np.ndarray  # bool [N]: it was cut at `max_steps`
    passed: np.ndarray  # bool [N]: it ended, with a total at or above the pass mark

    @property
    def ended(self) -> np.ndarray:
        return self.terminated | self.truncated


class Arenas(Protocol):
    """The arrays that it returns are the caller's: a later call never overwrites them."""

    def __len__(self) -> int: ...

    def reset(self) -> Observation:
        """Start an episode in every arena."""

    def step(self, actions: np.ndarray) -> Step:
        """Apply int [N] actions, each 3 * move + turn."""

    def sphere_distance(self) -> np.ndarray:
        """float [N], from the agent to the nearest sphere's surface; NaN where that is unknown."""

    def state_dict(self) -> dict[str, np.ndarray]:
        """Copies of all that `load_state_dict` needs, random state included."""

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> Observation:
        """Carry on from a saved state. A back end that cannot do so starts new episodes."""

    def close(self) -> None: ...
