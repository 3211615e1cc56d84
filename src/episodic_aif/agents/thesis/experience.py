"""The task as the thesis's agents meet it, and recordings of random actions there."""

import math
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from episodic_aif import storage
from episodic_aif.seeds import derive
from episodic_aif.training.settings import ArenaSettings
from episodic_aif.training.tasks import open_task


class Transitions(NamedTuple):
    """Decisions, by row [B] or by time and copy [T, N]."""

    frames: np.ndarray  # o, uint8 [..., H, W, 3]; or vectors
    velocity: np.ndarray  # [..., 3]
    previous: np.ndarray  # the action before, int; the number of actions as an episode starts
    action: np.ndarray  # int
    action_probabilities: np.ndarray  # P(a) of the plan behind it, [..., A]
    next_frames: np.ndarray  # o'
    next_velocity: np.ndarray
    outcomes: np.ndarray  # [..., E]
    terminated: np.ndarray  # bool: it ended the episode
    ended: np.ndarray  # bool: it did that, or the episode was cut short

    def take(self, index: np.ndarray | slice | tuple) -> Self:
        return type(self)(*(column[index] for column in self))

    def flat(self) -> Self:
        """[T, N] -> [T N], in the order in which they happened."""
        return type(self)(*(column.reshape(self.action.size, *column.shape[2:]) for column in self))

    @classmethod
    def stacked(cls, decisions: Iterable["Transitions"]) -> Self:
        return cls(*map(np.stack, zip(*decisions, strict=True)))

    def save(self, path: Path) -> None:
        storage.save_arrays(path, "recording", self._asdict(), compress=True)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = storage.load_arrays(path, "recording")
        with storage.reading(path):
            return cls(**unrecorded(arrays["action"].shape) | arrays)


def unrecorded(shape: tuple[int, ...]) -> dict[str, np.ndarray]:
    """Columns for the transitions of releases 0.1 and 0.2, which had three actions and kept none of these."""
    zeros = {name: np.zeros((*shape, 3), np.float32) for name in ("velocity", "next_velocity", "outcomes")}
    never = {name: np.zeros(shape, bool) for name in ("terminated", "ended")}
    uniform = np.full((*shape, 3), 1 / 3, np.float32)
    return zeros | never | {"previous": np.full(shape, 3), "action_probabilities": uniform}


class Experience:
    def __init__(self, settings: ArenaSettings, seed: int) -> None:
        self.task = open_task(settings, settings.side_by_side, seed, settings.player)
        self.card = self.task.card
        self.first = np.ones(len(self), bool)  # whether the present frame begins an episode
        self.previous = np.full(len(self), self.card.num_actions)
        self.reward = np.zeros(len(self))  # of the latest decision

    def __len__(self) -> int:
        return len(self.task.frames)

    def decisions_in(self, steps: int) -> int:
        """How many calls of `advance` make at least this many steps."""
        return math.ceil(steps / (len(self) * self.card.action_repeat))

    def advance(self, action: np.ndarray, action_probabilities: np.ndarray) -> Transitions:
        task, before = self.task, (self.task.frames, self.task.velocity, self.previous)
        result = task.advance(action)
        self.first, self.reward = result.terminated | result.truncated, result.reward
        self.previous = np.where(self.first, self.card.num_actions, action)
        after = task.led_to, task.led_to_velocity, result.outcomes.astype(np.float32)
        return Transitions(
            *before, action, action_probabilities.copy(), *after, result.terminated, self.first
        )

    def state_dict(self) -> dict[str, np.ndarray]:
        return {"first_frame": self.first, "previous_action": self.previous, **self.task.state_dict()}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        state = dict(state)
        self.first, self.previous = (
            state.pop("first_frame").copy(),
            state.pop("previous_action", self.previous),
        )
        self.task.load_state_dict(state)

    def close(self) -> None:
        self.task.close()


def record_random_actions(settings: ArenaSettings, steps: int, longest_hold: int, seed: int) -> Transitions:
    """[T, N]."""
    rng, decisions = np.random.default_rng(derive(seed, "actions")), []
    with closing(Experience(settings, derive(seed, "arenas"))) as experience:
        count, actions = len(experience), experience.card.num_actions
        uniform = np.full((count, actions), 1 / actions, np.float32)
        action, left = np.zeros(count, int), np.zeros(count, int)
        for _ in range(experience.decisions_in(steps)):
            action = np.where(left == 0, rng.integers(actions, size=count), action)
            left = np.where(left == 0, rng.integers(longest_hold, size=count), left - 1)
            decisions.append(experience.advance(action, uniform))
    return Transitions.stacked(decisions)
