"""Each believed sphere as the choice sees it: what it is worth, how it moves, and the route to it."""

import math

import numpy as np

from episodic_aif.agents.navigator.belief.body import RADIUS, STEP, TINY
from episodic_aif.agents.navigator.belief.grid import CELL, cell_at, cell_of, index_of
from episodic_aif.agents.navigator.belief.kernels import Record, compiled, inlined, norm, real, record, whole
from episodic_aif.agents.navigator.belief.place import note_change
from episodic_aif.agents.navigator.belief.spheres import likeliest
from episodic_aif.agents.navigator.belief.surfaces import DEATH, FLOOR, PUSHABLE, is_face
from episodic_aif.agents.navigator.belief.tracks import SIZE, STILL, VX, VY, VZ, X, Y, Z
from episodic_aif.agents.navigator.perception.sight import Food
from episodic_aif.agents.navigator.prospects.routes import basin_of, node_at
from episodic_aif.agents.navigator.prospects.situation import TARGETS, WAY_ANGLE, WAYS, nearness, squashed
from episodic_aif.agents.navigator.prospects.terrain import SURE_HAZARD, walls_in
from episodic_aif.agents.navigator.prospects.ways import LATER, bearing_to

AROUND = 3  # units beyond a sphere's surface within which a route to it may end
GAP_COST = 30.0  # units of route that are worth one unit nearer the sphere
NO_ROUTE = 150.0  # the cost of a sphere that no route comes near
HELD_UP = 0.45  # units from the ground to a sphere's underside
WALLED_OFF = 2.5  # units that a sure wall adds to the gap between a place and a sphere
BERTH = 0.3  # units around an unwanted sphere that are as deadly as it is
PAST_A_BEND = 4.0  # units of a route that show which way it turns
TOOL_REACH = 12  # cells around a sphere in which movable things are counted
FINE_ANGLE = 0.15  # radians

APPROACH = record(
    node=int,  # where the route ends, or -1
    basin=int,
    gap=float,  # from there to a touch
    cost=float,
    worth=float,  # preference times diameter
    chance=float,
    route_bearing=float,
    rank=float,
)


@inlined
def _spread(sphere: Record) -> float:
    """Units by which its place on the ground may be out."""
    covariance = sphere.covariance[likeliest(sphere)]
    return math.sqrt(max(covariance[X, X] + covariance[Z, Z], 0))


@compiled
def mark_hazards(spheres: np.ndarray, preference: np.ndarray, place: Record, changes: np.ndarray) -> None:
    """For the present moment, the ground under an unwanted sphere counts as a death zone."""
    for sphere in spheres:
        if preference[sphere.colour] >= 0 or not sphere.firm:
            continue
        mean = sphere.mean[likeliest(sphere)]
        reach = mean[SIZE] + BERTH
        weight = SURE_HAZARD * sphere.odds / (1 + sphere.odds) / (1 + _spread(sphere) / 2)
        for i in range(index_of(mean[X] - reach), index_of(mean[X] + reach) + 1):
            for j in range(index_of(mean[Z] - reach), index_of(mean[Z] + reach) + 1):
                cell = cell_at(i, j)
                under = norm(i * CELL - mean[X], j * CELL - mean[Z]) < reach
                within_reach = mean[Y] - reach < place.height[cell] + 2 * RADIUS
                open_ground = not (is_face(place.surface[cell]) or place.surface[cell] == DEATH)
                if under and within_reach and open_ground and place.changes < len(changes):
                    note_change(place, changes, cell)
                    place.surface[cell], place.weight[cell] = DEATH, weight


@compiled
def _wall_between(node: Record, sphere: Record, place: Record) -> float:
    """How sure it is of one, from 0 to 1. A wall within the sphere's own spread may really be behind it."""
    mean = sphere.mean[likeliest(sphere)]
    x, z = mean[X] - node.x, mean[Z] - node.z
    distance, weight = norm(x, z) + TINY, real(0)
    for sample in range(1, int((distance - max(_spread(sphere), mean[SIZE] / 2)) / (CELL / 2)) + 1):
        share = sample * CELL / 2 / distance
        weight = max(weight, walls_in(place, cell_of(node.x + share * x, node.z + share * z), node.level))
    return squashed(weight, 1)


