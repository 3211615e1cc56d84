"""Eq. N8: carrying a jump out. Each action is tried in imagination, and a habit of pursuit follows it."""

import math
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.body import STEP, TURN, Glide, Motion, between, glide, kernel
from episodic_aif.agents.navigator.evidence import cell_of
from episodic_aif.agents.navigator.terrain import CLIMB, LOSS, WALL, Terrain, climb, cross, is_ramp
from episodic_aif.arena.engine.vectors import compiled, inlined

HORIZON, HOLDS = 12, (1, 4)  # steps
EFFORT = 0.6  # steps that an action must save to overrule the habit
CRASH, FALL = 3.0, 40.0  # what each counts for, in steps
CRAWL = 2.5  # units a second
ARRIVED = 1.0
FORWARD, BACKWARD, RIGHT, LEFT = 3, 6, 1, 2
BRAKING = 0.1  # units a step, lost in a step, that it plans on


class Course(NamedTuple):
    path: np.ndarray  # x, z and level, [W, 3]
    legs: np.ndarray  # [W - 1, 2]
    leg: int  # that it is on
    on_ramp: bool  # at the start of the jump
    gaze: float
    motion: Motion
    time_cost: float
    steps_a_unit: float


@kernel
def locate(path: np.ndarray, leg: int, x: float, z: float) -> tuple[int, float, float]:
    """The leg that it is on, which is this one or the next; how far along that; and how far to its side."""
    best, along, aside = leg, 0.0, np.inf
    for k in range(leg, min(leg + 2, len(path) - 1)):
        dx, dz = path[k + 1, 0] - path[k, 0], path[k + 1, 1] - path[k, 1]
        length = math.sqrt(dx * dx + dz * dz) + 1e-9
        run = min(max(((x - path[k, 0]) * dx + (z - path[k, 1]) * dz) / length, 0.0), length)
        gap = math.sqrt((x - path[k, 0] - run * dx / length) ** 2 + (z - path[k, 1] - run * dz / length) ** 2)
        if gap < aside + 0.2 * (gap < 1):
            best, along, aside = k, run, gap
    return best, along, aside


@compiled
def _pursue(
    state: Glide, path: np.ndarray, legs: np.ndarray, leg: int, along: float, gaze: float
) -> tuple[int, float, float]:
    """The habit's action, the distance still to go, and the turn still to make."""
    x, z, vx, vz, yaw = state
    sine, cosine = math.sin(yaw), math.cos(yaw)
    forward, reach = (vx * sine + vz * cosine) * STEP, along + 1.2 + 2.5 * math.sqrt(vx * vx + vz * vz) * STEP
    left, limit, carrot = -along, np.inf, leg
    for k in range(leg, len(legs)):
        left += legs[k, 0]
        limit = min(limit, math.sqrt(legs[k, 1] ** 2 + 2 * BRAKING * max(left - 0.5, 0)))
    while carrot < len(legs) - 1 and reach > legs[carrot, 0]:
        reach, carrot = min(reach - legs[carrot, 0], 1.0 + 2 * legs[carrot, 1]), carrot + 1
    share = min(reach / (legs[carrot, 0] + 1e-9), 1.0)
    dx = path[carrot, 0] + share * (path[carrot + 1, 0] - path[carrot, 0]) - x
    dz = path[carrot, 1] + share * (path[carrot + 1, 1] - path[carrot, 1]) - z
    distance = math.sqrt(dx * dx + dz * dz) + 1e-9
    if not math.isnan(gaze) and left < ARRIVED and distance < 2 * ARRIVED:
        error, left, limit = between(yaw, gaze), 0.0, 0.0
    else:
        drift = (vx * dz - vz * dx) / distance * STEP  # to the right of the way
        error = between(yaw, math.atan2(dx, dz) - math.atan(0.7 * drift))
        limit = min(limit, 0.7) if path[leg, 2] > CLIMB and path[leg + 1, 2] > CLIMB else limit  # up high
        limit = min(limit, 2.0 if abs(error) < 0.25 else distance * 0.1 / abs(error) * (abs(error) < 0.8))
    too_slow = forward < limit - (0.02 if limit else 0.12)
    move = BACKWARD if forward > limit + 0.12 else FORWARD if too_slow else 0
    return move + (RIGHT if error > TURN / 2 else LEFT if error < -TURN / 2 else 0), left, error


@inlined
def _cell_at(terrain: Terrain, x: float, z: float) -> tuple[int, int]:
    (rows, columns, _), (i, j) = terrain.cells.shape, terrain.corner
    return min(max(cell_of(x) - i, 0), rows - 1), min(max(cell_of(z) - j, 0), columns - 1)


@compiled
def _imagine(state: Glide, level: float, first: int, hold: int, course: Course, terrain: Terrain) -> float:
    """What it costs, in steps, to hold the `first` action and then follow the habit."""
    path, legs, leg, total, on_ramp = course.path, course.legs, course.leg, 0.0, course.on_ramp
    for step in range(HORIZON):
        leg, along, aside = locate(path, leg, state[0], state[1])
        action, left, error = _pursue(state, path, legs, leg, along, course.gaze)
        if step and math.isnan(course.gaze) and left + aside < 0.7:
            break
        # Summed over the steps, so that putting off a hard corner gains nothing.
        total += ((left + 1.5 * aside) * course.steps_a_unit + 0.4 * abs(error) / TURN) / HORIZON
        planned = min(path[leg, 2], path[min(leg + 1 + (legs[leg, 0] - along < 1), len(legs)), 2])
        (x, z, _, _, _), state = state, glide(state, first if step < hold else action, course.motion)
        for share in (0.5, 1.0):
            i, j = _cell_at(terrain, x + share * (state[0] - x), z + share * (state[1] - z))
            cell, near = terrain.cells[i, j], terrain.near[i, j]
            height, doubt = cross(cell, level, on_ramp)
            risk = near[LOSS] / course.time_cost / 2 + 0.3 * (near[WALL] > height + 0.6)
            total += min(2 * aside, 1) * risk  # the route's own risks are accepted already
            if doubt > 0.3 and aside > 0.3:
                state, total = (x, z, 0.0, 0.0, state[4]), total + CRASH
                break
            to_ramp = is_ramp(cell, height, on_ramp)
            fell = level - height > climb(level, on_ramp, to_ramp) and not (on_ramp and to_ramp)
            total += FALL * (fell and (height < planned - CLIMB or aside > 1))
            level, on_ramp = height, to_ramp
    return total


@kernel
def steer(state: Glide, level: float, course: Course, terrain: Terrain) -> int:
    path, legs, leg = course.path, course.legs, course.leg
    habit = _pursue(state, path, legs, leg, locate(path, leg, state[0], state[1])[1], course.gaze)[0]
    if state[2] ** 2 + state[3] ** 2 < CRAWL**2:
        return habit  # which is safe, and anything else would only be a way of standing still
    best, least = habit, _imagine(state, level, habit, HOLDS[0], course, terrain) - EFFORT
    for action in range(9):
        for hold in HOLDS:
            total = _imagine(state, level, action, hold, course, terrain) if action != habit else np.inf
            if total < least:
                best, least = action, total
    return best


def legs_of(path: np.ndarray, stops: bool) -> np.ndarray:
    """The length of each leg of a path, and the speed at which it may end, [W - 1, 2]."""
    x, z = np.diff(path[:, :2], axis=0).T
    yaws = np.arctan2(x, z)
    corners = 0.3 / (np.abs(between(yaws[:-1], yaws[1:])) + 0.1)
    return np.column_stack([np.hypot(x, z), [*corners, 0.25 if stops else 0.6]])
