"""Eq. N8: carrying a jump out. Each action is tried in imagination, and a habit of pursuit follows it."""

import math

import numpy as np

from episodic_aif.agents.navigator.body import STEP, TURN, Glide, Motion, between, glide, kernel
from episodic_aif.agents.navigator.evidence import SLOPE, SURFACE, cell_of
from episodic_aif.agents.navigator.terrain import CLIMB, LOSS, WALL, Terrain, climb, cross
from episodic_aif.arena.engine.vectors import compiled

HORIZON, HOLDS = 12, (1, 4)  # steps
EFFORT = 0.6  # steps that an action must save to overrule the habit
ARRIVED = 1.0
FORWARD, BACKWARD, RIGHT, LEFT = 3, 6, 1, 2
BRAKING = 0.1  # units a step, lost in a step, that it plans on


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
    """The habit's action, the distance still to go, and the turn still to make. `legs` [W - 1, 2] are the
    length of each, and the speed at which it may end."""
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
        limit = min(limit, 2.0 if abs(error) < 0.25 else distance * 0.1 / abs(error) * (abs(error) < 0.8))
    move = (
        BACKWARD if forward > limit + 0.12 else FORWARD if forward < limit - 0.02 - 0.1 * (limit == 0) else 0
    )
    return move + (RIGHT if error > TURN / 2 else LEFT if error < -TURN / 2 else 0), left, error


@kernel
def steer(
    start: Glide,
    motion: Motion,
    ground: float,
    path: np.ndarray,
    first_leg: int,
    gaze: float,
    terrain: Terrain,
    costs: tuple[float, float],
    legs: np.ndarray,
    totals: np.ndarray,
) -> None:
    """The steps that the jump would take after each of the nine actions, with risk counted as steps, [9]."""
    (time_cost, steps_a_unit), (corner, cells, near) = costs, terrain
    for k in range(len(legs)):
        dx, dz = path[k + 1, 0] - path[k, 0], path[k + 1, 1] - path[k, 1]
        onward = (
            math.atan2(path[k + 2, 0] - path[k + 1, 0], path[k + 2, 1] - path[k + 1, 1])
            if k + 1 < len(legs)
            else 0.0
        )
        legs[k, 0] = math.hypot(dx, dz)
        legs[k, 1] = (
            0.3 / (abs(between(math.atan2(dx, dz), onward)) + 0.1)
            if k + 1 < len(legs)
            else 0.6
            if math.isnan(gaze)
            else 0.25
        )
    habit = _pursue(start, path, legs, first_leg, locate(path, first_leg, start[0], start[1])[1], gaze)[0]
    # At a crawl the habit is safe, and anything else would only be a way of standing still.
    for turn in range(9 if start[2] ** 2 + start[3] ** 2 > 2.5**2 else 1):
        first = (habit + turn) % 9
        for hold in HOLDS:
            if first == habit and hold > 1:
                continue
            state, leg, level, total, on_ramp = start, first_leg, ground, EFFORT * (first != habit), True
            for step in range(HORIZON):
                leg, along, aside = locate(path, leg, state[0], state[1])
                action, left, error = _pursue(state, path, legs, leg, along, gaze)
                if step and math.isnan(gaze) and left + aside < 0.7:
                    break
                # Summed over the steps, so that putting off a hard corner gains nothing.
                total += ((left + 1.5 * aside) * steps_a_unit + 0.4 * abs(error) / TURN) / HORIZON
                if total > totals[habit] + 3:
                    break
                before, state = state, glide(state, first if step < hold else action, motion)
                for share in (0.5, 1.0):
                    i = min(
                        max(cell_of(before[0] + share * (state[0] - before[0])) - corner[0], 0),
                        len(cells) - 1,
                    )
                    j = min(
                        max(cell_of(before[1] + share * (state[1] - before[1])) - corner[1], 0),
                        cells.shape[1] - 1,
                    )
                    height, doubt = cross(cells[i, j], level, on_ramp)
                    # The route's own risks are accepted already.
                    total += min(2 * aside, 1) * (
                        near[i, j, LOSS] / time_cost / 2 + 0.3 * (near[i, j, WALL] > height + 0.6)
                    )
                    if doubt > 0.3 and aside > 0.3:
                        state, total = (before[0], before[1], 0.0, 0.0, state[4]), total + 3
                        break
                    planned = min(
                        path[leg, 2], path[min(leg + (2 if legs[leg, 0] - along < 1 else 1), len(legs)), 2]
                    )
                    total += 40 * (
                        level - height > climb(level, on_ramp, cells[i, j, SURFACE] == SLOPE)
                        and (height < planned - CLIMB or aside > 1)
                    )
                    level, on_ramp = height, cells[i, j, SURFACE] == SLOPE
            totals[first] = min(totals[first], total)
