"""Eq. N6: the best route to everywhere, what it costs, what cannot be undone, and what could be seen from there.

A node is a cell of a window [I, J] on the map, at floor level or raised: 2 (i J + j) + raised. A cell that has not
been seen is taken to carry on at the level of the one before it, unless a ray has passed below that.
"""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.body import RADIUS, kernel
from episodic_aif.agents.navigator.evidence import (
    CELL,
    CLEAR,
    DEATH,
    HEAT,
    HEIGHT,
    HIGH,
    PUSHABLE,
    SLOPE,
    SURFACE,
    UNSEEN,
    WEIGHT,
)
from episodic_aif.agents.navigator.memory import BEARINGS
from episodic_aif.agents.navigator.place import LOOKED, is_face
from episodic_aif.arena.engine.vectors import inlined

CLIMB, RAMP_CLIMB = 0.28, 0.6  # the highest step from one cell to the next
HEAT_FACTOR = 10.0  # a hot zone costs this many times what time does
MOST_DOUBT = 2.5  # nats
STANDPOINTS = 80
SIGHT, CLUTTER = 56, 0.97  # cells that a view reaches, and the chance that an unseen one does not block it
WALL, EDGE, LOSS = 0, 2, 4  # of `surroundings`: the highest and lowest ground within one and two cells, and risk
LEVEL, TIME, DOUBT, RISK, COST, PROSPECT, BLIND = range(7)  # of a node; BLIND counts hidden cells on the way
MOVES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])


class Routes(NamedTuple):
    nodes: np.ndarray  # [2 I J, 7]
    parent: np.ndarray  # int [2 I J]
    region: np.ndarray  # int [2 I J]: nodes between which it can come and go share one; -1 if out of reach
    order: np.ndarray  # int [reached], cheapest first
    above: np.ndarray  # int [regions]: the region from which each is entered, which has a lower number


def surroundings(cells: np.ndarray, danger: np.ndarray, time_cost: float, pace: float) -> np.ndarray:
    """[I, J, 5], and the loss [I, J] from spheres to avoid -> [I, J, 5]. Risk is for crossing one cell."""
    near = np.zeros((*danger.shape, 5), np.float32)
    near[:, :, EDGE : EDGE + 2] = HIGH
    _surroundings(cells, danger, time_cost, pace, near)
    return near


@kernel
def _surroundings(cells: np.ndarray, danger: np.ndarray, time_cost: float, pace: float, near: np.ndarray) -> None:
    for i in range(2, len(cells) - 2):
        for j in range(2, cells.shape[1] - 2):
            surface, height, sure = cells[i, j, SURFACE], cells[i, j, HEIGHT], min(cells[i, j, WEIGHT] / 2, 1.0)
            loss = max(danger[i, j], (0.003 + 0.5 * min(cells[i, j, WEIGHT] / 4, 1.0) ** 2) * (surface == DEATH))
            near[i, j, LOSS] = max(near[i, j, LOSS], loss, HEAT_FACTOR * time_cost * pace * (surface == HEAT))
            if height == 0 and loss == 0 and cells[i - 1, j, HEIGHT] + cells[i + 1, j, HEIGHT] + cells[i, j - 1, HEIGHT] + cells[i, j + 1, HEIGHT] == 0:
                continue
            wall = height if surface != SLOPE and surface != PUSHABLE and sure > 0.1 else 0.0
            low = HIGH if surface == SLOPE else cells[i, j, CLEAR] if surface == UNSEEN else height
            for a in range(-2, 3):
                for b in range(-2, 3):
                    around, ring = near[i + a, j + b], int(max(abs(a), abs(b)) == 2)
                    around[WALL + ring], around[EDGE + ring] = max(around[WALL + ring], wall), min(around[EDGE + ring], low)
                    around[LOSS] = max(around[LOSS], loss * (0.012 if ring else 0.08))


@inlined
def cross(cell: np.ndarray, level: float, on_ramp: bool) -> tuple[float, float]:
    """The level after moving on to a cell, and the doubt, in nats, that it can be done."""
    surface, height = cell[SURFACE], cell[HEIGHT]
    if surface == UNSEEN:
        return (level, 0.0) if cell[CLEAR] > level - 0.2 else (0.0, 0.0)
    if height - level <= (RAMP_CLIMB if on_ramp or surface == SLOPE else CLIMB):
        return height, 0.0
    if surface == PUSHABLE:
        return level, 0.04
    return level, 0.1 + 0.5 * cell[WEIGHT]  # a wall seen only from afar may not be where it seemed


