"""Where each jump would take it, by its own motion over the believed ground, if it then braked to a stop."""

import math

import numpy as np

from episodic_aif.agents.navigator.belief.body import RADIUS, SIGNS, STEP, TINY, TURN, between, glide
from episodic_aif.agents.navigator.belief.grid import CELL, cell_of
from episodic_aif.agents.navigator.belief.kernels import Record, compiled, inlined, norm
from episodic_aif.agents.navigator.belief.spheres import likeliest
from episodic_aif.agents.navigator.belief.surfaces import HEAT, PUSHABLE, SLOPE
from episodic_aif.agents.navigator.belief.tracks import SIZE, VX, VZ, X, Y, Z
from episodic_aif.agents.navigator.jumps import JUMPS, actions_of
from episodic_aif.agents.navigator.perception.sight import Food
from episodic_aif.agents.navigator.prospects.situation import squashed
from episodic_aif.agents.navigator.prospects.terrain import SURE_RISK, climb, cross, risk_of
from episodic_aif.agents.navigator.prospects.ways import BARRED, LATER, richest_way
from episodic_aif.agents.navigator.settings import GLANCE

ACTIONS = actions_of(np.arange(JUMPS), np.array([[1], [-1]]))  # [side, JUMPS, GLANCE]
# Units that it takes to stop: for a squared speed ahead, which thrust opposes, and for a speed aside.
BRAKING, SKIDDING = 2.5, 5.0
MARGINS = np.array([(math.sin(k * math.pi / 4), math.cos(k * math.pi / 4)) for k in range(8)])
MARGIN = 1.2  # units
WITHIN = 12.0  # units: a sphere further off plays no part


@inlined
def _travel(
    jump: Record, place: Record, x: float, z: float, dx: float, dz: float, state: tuple, later: bool
) -> tuple:
    """Along one straight stretch. `state` is its level, whether that is a ramp, and whether it is stopped."""
    level, on_ramp, stopped = state
    length = norm(dx, dz)
    samples = 1 + int(length / CELL)
    aside_x, aside_z = RADIUS * dz / (length + TINY), -RADIUS * dx / (length + TINY)
    for sample in range(1, 0 if stopped else samples + 1):
        at_x, at_z = x + dx * sample / samples, z + dz * sample / samples
        cell = cell_of(at_x, at_z)
        nose = cell_of(at_x - aside_z, at_z + aside_x)
        sides = cell_of(at_x + aside_x, at_z + aside_z), cell_of(at_x - aside_x, at_z - aside_z)
        beside = max(risk_of(place, sides[0]), risk_of(place, sides[1]))
        risk = max(risk_of(place, cell), risk_of(place, nose), beside)
        height, to_ramp, _ = cross(place, cell, level, on_ramp)
        falls = level - height > climb(level, on_ramp or to_ramp) and not (on_ramp and to_ramp)
        stopped = cross(place, nose, height, to_ramp)[2] > BARRED
        jump.heat = max(jump.heat, place.surface[cell] == HEAT)
        jump.shoves = max(jump.shoves, place.surface[nose] == PUSHABLE)
        if later:
            jump.death_later = max(jump.death_later, risk / SURE_RISK * (1 - sample / samples / 2))
            jump.fall_later = max(jump.fall_later, falls * (1 - sample / samples / 2))
            jump.wall_later = stopped
        else:
            jump.death = max(jump.death, risk / SURE_RISK)
            jump.fall = max(jump.fall, falls)
            jump.wall = stopped
        level, on_ramp = height, to_ramp
        if stopped:
            break
    return level, on_ramp, stopped


