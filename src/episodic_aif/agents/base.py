"""What every agent offers."""

from abc import ABC, abstractmethod

import numpy as np

from episodic_aif.errors import UserError


class Agent(ABC):
    resolution = 32  # of the frames that it is played with
    train_steps = 0  # arena steps that any part of it learned from
    imagined_steps = 0  # model steps spent on planning so far

    def act(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        """Choose forward (0), left (1) or right (2) in N arenas. Call it at every step.

        frames: uint8 [N, H, W, 3]; velocity: float [N, 3]; first: bool [N], true as an episode starts.
        """
        frames, velocity, first = np.asarray(frames), np.asarray(velocity), np.asarray(first, bool)
        if frames.dtype != np.uint8 or frames.ndim != 4 or frames.shape[-1] != 3:
            raise UserError(f"frames must be uint8 [N, H, W, 3], not {frames.dtype} {list(frames.shape)}")
        if velocity.shape != (len(frames), 3) or first.shape != (len(frames),):
            raise UserError(
                f"{len(frames)} frames need velocity [{len(frames)}, 3] and first [{len(frames)}], "
                f"not {list(velocity.shape)} and {list(first.shape)}"
            )
        return self._act(frames, velocity, first)

    @abstractmethod
    def _act(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray: ...
