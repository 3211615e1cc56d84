"""How often an agent has lately taken each action where it now is. A count that grows means a circle."""

import numpy as np

REMEMBERED = 64  # actions in each arena, which is more than a whole turn on the spot takes
NONE = -1


class Repetitions:
    """For N arenas. A place is D numbers, scaled so that two places within about 1 are the same."""

    def __init__(self, arenas: int, place_size: int, actions: int) -> None:
        self._places = np.zeros((arenas, REMEMBERED, place_size), np.float32)
        self._taken = np.full((arenas, REMEMBERED), NONE)
        self._noted, self._actions = np.zeros(arenas, int), np.arange(actions)

    def forget(self, where: np.ndarray) -> None:
        self._taken[where] = NONE

    def note(self, arenas: np.ndarray, place: np.ndarray, action: np.ndarray) -> None:
        """int [B], [B, D], int [B]. The oldest makes room."""
        slot = self._noted[arenas] % REMEMBERED
        self._places[arenas, slot], self._taken[arenas, slot] = place, action
        self._noted[arenas] += 1

    def counts(self, arenas: np.ndarray, place: np.ndarray) -> np.ndarray:
        """int [B], [B, D] -> [B, A], in which a nearby place counts in part."""
        nearness = np.exp(-np.square(self._places[arenas] - place[:, None]).sum(2, dtype=float) / 2)  # [B, K]
        return np.einsum("bk,bka->ba", nearness, self._taken[arenas, :, None] == self._actions)