@inlined
def slowness(cell: np.ndarray, near: np.ndarray, level: float, step: float) -> float:
    """The agent has a width, so it goes warily beside walls and edges. A `step` up needs a run."""
    give = 1.0 if cell[SURFACE] == SLOPE else 0.35
    factor = 5.0 if near[WALL] > level + give else 1.5 if near[WALL + 1] > level + give else 1.0
    return factor + 120 * max(step - 0.1, 0.0) + (2.0 if near[EDGE] < level - give else 0.4 if near[EDGE + 1] < level - give else 0.0)


@inlined
def _root(joined: np.ndarray, region: int) -> int:
    while joined[region] != region:
        region = joined[region]
    return region


def search(
    cells: np.ndarray, near: np.ndarray, inside: np.ndarray, start: int, level: float, prices: tuple[float, float, float]
) -> Routes:
    """Dijkstra's search from cell `start`, with buckets for a queue. 

    `prices` are the steps that a cell takes, the cost of a step, and what is lost if the way is barred.
    """
    count, first = 2 * inside.size, 2 * start + (level > 0.4)
    routes = Routes(np.full((count, 7), np.inf, np.float32), *np.full((4, count), -1, np.int32))
    heads, queue = np.full(8192, -1, np.int32), np.empty((4 * count, 2), np.int32)  # a node, and the next entry
    routes.nodes[first], queue[0], heads[0], routes.above[0] = (level, 0, 0, 0, 0, 0, 0), (first, -1), 0, 0
    room = heads, queue, np.arange(count, dtype=np.int32)
    reached, regions = _search(routes, cells.reshape(-1, 5), near.reshape(-1, 5), inside, prices, room)
    return routes._replace(order=routes.order[:reached], above=routes.above[:regions])