@inlined
def _pass_spheres(
    jump: Record, spheres: np.ndarray, approaches: np.ndarray, body: Record, end: tuple, stop: tuple
) -> None:
    """How near it would come to each kind of sphere, between the jump's `end` and its `stop`."""
    dx, dz = stop[0] - end[0], stop[1] - end[1]
    for k in range(len(spheres)):
        mean, approach = spheres[k].mean[likeliest(spheres[k])], approaches[k]
        if abs(mean[X] - body.x) + abs(mean[Z] - body.z) > WITHIN:
            continue
        x = mean[X] + mean[VX] * STEP * GLANCE - end[0]
        z = mean[Z] + mean[VZ] * STEP * GLANCE - end[1]
        share = min(max((x * dx + z * dz) / (dx * dx + dz * dz + TINY), -1 / 2), 1)
        gap = math.sqrt((x - share * dx) ** 2 + (z - share * dz) ** 2 + (mean[Y] - body.y) ** 2)
        touch = approach.chance * (1 - squashed(max(gap - mean[SIZE] - RADIUS / 2, 0), 1))
        if approach.worth <= 0:
            jump.unwanted = max(jump.unwanted, touch)
        elif spheres[k].colour == Food.YELLOW:
            jump.lasting = max(jump.lasting, touch)
        else:
            jump.ending = max(jump.ending, touch)


@inlined
def _against(way: float, vx: float, vz: float, yaw: float) -> tuple[float, float, float]:
    """Its speed along a way, its speed across it, and how nearly it faces along it."""
    along, across = vx * math.sin(way) + vz * math.cos(way), vx * math.cos(way) - vz * math.sin(way)
    return along * STEP, squashed(abs(across) * STEP, 1 / 4), 1 - 2 * squashed(abs(between(yaw, way)), 1)


@compiled
def imagine_jumps(
    situation: tuple,
    jumps: np.ndarray,
    spheres: np.ndarray,
    approaches: np.ndarray,
    place: Record,
    body: Record,
) -> None:
    ways, targets, _ = situation
    best, search = targets[0], body.yaw + body.side * richest_way(ways)
    route = body.yaw + body.side * math.atan2(best.route_aside, best.route_ahead)
    for index in range(JUMPS):
        jump = jumps[index]
        x, z, vx, vz, yaw = body.x, body.z, body.vx, body.vz, body.yaw
        state = body.y - RADIUS, place.surface[cell_of(x, z)] == SLOPE, False
        for action in ACTIONS[int(body.side < 0), index]:
            old_x, old_z = vx, vz
            vx, vz = glide(vx, vz, yaw, action, body.thrust, body.drag, body.brake)
            yaw += SIGNS[action % 3] * TURN
            x, z = x + STEP * (old_x + 2 * vx) / 3, z + STEP * (old_z + 2 * vz) / 3
        state = _travel(jump, place, body.x, body.z, x - body.x, z - body.z, state, False)
        for k in range(len(MARGINS)):
            cell = cell_of(x + MARGIN * MARGINS[k, 0], z + MARGIN * MARGINS[k, 1])
            jump.beside_death += risk_of(place, cell) / SURE_RISK / 4
            if state[0] > 0:
                drop = state[0] - cross(place, cell, state[0], state[1])[0]
                jump.beside_edge += (drop > climb(state[0], state[1])) / 4

        sine, cosine = math.sin(yaw), math.cos(yaw)
        ahead, aside = (vx * sine + vz * cosine) * STEP, (vx * cosine - vz * sine) * STEP
        jump.speed, jump.skid = ahead, squashed(abs(aside), 1 / 3)
        ahead, aside = BRAKING * ahead * abs(ahead), SKIDDING * aside
        dx, dz = ahead * sine + aside * cosine, ahead * cosine - aside * sine
        _travel(jump, place, x, z, dx, dz, state, True)
        _pass_spheres(jump, spheres, approaches, body, (x, z), (x + dx, z + dz))
        if best.wanted:
            jump.progress, jump.straying, jump.facing = _against(route, vx, vz, yaw)
            reached = (x + dx - body.x) * math.sin(route) + (z + dz - body.z) * math.cos(route)
            jump.overshoot = squashed(max(reached - best.straight * LATER, 0) * min(2 * best.bend, 1), 2)
        jump.search_progress, jump.search_straying, jump.search_facing = _against(search, vx, vz, yaw)
