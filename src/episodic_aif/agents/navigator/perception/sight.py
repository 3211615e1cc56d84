"""What perception tells the mind, for N frames of H x W pixels. This needs no torch."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

RESOLUTION = 84


class Surface(IntEnum):
    """The first thing along a pixel's ray, glass and zones included."""

    SKY = 0
    FENCE = 1
    FLOOR = 2
    TOP = 3  # the level top of a wall or platform
    FACE = 4  # any other fixed solid surface: a wall, a tunnel, a ramp's side or back
    SLOPE = 5  # a ramp's incline
    GLASS = 6
    PUSHABLE = 7  # blocks and sticks
    DEATH = 8
    HEAT = 9
    SPHERE = 10


class Food(IntEnum):
    """The sphere that a pixel shows, even through glass or a translucent zone."""

    NONE = 0
    GREEN = 1
    YELLOW = 2
    RED = 3


class Sight(NamedTuple):
    """Depths are along the optical axis. A spread is the standard deviation of a natural logarithm."""

    surface: np.ndarray  # uint8 [N, H, W]: a Surface
    confidence: np.ndarray  # float32 [N, H, W]: the probability of that surface
    depth: np.ndarray  # float32 [N, H, W]; it means nothing in the sky
    spread: np.ndarray  # float32 [N, H, W]
    food: np.ndarray  # uint8 [N, H, W]: a Food
    food_depth: np.ndarray  # float32 [N, H, W]: of the sphere's surface; it means nothing without food
    food_spread: np.ndarray  # float32 [N, H, W]
    height: np.ndarray  # float32 [N]: of the eye above the floor, so 0.5 when standing on it
    height_spread: np.ndarray  # float32 [N]