@kernel
def _search(
    routes: Routes, flat: np.ndarray, near: np.ndarray, inside: np.ndarray, prices: tuple[float, float, float], room: tuple
) -> tuple[int, int]:
    (nodes, parent, region, order, above), (heads, queue, joined) = routes, room
    (rows, columns), (pace, time_cost, stake), queued, reached, regions = inside.shape, prices, 1, 0, 1
    for bucket in range(len(heads)):
        while heads[bucket] >= 0:
            node, heads[bucket] = queue[heads[bucket], 0], queue[heads[bucket], 1]
            if region[node] >= 0:
                continue
            here, own, source = flat[node // 2], nodes[node], parent[node]
            level, on_ramp, region[node] = own[LEVEL], here[SURFACE] == SLOPE, region[source] if reached else 0
            if reached and nodes[source, LEVEL] - level > (RAMP_CLIMB if on_ramp or flat[source // 2, SURFACE] == SLOPE else CLIMB):
                region[node], above[regions], regions = regions, region[source], regions + 1
            hidden = here[CLEAR] > level + 0.7 and (here[SURFACE] == UNSEEN or is_face(here[SURFACE]))
            own[PROSPECT] = (1.0 if hidden else 0.02 / (1 + 20 * here[LOOKED])) * math.exp(-own[DOUBT])
            own[PROSPECT] *= region[node ^ 1] < 0 and not is_face(here[SURFACE])
            own[BLIND] = (nodes[source, BLIND] if reached else 0) + hidden
            order[reached], reached = node, reached + 1
            i, j = divmod(node // 2, columns)
            blocked = 0
            for move in range(8):
                a, b = MOVES[move, 0], MOVES[move, 1]
                cell = (i + a) * columns + j + b
                if not (0 <= i + a < rows and 0 <= j + b < columns) or (move > 3 and blocked & (1 << (1 - a) | 1 << (2 - b))):
                    blocked |= 1 << move
                    continue
                there = flat[cell]
                if region[2 * cell + node % 2] == region[node] and there[HEIGHT] == level and there[SURFACE] < DEATH:
                    continue
                height, doubt = cross(there, level, on_ramp)
                blocked |= (doubt > 0.05 or near[cell, LOSS] > 0.045) << move
                target = 2 * cell + (height > 0.4)
                if region[target] >= 0:
                    seen = min(here[SURFACE], there[SURFACE]) != UNSEEN and not is_face(here[SURFACE]) and not is_face(there[SURFACE])
                    if seen and region[target] != region[node] and doubt == 0 and abs(height - level) < (RAMP_CLIMB if on_ramp else CLIMB):
                        one, other = _root(joined, region[node]), _root(joined, region[target])
                        joined[max(one, other)] = min(one, other)
                    continue
                if own[DOUBT] + doubt > MOST_DOUBT or (not inside[i + a, j + b] and there[WEIGHT] < 2):
                    continue
                length = 1.414 if move > 3 else 1.0
                if there[WEIGHT] < 0.5:  # anything may stand in an unseen cell, and walls tend to run on
                    doubt += 0.003 * (there[CLEAR] > level + 0.7) + 0.06 * (near[cell, WALL + 1] > level + 0.6)
                time = length * pace * (slowness(there, near[cell], height, (height - level) * (not on_ramp)) + 0.2 * (there[SURFACE] == UNSEEN))
                time += 3.0 * (level - height > RAMP_CLIMB)
                cost = own[COST] + time + (stake * doubt + length * near[cell, LOSS]) / time_cost
                if cost < nodes[target, COST] and cost < (len(heads) - 1) * pace and queued < len(queue):
                    new, parent[target] = nodes[target], node
                    new[LEVEL], new[TIME], new[COST] = height, own[TIME] + min(time, 2 * length * pace), cost
                    new[DOUBT], new[RISK] = own[DOUBT] + doubt, own[RISK] + length * near[cell, LOSS]
                    place = max(int(cost / pace), bucket)
                    queue[queued, 0], queue[queued, 1], heads[place], queued = target, heads[place], queued, queued + 1
    for node in order[:reached]:
        region[node] = _root(joined, region[node])
    for each in range(regions):
        above[each] = _root(joined, above[each])
    return reached, regions


@kernel
def nearest_touch(routes: Routes, cells: np.ndarray, spheres: np.ndarray, best: np.ndarray, gaps: np.ndarray) -> None:
    """For spheres [K, 4] as i, y, j and radius: the `best` node from which to reach each, and the gap left."""
    shape = cells.shape
    for k in range(len(spheres)):
        row, y, column, radius = spheres[k, 0], spheres[k, 1], spheres[k, 2], spheres[k, 3]
        span, least = int((radius + 4) / CELL), np.inf
        for i in range(max(int(row) - span, 0), min(int(row) + span + 2, shape[0])):
            for j in range(max(int(column) - span, 0), min(int(column) + span + 2, shape[1])):
                for node in range(2 * (i * shape[1] + j), 2 * (i * shape[1] + j) + 2):
                    if routes.region[node] < 0:
                        continue
                    aside = math.hypot(i - row, j - column) * CELL
                    rise = max(abs(y - routes.nodes[node, LEVEL] - RADIUS) - 0.25, 0.0) * (1 - 0.6 * spheres[k, 4])
                    if cells[i, j, SURFACE] == PUSHABLE and cells[i, j, HEIGHT] > y / 2:
                        rise = 0.0  # it will come down when its support is pushed away
                    gap = max(math.hypot(aside, rise) - radius - RADIUS + 0.25, 0.0)
                    cost = routes.nodes[node, COST] + 400 * gap + 3 * aside
                    if cost < least:
                        least, best[k], gaps[k] = cost, node, gap


def views(routes: Routes, cells: np.ndarray, near: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Standpoints, int [V], a few units apart, and the prospect that each would reveal in each direction [V, B]."""
    taken = np.zeros((len(cells) // 5 + 1, cells.shape[1] // 5 + 1, 4), bool)
    points, gains = np.empty(STANDPOINTS, int), np.empty((STANDPOINTS, BEARINGS))
    count = _views(routes, cells, near, (np.zeros((*cells.shape[:2], 2), np.float32), taken, points, gains))
    return points[:count], gains[:count]


@kernel
def _views(routes: Routes, cells: np.ndarray, near: np.ndarray, room: tuple) -> int:
    (hopes, taken, points, gains), rows, columns, count = room, len(cells), cells.shape[1], 0
    for node in routes.order:
        (i, j), own = divmod(node // 2, columns), routes.nodes[node]
        if own[PROSPECT] > hopes[i, j, 0]:
            hopes[i, j, 0], hopes[i, j, 1] = own[PROSPECT], own[LEVEL]
        # They lie close together on the brink of the unseen, sparsely before it, and not beyond it.
        hidden, source = own[PROSPECT] > 0.3, routes.nodes[routes.parent[node] if count else node]
        block = (i // 5, j // 5, node % 2) if hidden else (i // 14, j // 14, 2 + node % 2)
        fit = own[DOUBT] < 1 and near[i, j, WALL] < own[LEVEL] + 0.6 and own[BLIND] < 6 + 8 * (source[TIME] < 6)
        if count < len(points) and (not count or (fit and not taken[block] and (own[BLIND] > 1 or not hidden))):
            points[count], count, taken[block] = node, count + 1, True
    for bearing in range(BEARINGS):
        sine, cosine = math.sin(bearing * 2 * math.pi / BEARINGS), math.cos(bearing * 2 * math.pi / BEARINGS)
        for point in range(count):
            (row, column), eye = divmod(points[point] // 2, columns), routes.nodes[points[point], LEVEL] + RADIUS
            horizon, open_, gain = -0.5, 1.0, 0.0  # the rise of the lowest clear ray, for each cell
            for reach in range(1, SIGHT):
                i, j = int(row + 0.5 + reach * sine), int(column + 0.5 + reach * cosine)
                if not (0 <= i < rows and 0 <= j < columns) or horizon > 0.05:
                    break
                if hopes[i, j, 1] + RADIUS - eye >= horizon * reach:
                    gain += open_ * hopes[i, j, 0] * reach
                if cells[i, j, SURFACE] == UNSEEN:
                    open_ *= CLUTTER if cells[i, j, CLEAR] > eye else 1.0
                elif cells[i, j, HEIGHT] - eye > horizon * reach:
                    horizon = (cells[i, j, HEIGHT] - eye) / reach
            gains[point, bearing] = gain * 2 * math.pi / BEARINGS
    return count


@kernel
def headings(routes: Routes, targets: np.ndarray, columns: int, found: np.ndarray) -> None:
    """The direction in which the route to each target leaves, and in which it arrives, [T, 2]."""
    origin = routes.order[0] // 2
    for k in range(len(targets)):
        node = leaving = arriving = targets[k]
        while routes.parent[node] >= 0:
            leaving = node if routes.nodes[node, TIME] > 5 else leaving
            node = routes.parent[node]
            arriving = node if routes.nodes[targets[k], TIME] - routes.nodes[arriving, TIME] < 5 else arriving
        for end in range(2):
            a, b = (arriving // 2, targets[k] // 2) if end else (origin, leaving // 2)
            if a != b:
                found[k, end] = math.atan2(b // columns - a // columns, b % columns - a % columns)


def waypoints(routes: Routes, cells: np.ndarray, near: np.ndarray, target: int) -> np.ndarray:
    """The route to a node as i, j and level [W, 3], pulled straight wherever that costs no more."""
    chain = [target]
    while routes.parent[chain[-1]] >= 0:
        chain.append(routes.parent[chain[-1]])
    points = np.empty((len(chain), 3))
    return points[: _straighten(routes, cells, near, np.array(chain, int), points)]


@kernel
def _straighten(routes: Routes, cells: np.ndarray, near: np.ndarray, chain: np.ndarray, points: np.ndarray) -> int:
    columns, count, here = cells.shape[1], 0, len(chain) - 1
    while True:
        (i, j), own = divmod(chain[here] // 2, columns), routes.nodes[chain[here]]
        points[count, 0], points[count, 1], points[count, 2], count = i, j, own[LEVEL], count + 1
        if here == 0:
            return count
        farthest = here - 1
        for there in range(here - 2, -1, -1):
            (a, b), other = divmod(chain[there] // 2, columns), routes.nodes[chain[there]]
            samples, level, wary, risk, on_ramp = 2 * max(abs(a - i), abs(b - j), 1), own[LEVEL], 0.0, 0.0, cells[i, j, SURFACE] == SLOPE
            for sample in range(1, samples + 1):
                row, column = int(i + 0.5 + (a - i) * sample / samples), int(j + 0.5 + (b - j) * sample / samples)
                height, doubt = cross(cells[row, column], level, on_ramp)
                fell = level - height > RAMP_CLIMB and height < min(own[LEVEL], other[LEVEL]) - RAMP_CLIMB
                wary += slowness(cells[row, column], near[row, column], height, 2 * (height - level) * (not on_ramp)) - 1 + 1000 * (doubt > 0.05 or fell)
                risk, level, on_ramp = risk + near[row, column, LOSS], height, cells[row, column, SURFACE] == SLOPE
            allowed = 0.0
            for node in chain[there:here]:
                row, column = divmod(node // 2, columns)
                source, height = routes.parent[node], routes.nodes[node, LEVEL]
                step = (height - routes.nodes[source, LEVEL]) * (cells[divmod(source // 2, columns)][SURFACE] != SLOPE)
                allowed += slowness(cells[row, column], near[row, column], height, step) - 1
            if wary / 2 <= allowed + 1.5 and risk / 2 <= 1.15 * (other[RISK] - own[RISK]) + 0.004 and abs(level - other[LEVEL]) < 0.5:
                farthest = there
            elif farthest - there > 12:
                break
        here = farthest