@inlined
def _approach(
    approach: Record, sphere: Record, nodes: np.ndarray, search: Record, place: Record, body: Record
) -> None:
    """Find the node from which a sphere is best touched."""
    mean = sphere.mean[likeliest(sphere)]
    approach.node = approach.basin = -1
    approach.gap, approach.cost = AROUND, NO_ROUTE + GAP_COST * AROUND
    span, on_floor, nearest = int(mean[SIZE]) + AROUND, -1, mean[SIZE] + 1
    for x in range(round(mean[X]) - span, round(mean[X]) + span + 1):
        for z in range(round(mean[Z]) - span, round(mean[Z]) + span + 1):
            aside = norm(x - mean[X], z - mean[Z])
            for layer in range(2):
                index = node_at(x, z, layer)
                node = nodes[index]
                if not search.closed[index] or node.x != x or node.z != z:
                    continue
                beside = max(aside - node.roomy, 0)  # the nodes next to it were not searched
                if beside < nearest and layer == 0 and place.surface[cell_at(2 * x, 2 * z)] == FLOOR:
                    on_floor, nearest = whole(index), beside
                rise = max(abs(mean[Y] - node.level - RADIUS) - CELL / 2, 0)
                gap = max(norm(beside, rise) - mean[SIZE] - RADIUS - CELL / 2, 0)
                gap += min(max(mean[Y] - mean[SIZE] - node.level - HELD_UP, 0), 1)  # by something in the way
                if search.cost[index] + aside + GAP_COST * min(gap, AROUND) < approach.cost:
                    gap += WALLED_OFF * _wall_between(node, sphere, place)
                cost = search.cost[index] + aside + GAP_COST * min(gap, AROUND) + gap
                if cost < approach.cost:
                    approach.node, approach.gap, approach.cost = whole(index), gap, cost
    approach.route_bearing = bearing_to(body, mean[X], mean[Z])
    if approach.node >= 0:
        # Only floor that has been seen joins a basin, and a route may end just short of that.
        approach.basin = basin_of(nodes, on_floor if on_floor >= 0 else approach.node)
        node = nodes[approach.node]
        waypoint = nodes[node.waypoint]
        if node.length + node.roomy - waypoint.length > 3 / 2 + node.length / 10:
            approach.route_bearing = bearing_to(body, waypoint.x, waypoint.z)


@inlined
def _basin_worth(approaches: np.ndarray, spheres: np.ndarray, basin: int) -> float:
    """The lasting food of a basin, and its best last meal."""
    lasting = ending = real(0)
    for k in range(len(spheres)):
        worth = max(approaches[k].worth, 0) * approaches[k].chance * (approaches[k].basin == basin)
        if spheres[k].colour == Food.YELLOW:
            lasting += worth
        else:
            ending = max(ending, worth)
    return lasting + ending


@inlined
def _shares(bearing: float) -> tuple[int, float]:
    """The way before a bearing, and the share that falls to the next."""
    before = math.floor(bearing / WAY_ANGLE)
    return before % WAYS, bearing / WAY_ANGLE - before


