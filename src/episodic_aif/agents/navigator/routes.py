"""Eq. N6: the best route to everywhere, what it costs, and what cannot be undone.

A node is a cell of a window [I, J] on the map, at floor level or raised: 2 (i J + j) + raised. An unseen cell
is taken to carry on at the level of the one before it, unless a ray has passed below that.
"""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.body import TURN, between, kernel
from episodic_aif.agents.navigator.evidence import (
    CLEAR,
    DEATH,
    HEIGHT,
    HIGH,
    SURFACE,
    UNSEEN,
    WEIGHT,
    is_ground,
)
from episodic_aif.agents.navigator.place import LOOKED, is_face
from episodic_aif.agents.navigator.terrain import (
    LOSS,
    RAMP_CLIMB,
    WALL,
    Terrain,
    climb,
    cross,
    is_ramp,
    slowness,
)
from episodic_aif.arena.engine.vectors import inlined

RAISED = 0.4
KEEPING_ON = 0.7  # a prior over policies: the route that it is on counts as this much of its cost
FARTHEST_BLIND = 56  # hidden cells on one route
MOST_DOUBT = 2.5  # nats
LEVEL, TIME, DOUBT, RISK, COST, PROSPECT, BLIND, RAMP = range(
    8
)  # of a node; BLIND counts hidden cells on the way
MOVES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])


class Start(NamedTuple):
    cell: int
    level: float
    on_ramp: bool
    yaw: float


class Prices(NamedTuple):
    pace: float  # steps that a cell takes
    time_cost: float  # of a step
    stake: float  # what is lost if the way turns out to be barred


class Routes(NamedTuple):
    nodes: np.ndarray  # [2 I J, 8]
    parent: np.ndarray  # int [2 I J]
    region: np.ndarray  # int [2 I J]: nodes between which it can come and go share one; -1 if out of reach
    order: np.ndarray  # int [reached], cheapest first
    above: np.ndarray  # int [regions]: the region from which each is entered, which has a lower number


@inlined
def _root(joined: np.ndarray, region: int) -> int:
    while joined[region] != region:
        region = joined[region]
    return region


def search(terrain: Terrain, outside: np.ndarray, begun: np.ndarray, start: Start, prices: Prices) -> Routes:
    """Dijkstra's search, with buckets for a queue. `begun` [I, J] marks the route that it was on."""
    count, first = 2 * outside.size, 2 * start.cell + (start.level > RAISED)
    routes = Routes(np.zeros((count, 8), np.float32), *np.full((4, count), -1, np.int32))
    heads, queue = (
        np.full(3000, -1, np.int32),
        np.empty((4 * count, 2), np.int32),
    )  # a node, and the next entry
    routes.nodes[first, LEVEL], queue[0], heads[0], routes.above[0] = start.level, (first, -1), 0, 0
    routes.nodes[first, RAMP] = start.on_ramp
    room = heads, queue, np.empty(count, np.int32)
    flat = terrain.cells.reshape(-1, 5), terrain.near.reshape(-1, 5), outside.ravel(), begun.ravel()
    reached, regions = _search(routes, flat, outside.shape[1], start, prices, room)
    return routes._replace(order=routes.order[:reached], above=routes.above[:regions])


@inlined
def _prospect(cell: np.ndarray, level: float) -> float:
    """How likely a cell is to hold food that has not been seen, beside one that is wholly hidden."""
    if (
        is_face(cell[SURFACE]) or cell[SURFACE] == DEATH
    ):  # what seems a barrier from afar is worth a closer look
        return 0.25 * (cell[WEIGHT] < 0.7)
    if cell[SURFACE] == UNSEEN and cell[CLEAR] > level + 0.7:
        return 1.0
    return 0.001 + 0.015 / (1 + 3 * cell[LOOKED] ** 2)


@inlined
def _unsure(cell: np.ndarray, near: np.ndarray, outside: float, level: float) -> float:
    """Doubt about a cell that is poorly known: anything may stand in it, and walls tend to run on."""
    hidden = 0.003 * (cell[CLEAR] > level + 0.7) + 0.035 * (near[WALL + 1] > level + 0.6)
    return hidden * (cell[WEIGHT] < 0.5) + 0.05 * max(outside + 0.5, 0.0) * (cell[WEIGHT] < 2)


@inlined
def _into_the_unseen(own: np.ndarray, there: np.ndarray, from_hidden: bool) -> float:
    """Doubt on entering an unseen cell: a brink may be at hand, or what hides the cell may fill it."""
    if own[TIME] < 6:
        return 0.05 * (own[LEVEL] > RAISED and not own[RAMP])
    return 0.1 * (not from_hidden and own[TIME] > 8 and there[CLEAR] > own[LEVEL] + 0.7)


@inlined
def _join(joined: np.ndarray, one: int, other: int) -> None:
    one, other = _root(joined, one), _root(joined, other)
    joined[max(one, other)] = min(one, other)


