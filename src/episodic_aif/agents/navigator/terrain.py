"""What the believed ground means for moving over it: steps, walls, edges and hazards."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import grey_closing, uniform_filter

from episodic_aif.agents.navigator.body import kernel
from episodic_aif.agents.navigator.evidence import (
    CLEAR,
    DEATH,
    FACE,
    FENCE,
    FLOOR,
    HEAT,
    HEIGHT,
    HIGH,
    PUSHABLE,
    SLOPE,
    SURFACE,
    UNSEEN,
    WEIGHT,
)
from episodic_aif.arena.engine.vectors import inlined

CLIMB, RAMP_CLIMB = 0.28, 0.6  # the highest step from one cell to the next
WALL, EDGE, LOSS = (
    0,
    2,
    4,
)  # of `surroundings`: the highest and lowest ground within one and two cells, and risk


class Terrain(NamedTuple):
    """A window on the map."""

    corner: tuple[int, int]  # its first cell
    cells: np.ndarray  # [I, J, 5]
    near: np.ndarray  # [I, J, 5]: the `surroundings` of each


def close_cracks(cells: np.ndarray) -> None:
    """An unseen gap in a wall, too narrow for the agent, is taken to be more of the wall."""
    surface = cells[..., SURFACE]
    fixed = (surface != SLOPE) & (surface != PUSHABLE) & (cells[..., WEIGHT] > 1)
    closed = grey_closing(cells[..., HEIGHT] * fixed, 3)
    cracks = (surface == UNSEEN) & (closed > 0.5) & (cells[..., CLEAR] > closed - 0.2)
    cells[cracks, HEIGHT], cells[cracks, SURFACE], cells[cracks, WEIGHT] = closed[cracks], FACE, 2


def surroundings(cells: np.ndarray, danger: np.ndarray, heat: float, dark: bool) -> np.ndarray:
    """[I, J, 5], and the loss [I, J] from spheres to avoid -> [I, J, 5]. Risk is for crossing one cell."""
    near = np.zeros((*danger.shape, 5), np.float32)
    near[:, :, EDGE : EDGE + 2] = HIGH
    surface, wary = cells[..., SURFACE], 0.15 if dark else 0.015  # in the dark, no closer look will come
    if (surface >= DEATH).any():  # ground that is poorly known is taken to be like the floor around it
        floor = uniform_filter(((surface == FLOOR) | (surface >= DEATH)).astype(np.float32), 9) + 0.03
        deadly, hot = (
            uniform_filter((surface == zone).astype(np.float32), 9) / floor for zone in (DEATH, HEAT)
        )
        unknown = np.where(surface == PUSHABLE, 1, np.clip(1 - cells[..., WEIGHT], 0, 1))
        near[..., LOSS] = (0.3 * deadly**2 + heat * hot) * unknown
    _surroundings(cells, danger, heat, wary, near)
    return near


@kernel
def _surroundings(cells: np.ndarray, danger: np.ndarray, heat: float, wary: float, near: np.ndarray) -> None:
    for i in range(2, len(cells) - 2):
        for j in range(2, cells.shape[1] - 2):
            cell = cells[i, j]
            surface, height, weight = cell[SURFACE], cell[HEIGHT], cell[WEIGHT]
            loss = max(danger[i, j], (wary + 0.5 * min(weight / 4, 1.0) ** 2) * (surface == DEATH))
            near[i, j, LOSS] = max(near[i, j, LOSS], loss, heat * (surface == HEAT))
            beside = cells[i - 1, j, HEIGHT] + cells[i + 1, j, HEIGHT]
            if height + loss + beside + cells[i, j - 1, HEIGHT] + cells[i, j + 1, HEIGHT] == 0:
                continue  # open floor
            wall = height if surface != SLOPE and surface != PUSHABLE and weight > 0.5 else 0.0
            low = HIGH if surface == SLOPE else cell[CLEAR] if surface == UNSEEN else height
            for a in range(-2, 3):
                for b in range(-2, 3):
                    around, ring = near[i + a, j + b], int(max(abs(a), abs(b)) == 2)
                    around[WALL + ring] = max(around[WALL + ring], wall)
                    around[EDGE + ring] = min(around[EDGE + ring], low)
                    share = 0.4 if cells[i + a, j + b, SURFACE] == UNSEEN else 0.012 if ring else 0.08
                    around[LOSS] = max(around[LOSS], loss * share)


@inlined
def climb(level: float, from_ramp: bool, to_ramp: bool) -> float:
    """The highest step between two cells. A ramp's heights are rough, and rougher the higher it is."""
    return CLIMB + (from_ramp + to_ramp) * (RAMP_CLIMB - CLIMB + 0.1 * level) + 0.05 * level


@inlined
def is_ramp(cell: np.ndarray, level: float, from_ramp: bool) -> bool:
    """A ramp runs on into the unseen, until it meets the floor."""
    return cell[SURFACE] == SLOPE or (from_ramp and cell[SURFACE] == UNSEEN and level > CLIMB)


@inlined
def cross(cell: np.ndarray, level: float, on_ramp: bool) -> tuple[float, float]:
    """The level after moving on to a cell, and the doubt, in nats, that it can be done."""
    surface, height = cell[SURFACE], cell[HEIGHT]
    if surface == UNSEEN:
        if on_ramp:  # it is taken to go on down
            return min(level, max(cell[CLEAR] - 0.1, level - RAMP_CLIMB, 0.0)), 0.0
        return (level, 0.0) if cell[CLEAR] > level - 0.2 else (0.0, 0.0)
    if height - level <= climb(level, on_ramp, surface == SLOPE) or (on_ramp and surface == SLOPE):
        return height, 0.0
    if surface == PUSHABLE:
        return level, 0.04
    doubt = 0.02 + 0.3 * cell[WEIGHT]  # a wall seen only from afar may not be where it seemed
    foot_unseen = cell[CLEAR] > level + 1.5 and surface != FENCE  # there may be a way under it
    return level, min(doubt, 0.5) if foot_unseen else doubt


@inlined
def slowness(cell: np.ndarray, near: np.ndarray, level: float, step: float) -> float:
    """The agent has a width, so it goes warily beside walls and edges. A `step` up needs a run."""
    give = 1.0 + 0.3 * level if cell[SURFACE] == SLOPE else 0.35 + 0.15 * level
    factor = 5.0 if near[WALL] > level + give else 1.5 if near[WALL + 1] > level + give else 1.0
    return (
        factor
        + 120 * max(step - 0.1, 0.0)
        + (2.0 if near[EDGE] < level - give else 0.4 if near[EDGE + 1] < level - give else 0.0)
    )
