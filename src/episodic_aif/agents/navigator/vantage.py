"""What the routes lead to: spheres within touch, views of the unseen, and a path to follow."""

import math

import numpy as np

from episodic_aif.agents.navigator.body import RADIUS, kernel
from episodic_aif.agents.navigator.evidence import (
    CELL,
    CLEAR,
    HEIGHT,
    HIGH,
    PUSHABLE,
    SURFACE,
    UNSEEN,
    WEIGHT,
)
from episodic_aif.agents.navigator.memory import BEARINGS
from episodic_aif.agents.navigator.place import is_face
from episodic_aif.agents.navigator.routes import BLIND, DOUBT, LEVEL, PROSPECT, RAMP, RISK, TIME, Routes
from episodic_aif.agents.navigator.terrain import (
    CLIMB,
    EDGE,
    LOSS,
    RAMP_CLIMB,
    Terrain,
    cross,
    is_ramp,
    slowness,
)
from episodic_aif.arena.engine.vectors import compiled

STANDPOINTS = 64
SIGHT, CLUTTER = 56, 0.97  # cells that a view reaches, and the chance that an unseen one does not block it


def nearest_touch(routes: Routes, cells: np.ndarray, spheres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Spheres [K, 6] as i, j, y, radius, moving and worth -> the node to reach each from, and the doubt."""
    best, gaps = np.full(len(spheres), routes.order[0], int), np.full(len(spheres), HIGH)
    _nearest_touch(routes, cells, np.ascontiguousarray(spheres), best, gaps)
    return best, gaps


@kernel
def _nearest_touch(
    routes: Routes, cells: np.ndarray, spheres: np.ndarray, best: np.ndarray, gaps: np.ndarray
) -> None:
    shape = cells.shape
    for k in range(len(spheres)):
        row, column, y, radius = spheres[k, 0], spheres[k, 1], spheres[k, 2], spheres[k, 3]
        span, least, worth = int((radius + 4) / CELL), np.inf, spheres[k, 5]
        for i in range(max(int(row) - span, 0), min(int(row) + span + 2, shape[0])):
            for j in range(max(int(column) - span, 0), min(int(column) + span + 2, shape[1])):
                for node in range(2 * (i * shape[1] + j), 2 * (i * shape[1] + j) + 2):
                    if routes.region[node] < 0:
                        continue
                    aside = math.hypot(i - row, j - column) * CELL
                    rise = max(abs(y - routes.nodes[node, LEVEL] - RADIUS) - 0.25, 0.0)
                    rise *= 1 - 0.6 * spheres[k, 4]  # what moves may come down
                    if aside < 0.5 and y > routes.nodes[node, LEVEL]:
                        rise -= min(0.75 * rise, 1.5)  # little holds it up
                    elif aside < 0.5:
                        rise = min(rise / 4, 0.7)  # it lies in a hole
                    if cells[i, j, SURFACE] == PUSHABLE and cells[i, j, HEIGHT] > y / 2:
                        rise = 0.0  # it will come down when its support is pushed away
                    gap = max(math.hypot(aside, rise) - radius - RADIUS + 0.25, 0.0)
                    gap *= min(0.35 + cells[i, j, WEIGHT] / 6, 1.0)  # as far as the ground there is known
                    gap += gap * gap / 2
                    own = routes.nodes[node]
                    loss = own[RISK] - worth * math.exp(-own[DOUBT] - gap) + 0.01 * gap
                    cost = loss + 0.002 * worth * (own[TIME] + 3 * aside)
                    if cost < least:
                        least, best[k], gaps[k] = cost, node, gap


def views(routes: Routes, terrain: Terrain, begun: int) -> tuple[np.ndarray, np.ndarray]:
    """Standpoints, int [V], and the prospect that each would reveal in each direction, [V, B]."""
    cells = terrain.cells
    taken = np.zeros((len(cells) // 5 + 1, cells.shape[1] // 5 + 1, 4), bool)
    points, gains = np.empty(STANDPOINTS, int), np.empty((STANDPOINTS, BEARINGS))
    count = _views(routes, cells, begun, (np.zeros((*cells.shape[:2], 3), np.float32), taken, points, gains))
    own, surface = routes.nodes[points[:count]], cells.reshape(-1, 5)[points[:count] // 2, SURFACE]
    brink = terrain.near.reshape(-1, 5)[points[:count] // 2, EDGE] < own[:, LEVEL] - 0.4
    precarious = (own[:, LEVEL] >= CLIMB) & (own[:, RAMP] == 0) & (brink | (surface == UNSEEN))
    precarious[0] = False  # it stands there already
    return points[:count], gains[:count] * (np.where(precarious, 0.1, 1) * np.exp(-4 * own[:, DOUBT]))[
        :, None
    ]


@compiled
def _of_use(routes: Routes, standpoint: int, region: int) -> float:
    """Food that is seen in a region counts for little once that region is out of reach."""
    own = routes.region[standpoint]
    return 1.0 if own == 0 or own == region or own == routes.above[region] else 0.15


@kernel
def _views(routes: Routes, cells: np.ndarray, begun: int, room: tuple) -> int:
    (hopes, taken, points, gains), rows, columns, count = room, len(cells), cells.shape[1], 0
    origin = divmod(routes.order[0] // 2, columns)
    for node in routes.order:
        (i, j), own = divmod(node // 2, columns), routes.nodes[node]
        if own[PROSPECT] > hopes[i, j, 0]:
            hopes[i, j, 0], hopes[i, j, 1], hopes[i, j, 2] = own[PROSPECT], own[LEVEL], routes.region[node]
        # They lie close together on the brink of the unseen, sparsely before it, and not beyond it.
        hidden = own[PROSPECT] > 0.3
        block = (i // 5, j // 5, node % 2) if hidden else (i // 14, j // 14, 2 + node % 2)
        fit = own[DOUBT] < 1 and not is_face(cells[i, j, SURFACE]) and own[BLIND] < 7 - (not hidden)
        fit &= own[BLIND] > 1 or not hidden
        apart = (i - origin[0]) ** 2 + (j - origin[1]) ** 2 > 20  # or it would count as there already
        if (
            not count
            or node // 2 == begun
            or (fit and apart and not taken[block] and count < len(points) - 2)
        ):
            points[count], count, taken[block] = node, count + 1, True
    for bearing in range(BEARINGS):
        sine, cosine = math.sin(bearing * 2 * math.pi / BEARINGS), math.cos(bearing * 2 * math.pi / BEARINGS)
        for point in range(count):
            (row, column), eye = (
                divmod(points[point] // 2, columns),
                routes.nodes[points[point], LEVEL] + RADIUS,
            )
            horizon, open_, gain = -0.5, 1.0, 0.0  # the rise of the lowest clear ray, for each cell
            for reach in range(1, SIGHT):
                i, j = int(row + 0.5 + reach * sine), int(column + 0.5 + reach * cosine)
                if not (0 <= i < rows and 0 <= j < columns) or horizon > 0.05:
                    break
                if hopes[i, j, 1] + RADIUS - eye >= horizon * reach and (reach < 20 or hopes[i, j, 0] > 0.26):
                    use = _of_use(routes, points[point], int(hopes[i, j, 2]))
                    gain += open_ * hopes[i, j, 0] * reach * use
                if cells[i, j, SURFACE] == UNSEEN:
                    open_ *= CLUTTER if cells[i, j, CLEAR] > eye else 1.0
                elif (
                    cells[i, j, WEIGHT] < 1 and cells[i, j, HEIGHT] > eye and reach < 12
                ):  # it may lie somewhere else
                    open_ *= 0.75
                elif cells[i, j, HEIGHT] - eye > horizon * reach:
                    horizon = (cells[i, j, HEIGHT] - eye) / reach
            gains[point, bearing] = gain * 2 * math.pi / BEARINGS
    return count


def waypoints(routes: Routes, terrain: Terrain, target: int) -> np.ndarray:
    """The route to a node as i, j and level [W, 3], pulled straight wherever that costs no more."""
    chain = [target]
    while routes.parent[chain[-1]] >= 0:
        chain.append(routes.parent[chain[-1]])
    points = np.empty((len(chain), 3))
    return points[: _straighten(routes, terrain.cells, terrain.near, np.array(chain, int), points)]


@compiled
def _straight_is_as_good(routes: Routes, cells: np.ndarray, near: np.ndarray, chain: np.ndarray) -> bool:
    """Whether the line between the ends of a chain of nodes, last first, is as easy and as safe."""
    columns, start, end = cells.shape[1], routes.nodes[chain[-1]], routes.nodes[chain[0]]
    allowed = 1.5
    for k in range(len(chain) - 1):
        here = divmod(chain[k] // 2, columns)
        level = routes.nodes[chain[k], LEVEL]
        step = (level - routes.nodes[chain[k + 1], LEVEL]) * (routes.nodes[chain[k + 1], RAMP] == 0)
        allowed += slowness(cells[here], near[here], level, step) - 1

    (i, j), (a, b) = divmod(chain[-1] // 2, columns), divmod(chain[0] // 2, columns)
    samples, lowest = 2 * max(abs(a - i), abs(b - j), 1), min(start[LEVEL], end[LEVEL])
    level, risk, on_ramp = start[LEVEL], 0.0, start[RAMP] > 0
    for sample in range(1, samples + 1):  # two to a cell
        here = int(i + 0.5 + (a - i) * sample / samples), int(j + 0.5 + (b - j) * sample / samples)
        height, doubt = cross(cells[here], level, on_ramp)
        if doubt > 0.05 or height < min(level, lowest) - RAMP_CLIMB * (1 + 2 * on_ramp):
            return False
        allowed -= (slowness(cells[here], near[here], height, 2 * (height - level) * (not on_ramp)) - 1) / 2
        level, risk, on_ramp = height, risk + near[here][LOSS] / 2, is_ramp(cells[here], height, on_ramp)
    return (
        allowed >= 0
        and risk <= 1.15 * (end[RISK] - start[RISK]) + 0.004
        and abs(level - end[LEVEL]) < 0.5 + 0.2 * level
    )


@kernel
def _straighten(
    routes: Routes, cells: np.ndarray, near: np.ndarray, chain: np.ndarray, points: np.ndarray
) -> int:
    count, here = 0, len(chain) - 1
    while True:
        points[count, 0], points[count, 1] = divmod(chain[here] // 2, cells.shape[1])
        points[count, 2], count = routes.nodes[chain[here], LEVEL], count + 1
        if here == 0:
            return count
        farthest = here - 1
        for there in range(here - 2, -1, -1):
            if _straight_is_as_good(routes, cells, near, chain[there : here + 1]):
                farthest = there
            elif farthest - there > 12:
                break
        here = farthest
