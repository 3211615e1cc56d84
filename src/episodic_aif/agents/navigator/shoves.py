"""Food that cannot be walked to may be knocked loose, by shoving something movable against it.

A shoved thing is taken to slide as one piece, and more surely the nearer its middle it is pushed.
Lengths are in cells. Axes: M cells of the thing, and S steps along a line.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation, label

from episodic_aif.agents.navigator.evidence import DEATH, FACE, FLOOR, PUSHABLE, SURFACE, WEIGHT
from episodic_aif.agents.navigator.memory import DIRECTIONS
from episodic_aif.agents.navigator.routes import COST, DOUBT, RISK, Routes

SWEEP, RUN_UP, FOLLOW_THROUGH, ROLL = 10, 3, 8, 24
BEST_CHANCE = 0.8


class Shove(NamedTuple):
    chance: float
    node: int = 0  # from which it starts
    end: tuple[float, float] = (0.0, 0.0)


def best_shove(routes: Routes, cells: np.ndarray, sphere: np.ndarray) -> Shove:
    """For a sphere at [2], among `cells` [I, J, 5]."""
    surface, shape = cells[..., SURFACE], cells.shape[:2]
    movable = (surface == PUSHABLE) & (cells[..., WEIGHT] > 0.3)
    if not movable.any():
        return Shove(0.0)
    around = binary_dilation(movable, iterations=2)
    places = np.argwhere(movable | (around & (surface == FACE)))  # part of it is often taken for a wall
    things = label(around)[0][tuple(places.T)]
    thing = places[things == things[np.hypot(*(places - sphere).T).argmin()]]  # [M, 2]

    floor = routes.nodes[::2]
    safe = (routes.region[::2] >= 0) & (floor[:, RISK] < 0.1) & (surface.ravel() == FLOOR)

    plainly_floor = (surface == FLOOR) & (cells[..., WEIGHT] > 2)
    fatal = (binary_dilation(surface == DEATH, iterations=4) & ~plainly_floor).ravel()  # it runs on beneath

    def index(points: np.ndarray) -> np.ndarray:
        return np.ravel_multi_index(tuple(np.rint(points).astype(int).T), shape, mode="clip").T

    best, most = Shove(0.0), 0.0
    for way in np.column_stack([np.sin(DIRECTIONS), np.cos(DIRECTIONS)]):
        along, across = (thing - sphere) @ way, (thing - sphere) @ (way[1], -way[0])
        behind = (along < 0) & (along > -SWEEP) & (np.abs(across) < 2.5)
        if not behind.any() or not (freed := safe[index(sphere + np.arange(ROLL)[:, None] * way)]).any():
            continue
        gap = -along[behind].max()
        line = np.arange(RUN_UP + gap + FOLLOW_THROUGH) - RUN_UP
        runs = index(thing[:, None] + line[:, None] * way)  # [M, S]
        deadly = np.column_stack([fatal[runs], np.ones(len(runs), bool)])
        room, starts = deadly.argmax(1) - RUN_UP - 2, runs[:, 0]
        # Another part of the thing, beside the run-up, means a face that it would only slide along.
        short, aside = along[:, None] - along, np.abs(across[:, None] - across)  # [M, M]
        glancing = ((short > 1.5) & (short < 4) & (aside < 1.5)).any(1)
        askew = ((across - across.mean()) / 4) ** 2 + 2 * glancing
        doubt = askew + gap / 30 + freed.argmax() / 40 + 4 * floor[starts, DOUBT]
        reaches = min(behind.sum() / 5, 1) * np.clip(room / (gap + 2), 0, 1) ** 2
        chance = BEST_CHANCE * reaches * np.exp(-doubt) * safe[starts]
        merit = chance * 0.998 ** floor[starts, COST]
        if merit[k := merit.argmax()] > most:
            best, most = Shove(chance[k], 2 * starts[k], tuple(thing[k] + room[k] * way)), merit[k]
    return best
