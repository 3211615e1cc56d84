"""Episodic memories: the moments that surprised the agent, and the bank that keeps them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from episodic_aif import storage
from episodic_aif.memory.action_summary import SummaryName, summarise

NO_PARENT = -1


class EpisodicBank(NamedTuple):
    """K memories, episode after episode, each with the jump that leads on from it to the next."""

    mean: np.ndarray  # of Q(s), [K, S]
    log_variance: np.ndarray  # [K, S]
    velocity: np.ndarray  # [K, 3]
    sight: np.ndarray  # how much of each preferred thing was in view, [K, V]
    surprise: np.ndarray  # [K]
    gap: np.ndarray  # int [K]: decisions until the next memory; 0 for the last of an episode
    outcomes: np.ndarray  # of those decisions together, [K, E]
    terminated: np.ndarray  # bool [K]: they ended the episode, which was not just cut short
    actions: np.ndarray  # int [sum of gaps]: those decisions, memory after memory

    @property
    def size(self) -> int:
        return len(self.gap)

    @property
    def parent(self) -> np.ndarray:
        """int [K]: the memory before each, or NO_PARENT at an episode's start."""
        return np.where(np.roll(self.gap, 1) > 0, np.arange(self.size) - 1, NO_PARENT)

    @classmethod
    def joined(cls, banks: Iterable["EpisodicBank"]) -> Self:
        return cls(*map(np.concatenate, zip(*banks, strict=True)))

    def some_episodes(self, memories: int, rng: np.random.Generator) -> Self:
        """Whole episodes, drawn at random, with up to this many memories in all."""
        episode = (self.parent == NO_PARENT).cumsum() - 1
        order = rng.permutation(episode[-1] + 1)
        kept = np.isin(episode, order[np.bincount(episode)[order].cumsum() <= memories])
        columns = {name: column[kept] for name, column in self._asdict().items() if name != "actions"}
        return type(self)(**columns, actions=self.actions[kept.repeat(self.gap)])

    def summaries(self, degrees_per_turn: float, method: SummaryName) -> np.ndarray:
        """The action that leads on from each memory, int [K]; 0 where nothing follows."""
        start = self.gap.cumsum() - self.gap
        summary = np.where(self.gap > 0, self.actions.take(start, mode="clip"), 0)
        mixed = np.arange(self.size).repeat(self.gap)[self.actions != summary.repeat(self.gap)]
        for memory in np.unique(mixed):
            taken = self.actions[start[memory] :][: self.gap[memory]]
            summary[memory] = summarise(taken, degrees_per_turn, method)
        return summary

    def following(self, starts: np.ndarray, jumps: int) -> tuple[np.ndarray, np.ndarray]:
        """From memories [B] onwards: indices [T + 1, B], and which of the T jumps are not padding [T, B]."""
        index = np.minimum(starts + np.arange(jumps + 1)[:, None], self.size - 1)
        return index, np.logical_and.accumulate(self.gap[index[:-1]] > 0)

    def save(self, path: Path) -> None:
        storage.save_arrays(path, "episodic bank", self._asdict())

    @classmethod
    def load(cls, path: Path) -> Self:
        with storage.reading(path):
            return cls.from_arrays(storage.load_arrays(path, "episodic bank"))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Releases 0.1 and 0.2 kept only the states and the actions."""
        shapes = {"velocity": (3,), "sight": (0,), "surprise": (), "outcomes": (0,)}
        count = len(arrays["gap"])
        unrecorded = {name: np.zeros((count, *shape), np.float32) for name, shape in shapes.items()}
        known = {**unrecorded, "terminated": np.zeros(count, bool), **arrays}
        return cls(*(known[name] for name in cls._fields))
