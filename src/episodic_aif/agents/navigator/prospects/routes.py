"""Eq. N8: the cheapest route to everywhere, what lies along it, and the bearing in which it sets off.

A node is every second cell of the map, at floor level or raised. A move between two nodes crosses the cell
between them, so no thin wall is missed. Where there is open floor all round, only the nodes with even
coordinates are searched, by moves that are twice as long. Costs are in units of distance.
"""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.belief.body import RADIUS
from episodic_aif.agents.navigator.belief.grid import SIDE, cell_at, cell_of, index_of
from episodic_aif.agents.navigator.belief.kernels import (
    Record,
    compiled,
    inlined,
    norm,
    real,
    record,
    unsigned,
    whole,
)
from episodic_aif.agents.navigator.belief.square import outside, outside_likeliest
from episodic_aif.agents.navigator.belief.surfaces import DEATH, FLOOR, HEAT, SLOPE, UNSEEN
from episodic_aif.agents.navigator.prospects.terrain import (
    DOUBT_PER_WEIGHT,
    RAMP_CLIMB,
    climb,
    cross,
    risk_of,
    walls_in,
)

LATTICE = SIDE // 2  # nodes along each axis, one unit apart
LAYER = LATTICE**2
NODES = 2 * LAYER
RAISED = 0.4  # the level above which a node is in the upper layer
SHORT = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])
MOVES, DIRECTIONS = np.vstack([SHORT, 2 * SHORT]), len(SHORT)
TO_EVEN = np.array([(0b11111111, 0b1010), (0b0101, 0b11110000)])  # the directions, by the parity of x and z
BESIDE = np.array([0, 0, 0, 0, 0b0011, 0b1001, 0b0110, 0b1100])  # the moves on either side of a diagonal
LENGTHS = np.hypot(*MOVES.T).astype(np.float32)
FIRST_MOVE = np.array([(bits & -bits).bit_length() - 1 for bits in range(256)], np.int8)

# What it costs to meet one nat of doubt, one unit of risk, one unit of heat, a drop, and a hidden unit.
DOUBT_COST, RISK_COST, HEAT_COST, DROP_COST, BLIND_COST = 25.0, 60.0, 5.0, 4.0, 0.3
BLIND_HIGH_COST = 1.0  # raised ground is less likely than the floor to go on where it is hidden
BESIDE_COST, STEP_COST = 0.4, 25.0  # beside a wall or a hazard; and for each unit of a step up
TURN_COST, FULL_TURN_FROM = 8.0, 4.0  # of setting off backwards, for a waypoint at least that far away
HIDDEN_ABOVE = 0.7  # an unseen cell is hidden if no ray has come this near its level
MOST_DOUBT, MOST_RISK, MOST_BLIND, MOST_OUTSIDE = 3.5, 1.2, 20.0, 0.5
UNLIKELY_GROUND = 2.0  # units beyond the likeliest fence, past which hidden ground is not searched
SETTING_OFF = 1.5  # units: a nearer node does not give a bearing
FINE_WITHIN = 3.0  # units: every node this near is searched
LINES_APART = 12.0  # units, from which the straight lines may miss a node that stands for four
BUCKETS = 256  # of the queue, one for each unit of cost
UNREACHED = np.float32(BUCKETS)

