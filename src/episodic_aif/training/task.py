"""What an agent can learn by acting in, one decision at a time."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from episodic_aif.training.task_settings import TaskCard

OTHER_REWARD = "reward"


class Consequence(NamedTuple):
    reward: np.ndarray  # [N]
    outcomes: np.ndarray  # [N, outcomes]
    terminated: np.ndarray  # bool [N]
    truncated: np.ndarray  # bool [N]


class Task(Protocol):
    """N copies side by side. An episode that ends restarts at once."""

    card: TaskCard
    frames: np.ndarray  # uint8 [N, H, W, 3]; or float32 [N, vector size]
    velocity: np.ndarray  # [N, 3]
    led_to: np.ndarray  # the frames after the latest decision: an episode's last, where it ended one
    led_to_velocity: np.ndarray

    def advance(self, actions: np.ndarray) -> Consequence: ...

    def state_dict(self) -> dict[str, np.ndarray]: ...

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None: ...

    def close(self) -> None: ...


def nothing_yet(copies: int, outcomes: int) -> Consequence:
    return Consequence(np.zeros(copies), np.zeros((copies, outcomes)), *np.zeros((2, copies), bool))