@kernel
def _search(
    routes: Routes, flat: tuple, columns: int, start: Start, prices: Prices, room: tuple
) -> tuple[int, int]:
    nodes, parent, region, order, above = routes
    (cells, near, outside, begun), (heads, queue, joined) = flat, room
    queued, reached, regions, joined[0] = 1, 0, 1, 0
    a_loss, a_step = 1 / prices.time_cost, 1 / prices.pace
    for bucket in range(len(heads)):
        while heads[bucket] >= 0:
            node, heads[bucket] = queue[heads[bucket], 0], queue[heads[bucket], 1]
            if region[node] >= 0:
                continue
            # The cheapest way to this node is now known.
            here, own, source = cells[node >> 1], nodes[node], parent[node] if reached else node
            level, from_ramp = own[LEVEL], nodes[source, RAMP] > 0
            own[RAMP] = on_ramp = is_ramp(here, level, from_ramp)
            step = HIGH if on_ramp and from_ramp else climb(level, on_ramp, from_ramp)
            region[node] = region[source] if reached else 0
            if nodes[source, LEVEL] - level > step:  # a drop that cannot be undone
                region[node] = joined[regions] = regions
                above[regions], regions = region[source], regions + 1
            prospect, blocked = _prospect(here, level), 0
            counts = region[node ^ 1] < 0 and outside[node >> 1] < 0.3
            own[PROSPECT] = prospect * max(1 - own[DOUBT] / 2, 0) * counts
            own[BLIND] = nodes[source, BLIND] + (prospect == 1)
            order[reached], reached = node, reached + 1

            for move in range(8 if own[BLIND] < FARTHEST_BLIND else 0):
                a, b = MOVES[move, 0], MOVES[move, 1]
                cell = np.uint64((node >> 1) + a * columns + b)
                low, there = 2 * np.int64(cell), cells[cell]
                plain = node & 1 == 0 and there[HEIGHT] <= level and there[SURFACE] < DEATH
                cuts_corner = move > 3 and blocked & (1 << (1 - a) | 1 << (2 - b)) > 0
                if (plain and region[low] == region[node]) or cuts_corner or outside[cell] > 2.5:
                    continue
                height, doubt = cross(there, level, on_ramp)
                blocked |= (doubt > 0.05 or near[cell, LOSS] > 0.045) << move
                target = low + (height > RAISED)
                if region[target] >= 0:
                    two_way = region[target] != region[node] and abs(height - level) < step and doubt == 0
                    two_way &= here[SURFACE] != DEATH and there[SURFACE] != DEATH
                    if two_way and is_ground(here[SURFACE]) and is_ground(there[SURFACE]):
                        _join(joined, region[node], region[target])
                    continue

                length, rise = 1.414 if move > 3 else 1.0, (height - level) * (not on_ramp)
                doubt += _unsure(there, near[cell], outside[cell], level)
                doubt += _into_the_unseen(own, there, prospect == 1) if there[SURFACE] == UNSEEN else 0.0
                time = length * prices.pace * slowness(there, near[cell], height, rise)
                risk = length * near[cell, LOSS]
                stake = prices.stake * (3 if region[node] else 1)  # after a drop there is no second try
                cost = time + 3.0 * (level - height > RAMP_CLIMB) + (stake * doubt + risk) * a_loss
                cost = own[COST] + cost * (KEEPING_ON if begun[cell] else 1.0)
                if own[TIME] < 5 * prices.pace:  # its first few cells must first be turned to
                    cost += abs(between(start.yaw, math.atan2(a, b))) / TURN / 4
                place, better = (
                    max(int(cost * a_step), bucket),
                    parent[target] < 0 or cost < nodes[target, COST],
                )
                if better and own[DOUBT] + doubt < MOST_DOUBT and place < len(heads) and queued < len(queue):
                    new, parent[target] = nodes[target], node
                    new[LEVEL], new[TIME] = height, own[TIME] + min(time, 2 * length * prices.pace)
                    new[DOUBT], new[RISK], new[COST] = own[DOUBT] + doubt, own[RISK] + risk, cost
                    queue[queued, 0], queue[queued, 1] = target, heads[place]
                    heads[place], queued = queued, queued + 1
    for node in order[:reached]:
        region[node] = _root(joined, region[node])
    for each in range(regions):
        above[each] = _root(joined, above[each])
    return reached, regions


def headings(routes: Routes, targets: np.ndarray, columns: int, yaw: float) -> np.ndarray:
    """The direction in which the route to each target leaves, and in which it arrives, [2, T]."""
    _headings(routes, targets, columns, found := np.full((len(targets), 2), yaw))
    return found.T


@kernel
def _headings(routes: Routes, targets: np.ndarray, columns: int, found: np.ndarray) -> None:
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
