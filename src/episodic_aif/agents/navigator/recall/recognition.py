"""Eq. R2: the posterior over which room this is and how it lies, against the chance that the place is new.

A hypothesis predicts where each ray of the present visit ends, and its hue. It is scored by the ratio of
that likelihood to the ray's likelihood in a new room.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from episodic_aif.agents.navigator.belief.grid import cell_of
from episodic_aif.agents.navigator.belief.kernels import Record, compiled, inlined, real
from episodic_aif.agents.navigator.recall.geometry import Bounds, Placing, kernel
from episodic_aif.agents.navigator.recall.rooms import Room, Sketch

NEW_ROOM = 0.5  # its prior
TEMPER = 0.4  # rays err alike, so each counts for this much
SPACING = 2.5  # units between the shifts that are tried, where a square is not yet placed
MOST_SHIFTS = 24
REFINED = 3  # hypotheses that are then moved to fit better
NUDGES = np.vstack([np.eye(3), -np.eye(3)]) * (0.8, 0.8, 0.035)  # units and radians
NUDGE_COST = 0.4  # nats

HIT, SHORTEST_STRIDE, FARTHEST = 0.3, 0.35, 45.0  # units
PLACING_VARIANCE, WALL_VARIANCE = 0.5, 3.0  # square units; the second is divided by the wall's weight
WALL_DENSITY = 0.17  # in a new room: of a ray's ending at a wall, for each unit of ln reach
STRAY = 0.2  # the share of rays that are as in a new room, by mistakes of perception or of the sketch
OPEN_FLOOR = 0.7  # how much likelier a ray is to reach the fence, over floor that is known to be open
LANDMARK_WIDTH = 2.0  # units
LANDMARK_GAIN, LANDMARK_RAYS = 2.5, 3  # the ratio for one that fits; the rays that it counts as, being narrow
HUE_SPREAD, WRONG_HUE, RAREST_HUE = 0.03, 0.03, 0.08
UNLIKE = 5  # spreads between two hues, beyond which they have no likeness worth working out


class Hypothesis(NamedTuple):
    room: Room
    placing: Placing  # from the present episode's axes to the room's
    fit: float  # ln likelihood ratio, and ln prior


@kernel
def rate_hues(rays: np.ndarray, known: np.ndarray) -> None:
    """Give each ray the chance that a wall of a new room would match its hue, from `known` hues [K, 3]."""
    for ray in rays:
        alike = real(0)
        for k in range(len(known)):
            alike += _likeness(known[k], ray.hue)
        ray.rarity = max(alike / max(len(known), 1), RAREST_HUE)


def hypotheses(rooms: list[Room], bounds: Bounds, rays: np.ndarray, count: int) -> list[Hypothesis]:
    """One for each room and quarter turn, the best first. `count` rooms are stored, these among them."""
    found = []
    for room, quarter in itertools.product(rooms, range(4)):
        x, z, turn, fit, shifts = _best_shift(room.sketch, room.bounds, bounds, quarter, rays)
        if shifts:
            prior = math.log((1 - NEW_ROOM) / (4 * count * shifts))
            found.append(Hypothesis(room, Placing(x, z, turn), fit + prior))
    found.sort(key=lambda each: -each.fit)
    for k, (room, placing, fit) in enumerate(found[:REFINED]):
        x, z, turn, gain = _refined(room.sketch, placing, bounds.centre, rays)
        found[k] = Hypothesis(room, Placing(x, z, turn), fit + gain)
    return sorted(found, key=lambda each: -each.fit)


def posterior(found: list[Hypothesis]) -> np.ndarray:
    """The chance of each. What is left is that of a new room."""
    return softmax([*(each.fit for each in found), math.log(NEW_ROOM)])[:-1]


@inlined
def _turned(x: float, z: float, turn: float) -> tuple[float, float]:
    return x * math.cos(turn) + z * math.sin(turn), z * math.cos(turn) - x * math.sin(turn)


@kernel
def _best_shift(sketch: Sketch, room: Bounds, present: Bounds, quarter: int, rays: np.ndarray) -> tuple:
    """Lay one square on the other: x, z, the turn, its fit, and the number of shifts tried (0 if vague)."""
    turn = room.yaw - present.yaw + quarter * math.pi / 2
    first = int((room.slack[0] + present.slack[quarter % 2]) / SPACING - 1 / 4)
    second = int((room.slack[1] + present.slack[1 - quarter % 2]) / SPACING - 1 / 4)
    shifts = (2 * first + 1) * (2 * second + 1)
    centre_x, centre_z = _turned(present.centre[0], present.centre[1], turn)
    best_x, best_z, best = real(0), real(0), -np.inf
    if shifts > MOST_SHIFTS:
        return best_x, best_z, turn, best, 0
    for a in range(-first, first + 1):
        for b in range(-second, second + 1):
            by_x, by_z = _turned(b * SPACING, a * SPACING, room.yaw)
            x, z = room.centre[0] + by_x - centre_x, room.centre[1] + by_z - centre_z
            fit = _fit(sketch, x, z, turn, rays)
            if fit > best:
                best_x, best_z, best = x, z, fit
    return best_x, best_z, turn, best, shifts


@kernel
def _refined(sketch: Sketch, placing: Placing, centre: np.ndarray, rays: np.ndarray) -> tuple:
    """The placing's x, z and turn after a few nudges, and the fit that they gained."""
    best = placing.x, placing.z, placing.turn
    fit, gain = _fit(sketch, placing.x, placing.z, placing.turn, rays), real(0)
    for _ in range(REFINED):
        (x, z, turn), most = best, real(0)
        for k in range(len(NUDGES)):
            turned = turn + NUDGES[k, 2]  # about the middle of the room
            before, after = _turned(centre[0], centre[1], turn), _turned(centre[0], centre[1], turned)
            tried = x + NUDGES[k, 0] + before[0] - after[0], z + NUDGES[k, 1] + before[1] - after[1], turned
            gained = _fit(sketch, tried[0], tried[1], turned, rays) - fit - NUDGE_COST
            if gained > most:
                best, most = tried, gained
        if most == 0:
            break
        fit, gain = fit + most + NUDGE_COST, gain + most
    return best[0], best[1], best[2], gain