NODE = record(
    x=np.int16,
    z=np.int16,
    parent=np.uint16,
    move=np.uint8,
    walked=bool,  # the move was not over open floor, and has left its own measures below
    on_ramp=bool,
    inside=bool,  # the square
    roomy=bool,  # open floor lies within two moves all round, so it stands for its neighbours too
    waypoint=np.uint16,  # the last node of its route to which a straight way leads
    basin=np.uint16,  # nodes between which it can come and go share one: see `basin_of`
    joined=np.uint16,
    level=np.float32,
    length=np.float32,
    doubt=np.float32,
    risk=np.float32,
    heat=np.float32,
    turn=np.float32,  # the cost of turning to its waypoint
    blind=np.float32,  # units of hidden ground
    drop=np.float32,  # the largest that cannot be undone
)
SEARCH = record(
    cost=(np.float32, NODES),
    closed=(np.uint8, NODES),
    in_line=(np.uint8, NODES),  # a straight way leads to it
    rough=(np.uint8, SIDE + 4),  # for one row, with wrapped ends: the bits of the surfaces within two rows
    blocked=(np.uint8, LAYER),  # the bits of the surfaces within two cells of a node, less those of FLOOR
    hidden_below=(np.float32, LAYER),  # for each unseen node, the lowest ray over it; otherwise 0
    raised=(np.uint8, LAYER),  # whether the ground at a node is above RAISED
    reached=int,
    order=(np.uint16, NODES),  # cheapest first
    heads=(np.int32, BUCKETS),
    entries=int,
    entry=(np.uint16, 4 * NODES),
    following=(np.int32, 4 * NODES),
)


class _Walk(NamedTuple):
    level: float
    on_ramp: bool
    doubt: float
    risk: float
    heat: float  # as a share of the move
    drop: float
    trouble: float  # any other cost


@inlined
def node_at(x: int, z: int, level: float) -> int:
    return unsigned((level > RAISED) * LAYER + (x & LATTICE - 1) * LATTICE + (z & LATTICE - 1))


@inlined
def basin_of(nodes: np.ndarray, node: int) -> int:
    """A basin is named after the node by which it was first entered."""
    basin = nodes[node].basin
    while nodes[basin].joined != basin:
        nodes[basin].joined = nodes[nodes[basin].joined].joined
        basin = nodes[basin].joined
    return basin