@compiled
def list_targets(
    situation: tuple,
    approaches: np.ndarray,
    spheres: np.ndarray,
    preference: np.ndarray,
    nodes: np.ndarray,
    search: Record,
    place: Record,
    body: Record,
) -> None:
    """`preference` is by Food."""
    ways, targets, own = situation
    best_worth = TINY
    for k in range(len(spheres)):
        sphere, approach = spheres[k], approaches[k]
        mean = sphere.mean[likeliest(sphere)]
        _approach(approach, sphere, nodes, search, place, body)
        approach.worth = preference[sphere.colour] * 2 * mean[SIZE]
        approach.chance = (sphere.odds / (1 + sphere.odds)) ** 2  # squared, to be wary of a glimpse
        if approach.worth > 0:
            approach.rank = approach.worth * (approach.chance + 1 / 20) * LATER / (LATER / 3 + approach.cost)
            best_worth = max(best_worth, approach.worth * approach.chance)
        else:
            approach.rank = 2 * approach.chance * nearness(norm(mean[X] - body.x, mean[Z] - body.z)) ** 2
    richest = TINY
    for k in range(len(spheres)):
        richest = max(richest, _basin_worth(approaches, spheres, approaches[k].basin))
    for k in range(len(spheres)):
        basin = _basin_worth(approaches, spheres, approaches[k].basin) / richest
        _add_to_ways(ways, own, spheres[k], approaches[k], basin, best_worth, body)
    for way in ways:
        way.lasting = squashed(way.lasting, 3)
        way.lasting_by_route = squashed(way.lasting_by_route, 1)
    own.lasting_aside /= own.lasting + 1
    own.lasting = squashed(own.lasting, 5)

    for slot in range(min(len(spheres), TARGETS)):
        best = 0
        for k in range(len(spheres)):
            best = k if approaches[k].rank > approaches[best].rank else best
        target, approach = targets[slot], approaches[best]
        approach.rank = -1
        target.relative_worth = min(max(approach.worth, 0) / best_worth, 1)
        target.basin = _basin_worth(approaches, spheres, approach.basin) / richest
        _describe(target, spheres[best], approach, body)
        _describe_route(target, approach, nodes)
        _describe_bend(target, approach, spheres[best].mean[likeliest(spheres[best])], nodes, body)
        if approach.worth > 0 and slot < 3:
            _describe_surroundings(target, spheres[best].mean[likeliest(spheres[best])], place, body)


@inlined
def _add_to_ways(
    ways: np.ndarray, own: Record, sphere: Record, approach: Record, basin: float, best: float, body: Record
) -> None:
    mean = sphere.mean[likeliest(sphere)]
    bearing = bearing_to(body, mean[X], mean[Z])
    worth, lasts = approach.worth * approach.chance, sphere.colour == Food.YELLOW
    if worth > 0 and lasts:
        own.lasting += worth
        own.lasting_aside += worth * math.sin(bearing)
    elif worth > 0:
        own.best_ending = max(own.best_ending, squashed(worth, 2))
    direct, direct_share = _shares(bearing)
    routed, routed_share = _shares(approach.route_bearing)
    soon = (LATER / (LATER + approach.cost)) ** 2
    for following in range(2):
        way = ways[(direct + following) % WAYS]
        share = direct_share if following else 1 - direct_share
        if approach.worth <= 0:
            gap = norm(mean[X] - body.x, mean[Z] - body.z) - mean[SIZE] - RADIUS
            way.unwanted = max(way.unwanted, approach.chance * nearness(gap) * min(3 * share, 1))
            continue
        route = ways[(routed + following) % WAYS]
        route_share = routed_share if following else 1 - routed_share
        route.basin = max(route.basin, basin * approach.chance * min(2 * route_share, 1))
        if lasts:
            way.lasting += share * worth
            route.lasting_by_route += route_share * worth / best * soon * 2
        else:
            way.ending = max(way.ending, share * worth / best)
            route.ending_by_route = max(route.ending_by_route, route_share * worth / best * math.sqrt(soon))


