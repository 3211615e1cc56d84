"""Training arenas as an agent meets them: one decision at a time."""

import math
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from episodic_aif import storage
from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.interface import BASIC_ACTIONS, COLOURS
from episodic_aif.arena.suites import EPISODE_STEPS, random_arena
from episodic_aif.memory.replay import Transitions
from episodic_aif.seeds import derive
from episodic_aif.training.settings import ArenaSettings


class Consequence(NamedTuple):
    next_frames: np.ndarray  # uint8 [N, H, W, 3]; an episode's last frame where it ended
    reward: np.ndarray  # [N]
    eaten: np.ndarray  # int [N, 3]


class Experience:
    def __init__(self, settings: ArenaSettings, seed: int) -> None:
        self.action_repeat = settings.action_repeat
        self.arenas = open_arenas(
            [random_arena()] * settings.side_by_side,
            seed=seed,
            resolution=settings.resolution,
            max_steps=EPISODE_STEPS,
            rules=settings.rules,
            player=Path(settings.player) if settings.player else None,
        )
        self.frames = self.arenas.reset().frames
        self.first = np.ones(len(self), bool)  # whether `frames` begins an episode

    def __len__(self) -> int:
        return len(self.arenas)

    def decisions_in(self, steps: int) -> int:
        """How many calls of `advance` make at least this many arena steps."""
        return math.ceil(steps / (len(self) * self.action_repeat))

    def advance(self, actions: np.ndarray) -> Consequence:
        """Hold the basic actions [N] for one decision."""
        next_frames, ended = np.empty_like(self.frames), np.zeros(len(self), bool)
        reward, eaten = np.zeros(len(self)), np.zeros((len(self), len(COLOURS)), int)
        for _ in range(self.action_repeat):
            step = self.arenas.step(BASIC_ACTIONS[actions])
            next_frames[~ended] = step.final.frames[~ended]
            ended |= step.ended
            reward += step.reward
            eaten += step.eaten
        self.frames, self.first = step.observation.frames, ended
        return Consequence(next_frames, reward, eaten)

    def state_dict(self) -> dict[str, np.ndarray]:
        return {"first_frame": self.first, **self.arenas.state_dict()}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        arenas = {name: value for name, value in state.items() if name != "first_frame"}
        self.frames, self.first = self.arenas.load_state_dict(arenas).frames, state["first_frame"].copy()

    def close(self) -> None:
        self.arenas.close()


class Recording(NamedTuple):
    """T decisions in each of N arenas."""

    frames: np.ndarray  # uint8 [T, N, H, W, 3]
    action: np.ndarray  # int [T, N]
    next_frames: np.ndarray  # uint8 [T, N, H, W, 3]
    ended: np.ndarray  # bool [T, N]

    def transitions(self) -> Transitions:
        """[T N] in the order in which they happened. Random actions have a uniform P(a)."""
        uniform = np.full((self.action.size, len(BASIC_ACTIONS)), 1 / len(BASIC_ACTIONS), np.float32)
        frames, action, next_frames = (part.reshape(self.action.size, *part.shape[2:]) for part in self[:3])
        return Transitions(frames, action, next_frames, uniform)

    def save(self, path: Path) -> None:
        storage.save_arrays(path, "recording", self._asdict(), compress=True)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**storage.load_arrays(path, "recording"))


def record_random_actions(settings: ArenaSettings, steps: int, longest_hold: int, seed: int) -> Recording:
    rng = np.random.default_rng(derive(seed, "actions"))
    rows = []
    with closing(Experience(settings, derive(seed, "arenas"))) as experience:
        action, left = np.zeros(len(experience), int), np.zeros(len(experience), int)
        for _ in range(experience.decisions_in(steps)):
            action = np.where(left == 0, rng.integers(len(BASIC_ACTIONS), size=len(action)), action)
            left = np.where(left == 0, rng.integers(longest_hold, size=len(action)), left - 1)
            frames = experience.frames
            next_frames = experience.advance(action).next_frames
            rows.append((frames, action, next_frames, experience.first))
    return Recording(*map(np.stack, zip(*rows, strict=True)))
