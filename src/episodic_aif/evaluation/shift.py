"""A look that no agent trained on: another floor, and colours that are a little off."""

from dataclasses import replace

import numpy as np

from episodic_aif.arena.embedded import SURFACES, EmbeddedArenas
from episodic_aif.arena.rule_sets import Rules, rule_set
from episodic_aif.seeds import derive


def on_another_floor(rules: str) -> Rules:
    """Large square slabs of uneven tone, in the old floor's mean colour."""
    own = rule_set(rules)
    return replace(own, look=replace(own.look, tile_size=(2.5, 2.5), tile_tones=48, joint_width=0.06))


class Shift:
    """Moves each kind of surface by up to `largest` of 255 in each channel, anew for each episode."""

    def __init__(self, arenas: EmbeddedArenas, largest: int, seed: int, first_index: int) -> None:
        self._arenas, self._largest = arenas, largest
        self._rngs = [np.random.default_rng(derive(seed, first_index + k)) for k in range(len(arenas))]
        self._shifts = np.zeros((len(arenas), len(SURFACES), 3), np.int16)

    def __call__(self, frames: np.ndarray, first: np.ndarray) -> np.ndarray:
        for index in np.flatnonzero(first):
            self._shifts[index] = self._rngs[index].integers(
                -self._largest, self._largest + 1, self._shifts.shape[1:]
            )
        surface = self._arenas.truth().solid.kind  # [N, H, W]
        shifts = self._shifts[np.arange(len(frames))[:, None, None], surface]
        lit = frames.any((1, 2, 3), keepdims=True)  # a blackout stays black
        return (frames + lit * shifts).clip(0, 255).astype(np.uint8)
