"""What lies along each way: on the straight line, and at the ends of the routes that set off along it."""

import math

import numpy as np

from episodic_aif.agents.navigator.belief.body import RADIUS, STEP, TINY
from episodic_aif.agents.navigator.belief.grid import cell_at, cell_of, index_of
from episodic_aif.agents.navigator.belief.kernels import Record, compiled, inlined, real
from episodic_aif.agents.navigator.belief.place import OVERLOOKED, PERHAPS_HIDDEN
from episodic_aif.agents.navigator.belief.square import range_within
from episodic_aif.agents.navigator.belief.surfaces import (
    DEATH,
    FLOOR,
    GLASS,
    HEAT,
    PUSHABLE,
    SLOPE,
    UNSEEN,
    is_face,
)
from episodic_aif.agents.navigator.prospects.routes import HIDDEN_ABOVE, LAYER, RAISED, node_at
from episodic_aif.agents.navigator.prospects.situation import WAY_ANGLE, WAYS, nearness, squashed, way_of
from episodic_aif.agents.navigator.prospects.terrain import climb, cross

LINES = 2  # straight lines for each way
STRIDE = 0.45  # units between two samples of a line: less than a cell, so that no wall is stepped over
REACH = 44.0
BARRED = 0.12  # nats of doubt that end a line
SOON, LATER = 8.0, 30.0  # costs of a route at which what it leads to counts for a half
DOUBTFUL = 0.45  # nats
AHEAD_BONUS = 0.08
WELL_TRODDEN, TRODDEN_WITHIN = 12.0, 8.0  # glances; and units of a line over which they are counted


@compiled
def look_along(ways: np.ndarray, search: Record, place: Record, square: Record, body: Record) -> None:
    """Fill in what lies on the straight lines, and mark the nodes to which they lead."""
    for k in range(WAYS):
        way, yaw = ways[k], body.yaw + body.side * k * WAY_ANGLE
        way.ahead, way.aside = math.cos(k * WAY_ANGLE), math.sin(k * WAY_ANGLE)
        way.approach = (body.vx * math.sin(yaw) + body.vz * math.cos(yaw)) * STEP
        way.fence = nearness(range_within(square, body.x, body.z, yaw) / 3)
        for line in range(LINES):
            offset = ((line + 1 / 2) / LINES - 1 / 2) * WAY_ANGLE
            _follow_line(way, yaw + offset, search, place, square, body)
        way.movable_length = squashed(way.movable_length, 2)
        way.death_length = squashed(way.death_length, 4)
        way.visited = squashed(way.visited, WELL_TRODDEN)
        way.ascent = squashed(way.ascent, 1)
        way.hidden = squashed(way.hidden, 8)


@inlined
def _follow_line(
    way: Record, yaw: float, search: Record, place: Record, square: Record, body: Record
) -> None:
    sine, cosine = math.sin(yaw), math.cos(yaw)
    start = body.y - RADIUS
    level, on_ramp = start, place.surface[cell_of(body.x, body.z)] == SLOPE
    fence = range_within(square, body.x, body.z, yaw)
    reach = min(fence + max(square.slack[0], square.slack[1]) / 2 + 2, REACH)
    distance = doubt = hidden = visited = unseen = real(0)
    safe = True
    while distance < reach and doubt < BARRED:
        distance += STRIDE
        i, j = index_of(body.x + distance * sine), index_of(body.z + distance * cosine)
        cell = cell_at(i, j)
        surface = place.surface[cell]
        hidden += STRIDE * ((place.looked[cell] == 0) & (distance < fence))
        visited += place.visited[cell] * (1 < distance < TRODDEN_WITHIN)
        if surface == UNSEEN and not unseen and place.clear[cell] > level + HIDDEN_ABOVE:
            unseen = nearness(distance - RADIUS)
        if level or surface & ~FLOOR:
            height, to_ramp, barred = cross(place, cell, level, on_ramp)
            doubt += barred * (surface != PUSHABLE)
            safe &= surface < DEATH
            near = nearness(distance - RADIUS)
            _meet(way, place, cell, near, level, doubt >= BARRED)
            falls = level - height > climb(level, on_ramp or to_ramp) and not (on_ramp and to_ramp)
            if falls and near > way.drop:
                way.drop, way.drop_height = near, squashed(level - height, 1)
            level, on_ramp = height, to_ramp
            way.ascent = max(way.ascent, level - start)
        search.in_line[node_at(i + 1 >> 1, j + 1 >> 1, level)] |= safe & (doubt < BARRED)
    while distance < fence - 1:  # behind the wall
        distance += 1
        cell = cell_of(body.x + distance * sine, body.z + distance * cosine)
        hidden += place.looked[cell] == 0
        if place.surface[cell] == PUSHABLE:
            way.hidden_movable = max(way.hidden_movable, nearness(distance))
    way.hidden += hidden / LINES
    way.visited += visited * STRIDE / LINES / 2
    way.unseen = max(way.unseen, unseen)


