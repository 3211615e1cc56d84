"""Eq. N1: where the agent is, from its own velocity and actions.

The axes are those of the episode's start: z ahead, x to the right, and yaw clockwise from z, in radians.
Heights are above the floor.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, cast

import numba
import numpy as np

from episodic_aif.agents.navigator.perception.sight import Sight, Surface
from episodic_aif.arena.engine.compiling import cached
from episodic_aif.arena.engine.vectors import OPTIONS
from episodic_aif.arena.rule_sets import Rules

RADIUS = 0.5
TICK, TICKS = 0.02, 3  # seconds, and ticks in a step
STEP = TICK * TICKS
TURN = math.radians(6)  # in a step
GRAVITY, FRICTION = 9.81, 0.6
FARTHEST = 56.0  # from the start: more than the arena allows, and no velocity may lead off the map
JOLT = 1.2  # units a second: a velocity this far from the predicted one means that it hit something

kernel = cached(watching=Path(__file__).parent, **OPTIONS)  # it allocates nothing: its caller gives it room
# Numba would compile a function once more for each constant that it is called with, unless that is cast.
whole, flag = cast(Callable[[Any], int], np.int64), cast(Callable[[bool], bool], np.bool_)

Motion = tuple[float, float, float]  # thrust, drag and brake, for each tick
Glide = tuple[float, float, float, float, float]  # x, z, their speeds, and yaw


class Eye(NamedTuple):
    x: float
    y: float
    z: float
    yaw: float
    focal: float  # pixels


@numba.extending.register_jitable
def between(a: Any, b: Any) -> Any:
    """The turn from yaw a to yaw b, the shorter way. Either may be an array."""
    return b - a - 2 * np.pi * np.floor((b - a) / (2 * np.pi) + 0.5)


@kernel
def glide(state: Glide, action: int, motion: Motion) -> Glide:
    """One step on open, level ground."""
    (x, z, vx, vz, yaw), (thrust, drag, brake) = state, motion
    push, turn = (0.0, thrust, -thrust)[action // 3], (0.0, TURN, -TURN)[action % 3] / TICKS
    push_x, push_z = push * math.sin(yaw + turn), push * math.cos(yaw + turn)
    kept = drag if push else drag * brake
    for _ in range(TICKS):
        vx, vz = (vx + push_x) * kept, (vz + push_z) * kept
        sliding = max(0.0, 1 - FRICTION * GRAVITY * TICK * drag / (math.sqrt(vx * vx + vz * vz) + 1e-9))
        vx, vz = vx * sliding, vz * sliding
        x, z = x + vx * TICK, z + vz * TICK
    return x, z, vx, vz, yaw + turn * TICKS


class Body:
    def __init__(self, rules: Rules, resolution: int) -> None:
        self.motion: Motion = (float(rules.thrust), float(rules.drag), float(rules.brake))
        self.focal = resolution / 2 / math.tan(math.radians(rules.field_of_view / 2))
        self.state: Glide = (0.0, 0.0, 0.0, 0.0, 0.0)
        self.height, self.rise, self._height_variance = RADIUS, 0.0, math.inf
        self.free = False  # an arena may hold the agent at first, and then its turns would not count
        self.struck: tuple[float, float] | None = None  # where the latest step ran into something
        self._held_for = 0

    @property
    def stuck(self) -> bool:
        """It has pushed forward for some steps, and gone nowhere."""
        return self._held_for > 5

    @property
    def eye(self) -> Eye:
        return Eye(self.state[0], self.height, self.state[1], self.state[4], self.focal)

    def feel(self, action: int, velocity: np.ndarray) -> None:
        """`velocity` [3] is right, up and forward, at the end of the step that `action` made."""
        x, z, old_x, old_z, _ = self.state
        _, _, expected_x, expected_z, yaw = glide(self.state, action, self.motion)
        right, rise, forward = velocity.tolist()
        sine, cosine = math.sin(yaw), math.cos(yaw)
        vx, vz = forward * sine + right * cosine, forward * cosine - right * sine
        # The speed is taken to change evenly over the three ticks.
        x, z = x + TICK * (old_x + 2 * vx), z + TICK * (old_z + 2 * vz)
        x, z = (min(max(each, -FARTHEST), FARTHEST) for each in (x, z))
        climb = TICK * (self.rise + 2 * rise)
        self.height = max(self.height + climb, RADIUS)
        self._height_variance += (0.2 * climb) ** 2

        jolt_x, jolt_z, self.struck = expected_x - vx, expected_z - vz, None
        jolt = math.hypot(jolt_x, jolt_z)
        level = max(abs(rise), abs(self.rise)) < 0.15  # on a ramp or in the air, thrust works otherwise
        if self.free and level and jolt > JOLT and (vx * jolt_x + vz * jolt_z) / jolt < 0.3:
            self.struck = x + 1.5 * RADIUS * jolt_x / jolt, z + 1.5 * RADIUS * jolt_z / jolt
        held = self.free and action // 3 == 1 and math.hypot(vx, vz) < 0.3
        self._held_for = (self._held_for + 1) * held
        self.free |= action // 3 > 0 and math.hypot(vx - old_x, vz - old_z) > 0.4
        self.state, self.rise = (x, z, vx, vz, yaw), rise

    def judge_height(self, sight: Sight) -> None:
        """A Kalman filter, since no sense says how high it began."""
        seen = float(sight.height)
        if seen < 1.3 * RADIUS and (sight.surface[-1] == Surface.FLOOR).mean() > 0.9 and abs(self.rise) < 0.1:
            self.height, self._height_variance = RADIUS, 0.0
            return
        noise = (3 * seen * float(sight.height_spread)) ** 2 + 1e-4  # widened: neighbouring frames err alike
        self._height_variance = 1 / (1 / (self._height_variance + 1e-9) + 1 / noise)
        self.height = max(self.height + self._height_variance / noise * (seen - self.height), RADIUS)
