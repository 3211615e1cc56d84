"""Drawing in proportion to weights that keep changing, in O(log N)."""

import numpy as np


class SumTree:
    """Node i holds the sum of nodes 2i and 2i + 1. The root is node 1, and the leaves are the weights."""

    def __init__(self, capacity: int) -> None:
        self._levels = (capacity - 1).bit_length()
        self._first_leaf = 1 << self._levels
        self._sums = np.zeros(2 * self._first_leaf)

    @property
    def total(self) -> float:
        return float(self._sums[1])

    def __getitem__(self, index: np.ndarray) -> np.ndarray:
        return self._sums[self._first_leaf + index]

    def __setitem__(self, index: np.ndarray, weight: np.ndarray) -> None:
        node = self._first_leaf + index
        self._sums[node] = weight
        for _ in range(self._levels):
            node = node // 2
            # Summed afresh, so rounding cannot build up and a repeated index counts once.
            self._sums[node] = self._sums[2 * node] + self._sums[2 * node + 1]

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Independent draws of an index, int [count]."""
        remainder = rng.random(count) * self.total
        node = np.ones(count, int)
        for _ in range(self._levels):
            left = self._sums[2 * node]
            # The second test keeps rounding from leading into an empty branch.
            go_right = (remainder >= left) & (self._sums[2 * node + 1] > 0)
            remainder -= left * go_right
            node = 2 * node + go_right
        return node - self._first_leaf