@inlined
def _meet(way: Record, place: Record, cell: int, near: float, level: float, barred: bool) -> None:
    surface = place.surface[cell]
    if barred and near > way.wall:
        way.wall, way.glass = near, surface == GLASS
        way.wall_height = squashed(place.height[cell] - level, 1)
        way.wall_sureness = squashed(place.weight[cell], 3)
    elif surface == PUSHABLE:
        way.movable = max(way.movable, near)
        way.movable_length += STRIDE / LINES
    elif surface == DEATH:
        way.death = max(way.death, near)
        way.death_length += STRIDE / LINES
    elif surface == HEAT:
        way.heat = max(way.heat, near)
    elif surface == SLOPE:
        way.slope = max(way.slope, near)


@compiled
def richest_way(ways: np.ndarray) -> float:
    """The bearing around which most prospect lies. Of two that are alike, it is the one more ahead."""
    best, most = 0, -np.inf
    for k in range(WAYS):
        prospect = AHEAD_BONUS * ways[k].ahead
        for beside in range(-1, 2):
            way = ways[(k + beside) % WAYS]
            total = way.near_prospect + way.far_prospect + way.doubtful_prospect / 2
            prospect += total / (4 if beside else 1)
        if prospect > most:
            best, most = k, prospect
    return best * WAY_ANGLE


@inlined
def bearing_to(body: Record, x: float, z: float) -> float:
    """Towards the side of its last turn. It is not wrapped."""
    return body.side * (math.atan2(x - body.x, z - body.z) - body.yaw)


@compiled
def look_down_routes(
    ways: np.ndarray, nodes: np.ndarray, search: Record, way_to: np.ndarray, place: Record, body: Record
) -> None:
    """Add up the prospect: how many square units that may hide a sphere the routes of each way lead to."""
    sine, cosine = math.sin(body.yaw), math.cos(body.yaw)
    for k in range(search.reached):
        index = search.order[k]
        node = nodes[index]
        if node.waypoint == index:
            way_to[index] = -1
        cell = cell_at(2 * node.x, 2 * node.z)
        # In the open, and where little is left to find, one node stands for four.
        telling = place.looked[cell] <= len(PERHAPS_HIDDEN) or place.surface[cell] in (SLOPE, PUSHABLE)
        area = 1 if telling and not node.roomy else 4 * ((node.x | node.z) & 1 == 0)
        cost = search.cost[index]
        if not (area and node.inside) or search.cost[index ^ LAYER] < cost:
            continue
        waypoint = nodes[node.waypoint]
        if way_to[node.waypoint] < 0:
            x, z = waypoint.x - body.x, waypoint.z - body.z
            z += x == z == 0  # as `bearing_to` has it
            way_to[node.waypoint] = way_of(x * sine + z * cosine, (x * cosine - z * sine) * body.side)
        way = ways[way_to[node.waypoint]]
        surface = place.surface[cell]
        if surface == SLOPE and not place.visited[cell]:
            way.slope_by_route = max(way.slope_by_route, LATER / (LATER + cost))
        if surface == PUSHABLE:
            way.movable_by_route = max(way.movable_by_route, LATER / (LATER + cost))
        if is_face(surface) or surface == DEATH:
            continue
        # Deep in the unseen, a route is less likely to be open.
        prospect = area * OVERLOOKED[place.looked[cell]] * SOON / (SOON + node.blind)
        prospect /= 1 + 2 * (node.doubt + node.risk)
        later = prospect * LATER / (LATER + cost)
        if node.doubt + node.risk > DOUBTFUL:
            way.doubtful_prospect += later
            continue
        soon = prospect * (SOON / (SOON + cost)) ** 2
        way.near_prospect += soon
        way.far_prospect += later
        way.prospect_below += later * (node.drop > 0)
        way.prospect_above += later * (node.level > body.y - RADIUS + RAISED)
        way.turning += soon * nearness(waypoint.length)
    most_near = most_far = TINY
    for way in ways:
        most_near, most_far = max(most_near, way.near_prospect), max(most_far, way.far_prospect)
    for way in ways:
        way.near_share, way.far_share = way.near_prospect / most_near, way.far_prospect / most_far
        way.turning /= way.near_prospect + OVERLOOKED[-1]
        way.near_prospect = math.sqrt(squashed(way.near_prospect, 3))
        way.far_prospect = math.sqrt(squashed(way.far_prospect, 30))
        way.prospect_below = math.sqrt(squashed(way.prospect_below, 30))
        way.prospect_above = math.sqrt(squashed(way.prospect_above, 10))
        way.doubtful_prospect = math.sqrt(squashed(way.doubtful_prospect, 20))