@inlined
def _likeness(hue: np.ndarray, other: np.ndarray) -> float:
    gap = (hue[0] - other[0]) ** 2 + (hue[1] - other[1]) ** 2 + (hue[2] - other[2]) ** 2
    return math.exp(-gap / HUE_SPREAD**2 / 2) if gap < (UNLIKE * HUE_SPREAD) ** 2 else 0


@inlined
def _meeting(ray: Record, x: float, z: float, yaw: float, other: Record) -> float:
    """From 0 to 1: how well two rays could have ended at one thing. Each is unsure along its length."""
    by_x = by_z = real(LANDMARK_WIDTH**2)
    shear = real(0)
    x, z = x - other.x, z - other.z
    for reach, error, heading in (
        (real(ray.reach), ray.error, yaw),
        (-real(other.reach), other.error, real(other.yaw)),
    ):
        ahead_x, ahead_z = reach * math.sin(heading), reach * math.cos(heading)
        x, z = x + ahead_x, z + ahead_z
        by_x += (error * ahead_x) ** 2
        by_z += (error * ahead_z) ** 2
        shear += error**2 * ahead_x * ahead_z
    return math.exp(-(by_z * x * x - 2 * shear * x * z + by_x * z * z) / (by_x * by_z - shear * shear) / 2)


@inlined
def _landmark_ratio(sketch: Sketch, ray: Record, x: float, z: float, yaw: float) -> float:
    """A landmark's foot is hidden, so the map places it badly. It is matched to stored rays, by its hue."""
    known = alike = any_hue = real(0)
    for other in sketch.landmarks:
        likeness, meeting = _likeness(other.hue, ray.hue), _meeting(ray, x, z, yaw, other)
        known, alike, any_hue = max(known, likeness), max(alike, likeness * meeting), max(any_hue, meeting)
    ratio = 1 - (1 - STRAY) * max(known, any_hue / 2) + LANDMARK_GAIN * alike
    return 1 + (1 - ray.rarity) * (ratio - 1)


@inlined
def _ratio(sketch: Sketch, ray: Record, x: float, z: float, yaw: float) -> float:
    sine, cosine = math.sin(yaw), math.cos(yaw)
    farthest = ray.reach * (1 - 2 * ray.error) - 2 if ray.at_fence else ray.reach * (1 + 3 * ray.error) + 3
    expected, known, strides = real(1), 0, 1
    cell = cell_of(x + sine, z + cosine)
    while expected < min(farthest, FARTHEST) and sketch.clearance[cell] > HIT:
        expected += max(min(sketch.clearance[cell] - HIT, 3), SHORTEST_STRIDE)
        cell = cell_of(x + expected * sine, z + expected * cosine)
        known += sketch.known[cell]
        strides += 1
    if sketch.clearance[cell] > HIT or expected > farthest:  # it expects no wall
        if ray.at_fence:
            return 1 + OPEN_FLOOR * (known / strides) ** 2
        end = cell_of(x + ray.reach * sine, z + ray.reach * cosine)
        near_a_wall = sketch.clearance[end] < 1 + ray.reach * ray.error
        return 1 if not sketch.known[end] else (1 + STRAY) / 2 if near_a_wall else STRAY

    sure = sketch.weight[cell] / (sketch.weight[cell] + 1 / 2)
    fit = real(0)
    if not ray.at_fence:
        variance = ray.error**2 + (PLACING_VARIANCE + WALL_VARIANCE / sketch.weight[cell]) / ray.reach**2
        misfit = math.log(ray.reach / expected) ** 2 / variance
        fit = math.exp(-misfit / 2) / math.sqrt(math.tau * variance) / WALL_DENSITY
        if sketch.hue[cell, 0] > 0:
            fit *= WRONG_HUE + _likeness(sketch.hue[cell], ray.hue) / ray.rarity
    return 1 - sure + sure * (STRAY + (1 - STRAY) * fit)


@compiled
def _fit(sketch: Sketch, shift_x: float, shift_z: float, turn: float, rays: np.ndarray) -> float:
    sine, cosine, fit = math.sin(turn), math.cos(turn), real(0)
    for ray in rays:
        x, z = shift_x + ray.x * cosine + ray.z * sine, shift_z - ray.x * sine + ray.z * cosine
        if ray.landmark:
            fit += LANDMARK_RAYS * math.log(_landmark_ratio(sketch, ray, x, z, ray.yaw + turn))
        else:
            fit += math.log(_ratio(sketch, ray, x, z, ray.yaw + turn))
    return TEMPER * fit
