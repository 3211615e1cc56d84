"""Eq. N3: the belief about the ground. Each cell holds one surface and height, and the weight behind them."""

import math

import numpy as np

from episodic_aif.agents.navigator.body import Eye, kernel
from episodic_aif.agents.navigator.evidence import (
    CELL,
    CLEAR,
    DEATH,
    FACE,
    FENCE,
    GLASS,
    HEIGHT,
    HIGH,
    PUSHABLE,
    SIDE,
    SLOPE,
    SURFACE,
    UNSEEN,
    WEIGHT,
    WHERE,
)
from episodic_aif.arena.engine.vectors import inlined

LOOKED = 4  # the map's last column: how closely the cell has been searched
SUREST = 30.0  # the most weight that a cell gathers, so that a block which has moved is soon forgotten
ARENA = 40.0
ANGLES, OFFSETS = 60, 121  # of the square's possible sides: in a quarter turn, and in units of CELL


def blank_map() -> np.ndarray:
    """[SIDE, SIDE, 5]."""
    cells = np.zeros((SIDE, SIDE, 5), np.float32)
    cells[..., CLEAR] = HIGH
    return cells


@inlined
def is_face(surface: float) -> bool:
    return (1 << int(surface)) & (1 << FENCE | 1 << FACE | 1 << GLASS | 1 << PUSHABLE) != 0


@inlined
def _agrees(cell: np.ndarray, claim: np.ndarray) -> bool:
    old, new, gap = cell[SURFACE], claim[SURFACE], claim[HEIGHT] - cell[HEIGHT]
    if new == UNSEEN:  # a ray passed over
        return claim[CLEAR] > cell[HEIGHT] - 0.25 and (old != FENCE or claim[CLEAR] > 5)
    if old != new and max(old, new) >= PUSHABLE:
        return False
    if is_face(old) and is_face(new):
        return True
    return abs(gap) < (0.5 if (old == SLOPE) | (new == SLOPE) else 0.25) + 0.1 * cell[HEIGHT]