@inlined
def _describe(target: Record, sphere: Record, approach: Record, body: Record) -> None:
    mean = sphere.mean[likeliest(sphere)]
    target.wanted, target.unwanted = approach.worth > 0, approach.worth <= 0
    target.ends = sphere.colour != Food.YELLOW
    target.worth = squashed(abs(approach.worth), 2)
    target.chance = approach.chance
    target.spread = squashed(_spread(sphere), 2)

    x, z = mean[X] - body.x, mean[Z] - body.z
    distance = norm(x, z) + TINY
    bearing = bearing_to(body, mean[X], mean[Z])
    target.ahead, target.aside = math.cos(bearing), math.sin(bearing)
    target.fine_aside = squashed(target.aside, FINE_ANGLE)
    target.nearness, target.distance = nearness(distance - mean[SIZE]), distance / LATER
    target.above = squashed(mean[Y] - mean[SIZE] - body.y + RADIUS, 1)
    target.aloft = sphere.aloft

    x, z = x / distance, z / distance
    target.moving = 1 - sphere.share[STILL]
    target.speed_away = squashed((mean[VX] * x + mean[VZ] * z) * STEP, 1 / 4)
    target.speed_across = squashed((mean[VX] * z - mean[VZ] * x) * STEP * body.side, 1 / 4)
    target.speed_up = squashed(mean[VY] * STEP, 1 / 4)
    drift_x, drift_z = mean[X] - sphere.first_place[X], mean[Z] - sphere.first_place[Z]
    target.drift_away = squashed(drift_x * x + drift_z * z, 8)
    target.drift_across = squashed((drift_x * z - drift_z * x) * body.side, 4)
    target.drift_up = squashed(mean[Y] - sphere.first_place[Y], 2)
    target.in_view = sphere.unseen_for == 0
    target.unseen_for = squashed(sphere.unseen_for, 40)
    target.age = squashed(sphere.age, 40)


@inlined
def _describe_route(target: Record, approach: Record, nodes: np.ndarray) -> None:
    target.route_ahead = math.cos(approach.route_bearing)
    target.route_aside = math.sin(approach.route_bearing)
    target.out_of_reach = squashed(approach.gap, 1 / 2)
    target.route_length = target.doubt = 1
    if approach.node >= 0:
        node = nodes[approach.node]
        target.turning = nearness(nodes[node.waypoint].length)
        target.route_length = squashed(node.length, LATER)
        target.doubt = squashed(node.doubt, 1 / 2)
        target.risk = squashed(node.risk, 1 / 4)
        target.heat = squashed(node.heat, 8)
        target.blind = squashed(node.blind, 8)
        target.drop = squashed(node.drop, 1 / 2)


@inlined
def _describe_bend(
    target: Record, approach: Record, mean: np.ndarray, nodes: np.ndarray, body: Record
) -> None:
    if approach.node < 0 or approach.route_bearing == bearing_to(body, mean[X], mean[Z]):
        return
    node, x, z = nodes[approach.node], mean[X], mean[Z]
    waypoint = nodes[node.waypoint]
    while node.length > waypoint.length + PAST_A_BEND:
        x, z, node = real(node.x), real(node.z), nodes[node.parent]
    turn = bearing_to(body, body.x + x - waypoint.x, body.z + z - waypoint.z) - approach.route_bearing
    target.bend, target.bend_aside = (1 - math.cos(turn)) / 2, math.sin(turn)
    target.straight = norm(waypoint.x - body.x, waypoint.z - body.z) / LATER


@inlined
def _describe_surroundings(target: Record, mean: np.ndarray, place: Record, body: Record) -> None:
    """The death zone and the movable things around a sphere."""
    row, column = index_of(mean[X]), index_of(mean[Z])
    deadly = movable = x = z = closest = real(0)
    for i in range(row - TOOL_REACH, row + TOOL_REACH + 1):
        for j in range(column - TOOL_REACH, column + TOOL_REACH + 1):
            surface = place.surface[cell_at(i, j)]
            deadly += surface == DEATH and max(abs(i - row), abs(j - column)) <= 3
            if surface == PUSHABLE:
                movable += 1
                x += i * CELL
                z += j * CELL
                closest = max(closest, nearness(norm(i - row, j - column) * CELL))
    target.in_death = squashed(deadly, 12)
    if movable:
        x, z = x / movable, z / movable
        bearing = bearing_to(body, x, z)
        target.tool = closest
        target.tool_ahead, target.tool_aside = math.cos(bearing), math.sin(bearing)
        target.tool_nearness = nearness(norm(x - body.x, z - body.z))
