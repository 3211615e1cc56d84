"""All that `tem-value` has lived through, in order."""

from collections.abc import Mapping

import numpy as np


class Stream:
    """Row t holds what N arenas showed, the action then taken, and what came of it. `rows` are complete."""

    def __init__(self, rows: int, frames: np.ndarray, tally_shape: tuple[int, ...], outcomes: int) -> None:
        shape = (rows + 1, len(frames))
        self.rows = 0
        self.frames = np.zeros((*shape, *frames.shape[1:]), np.uint8)
        self.tallies = np.zeros((*shape, *tally_shape), np.float32)
        self.velocity = np.zeros((*shape, 3), np.float32)
        self.action = np.zeros(shape, np.int64)
        self.outcomes = np.zeros((*shape, outcomes), np.float32)
        self.terminated = np.zeros(shape, bool)
        self.truncated = np.zeros(shape, bool)
        self.dark = np.zeros(shape, bool)

    def led_to_light(self) -> np.ndarray:
        """The decisions that were followed by a frame that is not black, bool [T, N]. If none was, all."""
        dark = self.dark[1 : self.rows + 1]
        return ~dark | dark.all()

    def _columns(self) -> dict[str, np.ndarray]:
        return {name: column for name, column in vars(self).items() if isinstance(column, np.ndarray)}

    def state_dict(self) -> dict[str, np.ndarray]:
        """Views, not copies: save them before the stream grows."""
        return {name: column[: self.rows + 1] for name, column in self._columns().items()}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.rows = len(state["action"]) - 1
        for name, column in self._columns().items():
            column[: self.rows + 1] = state[name]
