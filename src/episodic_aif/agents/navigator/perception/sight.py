"""What perception tells the mind, for N frames of H x W pixels. This needs no torch."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from episodic_aif.arena.embedded import SURFACES, EmbeddedArenas, Truth

RESOLUTION = 84
FARTHEST = 100.0  # the depth given to the sky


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


def focal_length(field_of_view: float | np.ndarray) -> np.ndarray:
    """In pixels, from degrees."""
    return RESOLUTION / 2 / np.tan(np.radians(field_of_view / 2))


def _table(by_part_of_name: dict[str, int], otherwise: int) -> np.ndarray:
    """uint8, for each of the arena's SURFACES: the first entry that its name holds."""
    found = ([label for part, label in by_part_of_name.items() if part in name] for name in SURFACES)
    return np.array([labels[0] if labels else otherwise for labels in found], np.uint8)


SURFACE_OF = _table(
    {
        "Fence": Surface.FENCE,
        "Floor": Surface.FLOOR,
        "Transparent": Surface.GLASS,
        "Wall": Surface.TOP,
        "Ramp": Surface.SLOPE,
        "Tunnel": Surface.FACE,
        "Spawner": Surface.FACE,
        "SignBoard": Surface.FACE,
        "Block": Surface.PUSHABLE,
        "HollowBox": Surface.PUSHABLE,
        "DeathZone": Surface.DEATH,
        "HotZone": Surface.HEAT,
        "Goal": Surface.SPHERE,
    },
    Surface.SKY,
)
_FACING_UP = np.isin(SURFACE_OF, (Surface.TOP, Surface.SLOPE))
UPRIGHT_SURFACE_OF = np.where(_FACING_UP, np.uint8(Surface.FACE), SURFACE_OF)
FOOD_OF = _table(
    {
        "Bad": Food.RED,
        "Decoy": Food.NONE,
        "GoodGoalMulti": Food.YELLOW,
        "GoodGoal": Food.GREEN,
        "EpEnding": Food.GREEN,
        "Goal": Food.YELLOW,
    },
    Food.NONE,
)


def true_sight(arenas: EmbeddedArenas) -> Sight:
    """What perception learns from: the simulator's own answers, with no spread."""
    return as_sight(arenas.truth(), arenas.look().position)


def as_sight(truth: Truth, position: np.ndarray) -> Sight:
    solid, clear = truth
    in_front = (clear.depth < solid.depth) & SURFACE_OF.take(clear.kind).astype(bool)
    surface = np.where(solid.up > 0.01, SURFACE_OF.take(solid.kind), UPRIGHT_SURFACE_OF.take(solid.kind))
    behind = np.minimum(solid.depth, FARTHEST)
    height = position[:, 1] + np.float32(0.01)  # the floor is at -0.01
    exact, sure = (np.broadcast_to(np.float32(value), surface.shape) for value in (0, 1))
    return Sight(
        np.where(in_front, SURFACE_OF.take(clear.kind), surface),
        sure,
        np.where(in_front, clear.depth, behind),
        exact,
        FOOD_OF.take(solid.kind),
        behind,
        exact,
        height,
        np.zeros_like(height),
    )
