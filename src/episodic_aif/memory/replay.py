"""Prioritised replay, eqs. 27 and 28."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from episodic_aif.errors import UserError
from episodic_aif.memory.sum_tree import SumTree

SMALLEST_PRIORITY = 1e-6  # so that every row can be drawn again


class Priorities:
    """Which slot of a buffer to replay, whatever the slots hold."""

    def __init__(self, capacity: int, alpha: float) -> None:
        self._tree, self._alpha = SumTree(capacity), alpha

    def update(self, index: np.ndarray, free_energy: np.ndarray) -> None:
        self._tree[index] = np.maximum(free_energy.astype(float), SMALLEST_PRIORITY) ** self._alpha  # eq. 27

    def sample(
        self, count: int, filled: int, beta: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Indices [B] among the `filled` slots that have a priority, and their importance weights [B]."""
        index = self._tree.sample(count, rng)
        probability = self._tree[index] / self._tree.total
        return index, ((filled * probability) ** -beta).astype(np.float32)  # eq. 28


class PrioritisedReplay:
    """The latest `capacity` rows of named arrays, each drawn in proportion to its priority to the `alpha`."""

    def __init__(self, capacity: int, alpha: float = 0.6) -> None:
        self.capacity, self.added = capacity, 0
        self.columns: dict[str, np.ndarray] = {}  # the first rows decide their names and shapes
        self.priority = np.zeros(capacity, np.float32)
        self._priorities = Priorities(capacity, alpha)

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def __getitem__(self, index: ArrayLike) -> dict[str, np.ndarray]:
        return {name: column[np.asarray(index)] for name, column in self.columns.items()}

    def add(self, rows: Mapping[str, ArrayLike], priority: ArrayLike) -> np.ndarray:
        """Append arrays [B, ...] with their priorities [B], or one for all. Returns where they went."""
        fresh = self._checked(rows)
        index = (self.added + np.arange(len(next(iter(fresh.values()))))) % self.capacity
        self.update(index, priority)
        for name, values in fresh.items():
            if name not in self.columns:
                self.columns[name] = np.zeros((self.capacity, *values.shape[1:]), values.dtype)
            # Whole numbers may be followed by fractions, as with rewards, and none may be cut off.
            wide_enough = np.promote_types(self.columns[name].dtype, values.dtype)
            self.columns[name] = self.columns[name].astype(wide_enough, copy=False)
            self.columns[name][index] = values
        self.added += len(index)
        return index

    def update(self, index: ArrayLike, priority: ArrayLike) -> None:
        """Give these rows new priorities, such as their latest free energies."""
        index, priority = np.asarray(index), np.asarray(priority, np.float32)
        if priority.shape not in ((), index.shape) or not np.isfinite(priority).all():
            raise UserError(f"{len(index)} rows need as many finite priorities, or one for all")
        self.priority[index] = priority
        self._priorities.update(index, self.priority[index])

    def sample(self, count: int, beta: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Indices [B], and the weights [B] that undo the priorities' bias as `beta` goes from 0 to 1."""
        if not len(self):
            raise UserError("there is nothing to replay yet: add some rows first")
        return self._priorities.sample(count, len(self), beta, rng)

    def _checked(self, rows: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
        fresh = {name: np.asarray(values) for name, values in rows.items()}
        lengths = {values.shape[:1] for values in fresh.values()}
        if len(lengths) != 1 or lengths == {()}:
            raise UserError("give named arrays [B, ...], all with the same number of rows B")
        given, kept = (
            {name: each.shape[1:] for name, each in part.items()} for part in (fresh, self.columns)
        )
        if kept and given != kept:
            raise UserError(f"a row has the shapes {kept}, and not {given}")
        return fresh

    def state_dict(self) -> dict[str, np.ndarray]:
        """Views, not copies: save them before the buffer changes."""
        columns = {f"column/{name}": column[: len(self)] for name, column in self.columns.items()}
        return columns | {"priority": self.priority[: len(self)], "added": np.array(self.added)}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self.columns, self.added = {}, 0
        rows = {key.removeprefix("column/"): each for key, each in state.items() if key.startswith("column/")}
        if rows:
            self.add(rows, state["priority"])
        self.added = int(state["added"])