@kernel
def revise(cells: np.ndarray, claims: np.ndarray, low: tuple[int, int], eye: Eye, keep: bool) -> float:
    """Weigh claims [M, 5] against the cells of a map whose corner is `low`, and return their surprise.

    A claim that agrees adds its weight. One that does not takes it away, and wins the cell if none is left.
    The map changes only if they are to be kept.
    """
    surprise = 0.0
    for claim in claims:
        i, j = int(claim[WHERE]) // SIDE - low[0], int(claim[WHERE]) % SIDE - low[1]
        if not (0 <= i < cells.shape[0] and 0 <= j < cells.shape[1]):
            continue
        cell, weight = cells[i, j], claim[WEIGHT]
        shows, known = claim[SURFACE] != UNSEEN, cell[SURFACE] != UNSEEN
        agrees = known and _agrees(cell, claim)
        searched = claim[CLEAR] < max(cell[HEIGHT], claim[HEIGHT]) + 0.7
        squared = ((i + low[0] - SIDE // 2) * CELL - eye.x) ** 2 + (
            (j + low[1] - SIDE // 2) * CELL - eye.z
        ) ** 2
        if not keep:
            # Each cell counts by how much of the view it fills: a face by its width, and ground by its area.
            if claim[SURFACE] == DEATH and cell[SURFACE] != DEATH:
                surprise += 4 * min(weight, 1.0) / math.sqrt(squared + 1)
            elif (known and not agrees and weight > cell[WEIGHT]) or (is_face(claim[SURFACE]) and not known):
                surprise += min(weight / 3, 1.0) / math.sqrt(squared + 1)
            elif (shows and not known) or (searched and cell[LOOKED] == 0):
                surprise += 0.003 + 0.6 / (squared + 1)
            continue
        cell[CLEAR] = min(cell[CLEAR], claim[CLEAR])
        cell[LOOKED] += searched * 300 / (squared + 20)
        if agrees and shows:
            share = weight / (weight + cell[WEIGHT])
            if cell[HEIGHT] < HIGH:
                cell[HEIGHT] += share * (min(claim[HEIGHT], cell[HEIGHT] + 5) - cell[HEIGHT])
            cell[SURFACE] = claim[SURFACE] if share > 0.4 else cell[SURFACE]
            cell[WEIGHT] = min(cell[WEIGHT] + weight, SUREST)
        elif not agrees and weight >= cell[WEIGHT]:
            cell[WEIGHT] = min(weight - cell[WEIGHT] / 2, SUREST) * shows
            cell[HEIGHT], cell[SURFACE] = claim[HEIGHT], claim[SURFACE]
        elif not agrees:
            cell[WEIGHT] -= weight
    return surprise


class Fence:
    """The square that bounds the unseen space. Each sighting of the fence votes for where its centre is."""

    def __init__(self) -> None:
        turns = np.arange(2 * ANGLES) * math.pi / (2 * ANGLES)
        self._normals = np.stack([np.sin(turns), np.cos(turns)], 1)  # [2 ANGLES, 2]
        self._votes = np.zeros((2 * ANGLES, OFFSETS))
        self._seen = np.zeros((0, 5))  # each point, the ray to it, and its weight
        self.axes = np.eye(2)  # its sides' normals
        self.limits = np.array([[-ARENA, ARENA]] * 2)  # along each

    def see(self, claims: np.ndarray, eye: Eye) -> None:
        if not len(claims := claims[::3]):
            return
        points = (np.stack(np.divmod(claims[:, WHERE], SIDE), 1) - SIDE // 2) * CELL
        weights = claims[:, WEIGHT]
        _vote(self._votes, self._normals, points, np.sqrt(weights), eye)
        self._seen = np.vstack(
            [self._seen[-600:], np.column_stack([points, points - (eye.x, eye.z), weights])]
        )
        peaks = self._votes.max(1)
        sides = peaks.reshape(2, ANGLES).sum(0).argmax() + np.array([0, ANGLES])
        sides = sides[np.argsort(-peaks[sides])]
        self.axes, weights = self._normals[sides], self._seen[:, 4]
        along, rays = self._seen[:, :2] @ self.axes.T, self._seen[:, 2:4] @ self.axes.T  # [P, 2] each
        centres, slack = along - np.copysign(ARENA / 2, rays), 1.5 + 0.12 * np.abs(rays)
        # A side is found only if it runs some way and little lies beyond it,
        # and the second only among the points that the first leaves.
        guess, left = (self._votes[sides[0]].argmax() - OFFSETS // 2) * CELL, np.ones(len(along), bool)
        for axis in range(2):
            on_side = left & (np.abs(centres[:, axis] - guess) < slack[:, axis])
            faced = on_side & (np.abs(rays[:, axis]) > 0.35 * np.abs(rays[:, 1 - axis]))
            beyond = np.abs(along[:, axis] - guess) > ARENA / 2 + slack[:, axis]
            stood = np.abs(along[:, axis] - rays[:, axis] - guess).max() < ARENA / 2 + 3
            runs = weights[faced].sum() > 0.7 and along[faced, 1 - axis].std() > 1.5
            if runs and beyond.mean() < 0.2 and stood:
                centre = np.average(centres[faced, axis], weights=weights[faced])
                self.limits[axis] = centre - ARENA / 2, centre + ARENA / 2
            else:
                most = np.clip(0.5 * along[:, axis].max(), 0, 10)
                least = np.clip(0.5 * along[:, axis].min(), -10, 0)
                self.limits[axis] = most - ARENA, least + ARENA
            left &= ~on_side
            guess = np.median(centres[left, 1]) if left.any() else 0.0

    def confine(self, places: np.ndarray, slack: float) -> np.ndarray:
        """The nearest points, [..., 2], that are no more than `slack` outside."""
        return np.clip(places @ self.axes.T, self.limits[:, 0] - slack, self.limits[:, 1] + slack) @ self.axes

    def window(self, eye: Eye) -> tuple[tuple[int, int], np.ndarray]:
        """The first cell of the part of the map that holds the square, and how far outside each cell is."""
        own = self.axes @ (eye.x, eye.z)
        low, high = np.minimum(self.limits[:, 0], own - 0.5), np.maximum(self.limits[:, 1], own + 0.5)
        corners = np.array([low, high, (low[0], high[1]), (high[0], low[1])]) @ self.axes / CELL + SIDE // 2
        first, stop = (np.clip(end, 0, SIDE).astype(int) for end in (corners.min(0) - 7, corners.max(0) + 8))
        x, z = (
            (np.arange(a, b, dtype=np.float32) - SIDE // 2) * CELL for a, b in zip(first, stop, strict=True)
        )
        beyond = [
            np.abs((a * x - middle)[:, None] + b * z) - half
            for (a, b), middle, half in zip(
                self.axes.tolist(), ((low + high) / 2).tolist(), ((high - low) / 2).tolist(), strict=True
            )
        ]
        outside = np.maximum(*beyond)
        outside[[0, -1]] = outside[:, [0, -1]] = HIGH  # so that no search runs off the window
        return (int(first[0]), int(first[1])), outside


@kernel
def _vote(votes: np.ndarray, normals: np.ndarray, points: np.ndarray, weights: np.ndarray, eye: Eye) -> None:
    for side in range(len(normals)):
        own = normals[side, 0] * eye.x + normals[side, 1] * eye.z
        for k in range(len(points)):
            offset = normals[side, 0] * points[k, 0] + normals[side, 1] * points[k, 1]
            centre = int((offset - math.copysign(ARENA / 2, offset - own)) / CELL + OFFSETS / 2)
            for bin_ in range(max(centre - 2, 0), min(centre + 3, OFFSETS)):
                votes[side, bin_] += weights[k] * (1 - abs(bin_ - centre) / 3)