@compiled
def begin_search(search: Record, place: Record) -> None:
    search.cost[:] = UNREACHED
    search.closed[:] = search.in_line[:] = 0
    search.heads[:] = -1
    search.entries = search.reached = 0
    rough = search.rough
    for i in range(0, SIDE, 2):
        rows = cell_at(i - 2, 0), cell_at(i - 1, 0), cell_at(i, 0), cell_at(i + 1, 0), cell_at(i + 2, 0)
        for j in range(unsigned(SIDE)):
            above = place.surface[rows[0] + j] | place.surface[rows[1] + j]
            below = place.surface[rows[3] + j] | place.surface[rows[4] + j]
            rough[j + unsigned(2)] = (above | place.surface[rows[2] + j] | below) & ~FLOOR
        rough[0], rough[1], rough[SIDE + 2] = rough[SIDE], rough[SIDE + 1], rough[2]
        first = node_at(i // 2, 0, 0)
        for z in range(LATTICE):
            j, node = 2 * z, first + unsigned(z)
            search.blocked[node] = rough[j] | rough[j + 1] | rough[j + 2] | rough[j + 3] | rough[j + 4]
        for z in range(LATTICE):
            cell = rows[2] + unsigned(2 * z)
            search.hidden_below[first + unsigned(z)] = place.clear[cell] * (place.surface[cell] == UNSEEN)
            search.raised[first + unsigned(z)] = place.height[cell] > RAISED


@inlined
def _is_open(search: Record, x: int, z: int) -> bool:
    """Whether only floor and unseen cells lie within one move of a node."""
    return search.blocked[node_at(x, z, 0)] == 0


@inlined
def _is_roomy(search: Record, x: int, z: int) -> bool:
    behind = _is_open(search, x - 1, z - 1) & _is_open(search, x + 1, z - 1)
    return behind & _is_open(search, x - 1, z + 1) & _is_open(search, x + 1, z + 1)


@inlined
def _offer(search: Record, node: Record, index: int, cost: float, parent: int, x: int, z: int) -> None:
    """Queue a cheaper way to a node."""
    node.x, node.z, node.parent = x, z, parent
    search.cost[index] = cost
    if search.entries < len(search.entry):
        bucket, entry = unsigned(cost), unsigned(search.entries)
        search.entry[entry] = index
        search.following[entry] = search.heads[bucket]
        search.heads[bucket] = entry
        search.entries += 1


@inlined
def _leave_measures(node: Record, walk: _Walk) -> None:
    node.walked = True
    node.level, node.on_ramp = walk.level, walk.on_ramp
    node.doubt, node.risk, node.heat, node.drop = walk.doubt, walk.risk, walk.heat, walk.drop


@inlined
def _price(walk: _Walk, length: float) -> float:
    harm = RISK_COST * walk.risk + HEAT_COST * walk.heat * length
    return length + walk.trouble + DOUBT_COST * walk.doubt + harm + DROP_COST * (walk.drop > 0)


@inlined
def _set_out(nodes: np.ndarray, search: Record, place: Record, body: Record) -> None:
    """From the agent to the four nodes around it, each of which is its own parent."""
    start, on_ramp = body.y - RADIUS, place.surface[cell_of(body.x, body.z)] == SLOPE
    none, home = real(0), -1
    for corner in range(4):
        x, z = math.floor(body.x) + corner // 2, math.floor(body.z) + corner % 2
        between = cell_at((index_of(body.x) + 2 * x + 1) // 2, (index_of(body.z) + 2 * z + 1) // 2)
        cell = cell_at(2 * x, 2 * z)
        level, ramp, first_doubt = cross(place, between, start, on_ramp)
        level, ramp, doubt = cross(place, cell, level, ramp)
        drop = (start - level) * (start - level > climb(level, ramp or on_ramp))
        doubt = min(max(doubt, first_doubt), MOST_DOUBT)
        walk = _Walk(level, ramp, doubt, risk_of(place, cell), none, drop, none)
        index = node_at(x, z, level)
        node = nodes[index]
        _leave_measures(node, walk)
        node.length, node.blind = norm(x - body.x, z - body.z), 0
        home = whole(index) if home < 0 and drop == 0 else home
        node.waypoint = node.joined = index
        node.basin = whole(index) if drop else home
        _offer(search, node, index, _price(walk, node.length), index, x, z)


@inlined
def _walk(place: Record, own: Record, a: int, b: int) -> _Walk:
    """Over the two cells of a move."""
    level, on_ramp = real(own.level), own.on_ramp
    doubt = risk = heat = drop = trouble = real(0)
    for half in range(1, 3):
        i, j = 2 * own.x + half * a, 2 * own.z + half * b
        cell = cell_at(i, j)
        left = cell_at(i - a, j) if a and b else cell_at(i + b, j + a)
        right = cell_at(i, j - b) if a and b else cell_at(i - b, j - a)
        if level == 0 and (place.surface[cell] | place.surface[left] | place.surface[right]) & ~FLOOR == 0:
            on_ramp = False
            continue
        height, to_ramp, barred = cross(place, cell, level, on_ramp)
        # The agent is two cells wide, so it cannot pass between two walls.
        at_left, at_right = walls_in(place, left, height), walls_in(place, right, height)
        doubt += max(barred, DOUBT_PER_WEIGHT * min(at_left, at_right))
        trouble += BESIDE_COST * (at_left + at_right > 0)
        heat += (place.surface[cell] == HEAT) / 2
        if max(place.surface[cell], place.surface[left], place.surface[right]) >= DEATH:
            to_left, to_right = risk_of(place, left), risk_of(place, right)
            risk += max(risk_of(place, cell), min(to_left, to_right))
            trouble += 2 * BESIDE_COST * (to_left + to_right > 0)
        if not (on_ramp and to_ramp):
            if level - height > climb(level, on_ramp or to_ramp):
                drop = max(drop, level - height)
            trouble += STEP_COST * max(height - level - RAMP_CLIMB / 4, 0)
        level, on_ramp = height, to_ramp
    return _Walk(level, on_ramp, doubt, risk, heat, drop, trouble)


@inlined
def _arrive(nodes: np.ndarray, index: int, search: Record) -> bool:
    """Add the last move's measures to those of the route before it. Returns whether the node is hidden."""
    own = nodes[index]
    parent = nodes[own.parent]
    if not own.walked:
        own.level = own.doubt = own.risk = own.heat = own.drop = 0
        own.on_ramp = False
    hidden = search.hidden_below[node_at(own.x, own.z, 0)] > own.level + HIDDEN_ABOVE
    own.roomy = False
    if own.parent != index:
        length = LENGTHS[own.move]
        own.joined = index
        own.basin = index if own.drop else parent.basin
        own.length = parent.length + length
        own.doubt += parent.doubt
        own.risk += parent.risk
        own.heat = parent.heat + own.heat * length
        own.blind = parent.blind + length * hidden
        own.drop = max(own.drop, parent.drop)
        own.roomy = (own.level == 0) & (own.length > FINE_WITHIN) & _is_roomy(search, own.x, own.z)
        direct = (search.in_line[index] > 0) | (parent.length < SETTING_OFF)
        between_lines = own.roomy & (own.length > LINES_APART)
        for a, b in ((1, 0), (0, 1), (1, 1)):
            direct |= between_lines & (search.in_line[node_at(own.x + a, own.z + b, 0)] > 0)
        own.waypoint = index if direct else parent.waypoint
    return hidden


@inlined
def _turn_further(nodes: np.ndarray, index: int, heading: tuple[float, float], body: Record) -> float:
    """What turning adds to the cost of the routes through a node. Without it, equal ways would take turns."""
    own = nodes[index]
    before = nodes[own.parent].turn if own.parent != index else np.float32(0)
    own.turn = before
    if own.waypoint == index:
        x, z = own.x - body.x, own.z - body.z
        distance = norm(x, z)
        turn = TURN_COST / 2 * (distance - x * heading[0] - z * heading[1]) / max(distance, FULL_TURN_FROM)
        own.turn = max(turn, before - 1 / 2)  # so that costs still rise along a route
    return own.turn - before


@inlined
def _first_move(node: Record) -> int:
    """The index into MOVES at which a node's own begin."""
    return DIRECTIONS * (node.roomy & ((node.x | node.z) & 1 == 0))


@inlined
def _join_basins(nodes: np.ndarray, index: int, search: Record, place: Record) -> None:
    """Two basins are one if floor that has been seen runs from one to the other."""
    own = nodes[index]
    for move in range(4 if place.surface[cell_at(2 * own.x, 2 * own.z)] == FLOOR else 0):
        a, b = SHORT[move, 0], SHORT[move, 1]
        if not search.closed[node_at(own.x + a, own.z + b, 0)] and _is_open(search, own.x + a, own.z + b):
            a, b = 2 * a, 2 * b
        other = node_at(own.x + a, own.z + b, 0)
        if search.closed[other] and nodes[other].basin != own.basin:
            between, beyond = cell_at(2 * own.x + a, 2 * own.z + b), cell_at(2 * (own.x + a), 2 * (own.z + b))
            if place.surface[between] == FLOOR and place.surface[beyond] == FLOOR:
                nodes[basin_of(nodes, index)].joined = basin_of(nodes, other)


@inlined
def _go_on_freely(nodes: np.ndarray, index: int, cost: float, search: Record) -> None:
    x, z, first = whole(nodes[index].x), whole(nodes[index].z), _first_move(nodes[index])
    better = 0  # one bit for each move: a branch on each would be mispredicted half of the time
    stride = 2 if first else 1
    for way in range(DIRECTIONS):
        target = node_at(x + stride * SHORT[way, 0], z + stride * SHORT[way, 1], 0)
        cheaper = cost + np.float32(stride) * LENGTHS[way] < search.cost[target]
        better |= (cheaper & (search.closed[target] == 0)) << way
    if nodes[index].roomy:
        better &= TO_EVEN[x & 1, z & 1]
    while better:
        move = unsigned(first + FIRST_MOVE[unsigned(better)])
        better &= better - 1
        a, b = MOVES[move, 0], MOVES[move, 1]
        target = node_at(x + a, z + b, 0)
        nodes[target].walked, nodes[target].move = False, move
        _offer(search, nodes[target], target, cost + LENGTHS[move], index, x + a, z + b)


@inlined
def _may_gain(own: Record, move: int, cost: float, search: Record) -> bool:
    """The move would be the cheapest way to its end if it were free of trouble, or it may change layers."""
    x, z = own.x + MOVES[move, 0], own.z + MOVES[move, 1]
    cheaper = cost + LENGTHS[move] < search.cost[node_at(x, z, own.level)]
    return cheaper | (search.raised[node_at(x, z, 0)] != (own.level > RAISED))


@inlined
def _go_on_warily(nodes: np.ndarray, index: int, cost: float, search: Record, place: Record) -> None:
    """Walks take most of a search's time, so a diagonal is tried only if neither move beside it will do."""
    own = nodes[index]
    x, z, barred, untried = whole(own.x), whole(own.z), 0, 0
    for move in range(DIRECTIONS // 2):
        untried |= _may_gain(own, move, cost, search) << move
    while untried:
        move = whole(FIRST_MOVE[unsigned(untried)])
        untried &= untried - 1
        a, b = MOVES[move, 0], MOVES[move, 1]
        walk = _walk(place, own, a, b)
        barred |= (walk.doubt + walk.risk + walk.drop > 0) << move
        target = node_at(x + a, z + b, walk.level)
        total = real(np.float32(cost + _price(walk, LENGTHS[move])))  # as it will be stored
        bearable = own.doubt + walk.doubt < MOST_DOUBT and own.risk + walk.risk < MOST_RISK
        if bearable and total < search.cost[target] and not search.closed[target]:
            nodes[target].move = move
            _leave_measures(nodes[target], walk)
            _offer(search, nodes[target], target, total, index, x + a, z + b)
        if barred & barred - 1 and not untried and move < DIRECTIONS // 2:
            for diagonal in range(DIRECTIONS // 2, DIRECTIONS):
                needed = barred & BESIDE[diagonal] == BESIDE[diagonal]
                untried |= (needed & _may_gain(own, diagonal, cost, search)) << diagonal


@compiled
def find_routes(nodes: np.ndarray, search: Record, place: Record, square: Record, body: Record) -> None:
    """Dijkstra's search, with buckets for a queue. Call it once the nodes that are `in_line` are marked."""
    _set_out(nodes, search, place, body)
    limit = max(outside(square, body.x, body.z), 0) + MOST_OUTSIDE
    heading = math.sin(body.yaw), math.cos(body.yaw)
    for bucket in range(BUCKETS):
        while search.heads[bucket] >= 0:
            entry = unsigned(search.heads[bucket])
            index, search.heads[bucket] = unsigned(search.entry[entry]), search.following[entry]
            if search.closed[index]:
                continue
            search.closed[index] = True
            search.order[unsigned(search.reached)] = index
            search.reached += 1
            own, hidden = nodes[index], _arrive(nodes, index, search)
            turning = _turn_further(nodes, index, heading, body)
            if own.drop and own.level == 0:
                _join_basins(nodes, index, search, place)
            beyond = outside(square, own.x, own.z)
            unlikely = outside_likeliest(square, own.x, own.z) > UNLIKELY_GROUND
            own.inside = beyond < -RADIUS
            if own.blind > MOST_BLIND or beyond > limit or (hidden & unlikely):
                continue
            unsure = BLIND_HIGH_COST if own.level > RAISED else BLIND_COST * LENGTHS[_first_move(own)]
            cost = search.cost[index] + np.float32(unsure * hidden + turning)
            if own.level == 0 and _is_open(search, own.x, own.z):
                _go_on_freely(nodes, index, cost, search)
            else:
                _go_on_warily(nodes, index, cost, search, place)
