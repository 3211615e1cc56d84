"""Eq. N4: where the arena's square lies, which bounds the unseen. The posterior is kept on a grid.

A hypothesis is one of A angles, and one of C offsets of the centre along each of the two axes.
"""

import math

import numba
import numpy as np

from episodic_aif.agents.navigator.belief.grid import cell_of
from episodic_aif.agents.navigator.belief.kernels import Record, compiled, inlined, real, record
from episodic_aif.agents.navigator.belief.place import OVERLOOKED
from episodic_aif.arena.engine.records import ARENA_SIZE
from episodic_aif.arena.engine.vectors import OPTIONS

HALF = ARENA_SIZE / 2
ANGLES, OFFSETS = 30, 32
YAWS = np.arange(ANGLES) * math.pi / 2 / ANGLES
NORMALS = np.array([[(math.sin(yaw), math.cos(yaw)), (math.cos(yaw), -math.sin(yaw))] for yaw in YAWS])
CENTRES = np.linspace(-HALF, HALF, OFFSETS)
GRID_ERROR = 0.8  # units, from the grid's coarseness
GRAZING = 0.02  # the least cosine at which a ray is taken to meet a side
OUTLIER = np.float32(6)  # the most that a squared misfit counts
TEMPER = np.float32(0.15)  # nats for each squared misfit: far below a half, since rays err alike
PLAUSIBLE = 2.5  # nats below the best hypothesis
NEVER = np.float32(1e30)
RAYS = 5  # of a frame, that place the square
RULED_OUT = 25.0  # an angle that is this far below is weighed no further
_SPREAD_OVER = np.arange(1 / 2 - HALF, HALF)  # where the entropy is sampled, along each axis
_OVERLOOKED_LN = OVERLOOKED * np.log(OVERLOOKED)

SQUARE = record(
    surprise=(np.float32, (ANGLES, OFFSETS, OFFSETS)),  # -ln likelihood of each hypothesis
    least=(np.float32, ANGLES),  # at each angle, above the least of all
    sine=float,  # of the likeliest angle. The axes are (sine, cosine) and (cosine, -sine)
    cosine=float,
    centre=(float, 2),  # along each axis
    slack=(float, 2),  # how far from that it may be
    misfit=(np.float32, (2, OFFSETS)),  # room to work in
)
# A ray in that direction ran `reach`, give or take `error`. With no reach, it met nothing.
SIGHTLINE = record(sine=float, cosine=float, reach=float, error=float, at_fence=bool)
_vectorised = numba.njit(fastmath=True, **OPTIONS)


def unplaced_square() -> np.ndarray:
    """SQUARE [1]."""
    square = np.zeros(1, SQUARE)
    square["cosine"] = 1
    square["slack"] = HALF
    return square


@inlined
def along(square: Record, x: float, z: float) -> tuple[float, float]:
    """A point's or a direction's coordinates on the square's axes."""
    return x * square.sine + z * square.cosine, x * square.cosine - z * square.sine


@inlined
def outside(square: Record, x: float, z: float) -> float:
    """How far a point lies beyond every plausible square. It is negative within."""
    first, second = along(square, x, z)
    beyond_first = abs(first - square.centre[0]) - square.slack[0]
    beyond_second = abs(second - square.centre[1]) - square.slack[1]
    return max(beyond_first, beyond_second) - HALF


@inlined
def outside_likeliest(square: Record, x: float, z: float) -> float:
    first, second = along(square, x, z)
    return max(abs(first - square.centre[0]), abs(second - square.centre[1])) - HALF


@inlined
def range_within(square: Record, x: float, z: float, yaw: float) -> float:
    """From a point to the likeliest fence."""
    origin, direction = along(square, x, z), along(square, math.sin(yaw), math.cos(yaw))
    nearest = 2 * ARENA_SIZE
    for axis in range(2):
        gap = HALF + math.copysign(1, direction[axis]) * (square.centre[axis] - origin[axis])
        nearest = min(nearest, gap / max(abs(direction[axis]), GRAZING))
    return max(nearest, 0)


@_vectorised
def _weigh(square: Record, angle: int, body: Record, lines: np.ndarray) -> None:
    """Each ray ended at the fence, or short of it."""
    for line in lines:
        sine, cosine, reach, error = line.sine, line.cosine, line.reach, line.error
        least = -OUTLIER if line.at_fence else np.float32(0)
        if reach <= 0:
            continue
        for axis in range(2):
            by_x, by_z = NORMALS[angle, axis, 0], NORMALS[angle, axis, 1]
            origin = body.x * by_x + body.z * by_z
            incidence = sine * by_x + cosine * by_z
            steepness = max(abs(incidence), GRAZING)
            precision = 1 / (error * steepness + GRID_ERROR)
            for k in range(OFFSETS):
                gap = HALF + math.copysign(1, incidence) * (CENTRES[k] - origin)
                square.misfit[axis, k] = (reach * steepness - gap) * precision
        for first in range(OFFSETS):
            beyond_first = max(square.misfit[0, first], least)
            for second in range(OFFSETS):
                beyond = max(beyond_first, square.misfit[1, second])
                square.surprise[angle, first, second] += TEMPER * min(beyond * beyond, OUTLIER)


@_vectorised
def update(square: Record, body: Record, lines: np.ndarray) -> None:
    """Take in SIGHTLINE [RAYS]. Then find the likeliest angle, and the span of its plausible centres."""
    best, least = 0, NEVER
    for angle in range(ANGLES):
        if square.least[angle] > RULED_OUT:
            square.least[angle] = NEVER
            continue
        _weigh(square, angle, body, lines)
        square.misfit[0, :] = NEVER
        for first in range(OFFSETS):
            for second in range(OFFSETS):
                surprise = square.surprise[angle, first, second]
                square.misfit[0, second] = min(square.misfit[0, second], surprise)
        square.least[angle] = NEVER
        for second in range(OFFSETS):
            square.least[angle] = min(square.least[angle], square.misfit[0, second])
        if square.least[angle] < least:
            best, least = angle, square.least[angle]
    for angle in range(ANGLES):
        square.least[angle] -= least
    square.sine, square.cosine = math.sin(YAWS[best]), math.cos(YAWS[best])

    low_first = low_second = HALF
    high_first = high_second = -HALF
    for first in range(OFFSETS):
        for second in range(OFFSETS):
            if square.surprise[best, first, second] < least + PLAUSIBLE:
                low_first, high_first = min(low_first, CENTRES[first]), max(high_first, CENTRES[first])
                low_second, high_second = min(low_second, CENTRES[second]), max(high_second, CENTRES[second])
    square.centre[0], square.slack[0] = (high_first + low_first) / 2, (high_first - low_first) / 2
    square.centre[1], square.slack[1] = (high_second + low_second) / 2, (high_second - low_second) / 2


@compiled
def entropy(square: Record, place: Record) -> float:
    """Eq. N7: the entropy, in nats, of which square unit holds a sphere that has not been seen."""
    total = weighted = np.float32(0)
    for first in _SPREAD_OVER:
        for second in _SPREAD_OVER:
            x, z = along(square, square.centre[0] + first, square.centre[1] + second)  # it is its own inverse
            looked = place.looked[cell_of(x, z)]
            total += OVERLOOKED[looked]
            weighted += _OVERLOOKED_LN[looked]
    return math.log(total) - real(weighted / total)
