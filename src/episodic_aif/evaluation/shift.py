"""Frames that differ a little from those an agent trained on, as the Unity player's do."""

import numpy as np

from episodic_aif.agents.base import Agent
from episodic_aif.arena.palette import sphere_pixels

LARGEST_SHIFT = 10  # of 255
FLOOR_COLOURS = np.array([(145, 138, 110), (112, 104, 76)])  # of a chequerboard, around the tiles' mean
SQUARE = 3  # pixels


class Shifted(Agent):
    """An agent that sees another floor, and every surface in a colour that is drawn anew for each episode."""

    def __init__(self, agent: Agent, seed: int) -> None:
        self.agent, self.resolution, self._rng = agent, agent.resolution, np.random.default_rng(seed)
        self._shifts = np.zeros((0, 5, 3), int)  # [N, surface, channel]

    def _act(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        return self.agent.act(self.shift(frames, first), velocity, first)

    def shift(self, frames: np.ndarray, first: np.ndarray) -> np.ndarray:
        """Surfaces are told apart by colour: the sky and fence, the floor, and each sphere."""
        count, height, width, _ = frames.shape
        if len(self._shifts) != count:
            self._shifts, first = np.zeros((count, 5, 3), int), np.ones(count, bool)
        self._shifts[first] = self._rng.integers(-LARGEST_SHIFT, LARGEST_SHIFT + 1, (first.sum(), 5, 3))
        brown = frames[..., 2] < frames[..., 0]
        surface = np.select([*sphere_pixels(frames), brown], [2, 3, 4, 1], 0)  # [N, H, W]
        squares = np.arange(height)[:, None] // SQUARE + np.arange(width) // SQUARE
        floor = FLOOR_COLOURS[(squares + self._rng.integers(2)) % 2]
        painted = np.where(surface[..., None] == 1, floor, frames)
        shifts = self._shifts.reshape(-1, 3)[surface + 5 * np.arange(count)[:, None, None]]
        return (painted + shifts).clip(0, 255).astype(np.uint8)
