"""The recipes of one item's objects: its fields, with the player's defaults and limits."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from episodic_aif.arena.engine import pictures
from episodic_aif.arena.engine.catalogue import NAMES, RANDOM, WHITE, Kind, Piece
from episodic_aif.arena.engine.records import (
    ARENA_SIZE,
    RECIPE,
    STICKS,
    TICK,
    Change,
    Motion,
    Role,
    Shape,
    filled,
)
from episodic_aif.arena.interface import RAY_TAGS
from episodic_aif.arena.names import OBJECTS, nearest
from episodic_aif.arena.rule_sets import Rules
from episodic_aif.arena.spec import Item, Triple
from episodic_aif.errors import UserError

SIZE_FACTOR = 0.999  # the player shrinks everything a little, so that neighbours do not overlap
LONGEST = 2**40  # ticks or time units: longer than any run, and far from overflow
FIRST_BALL_TICK = 4  # the player's frame after one step shows none yet
SYMBOL_INK = (61, 0, 214)
RISING_INK, FALLING_INK = (70, 200, 90), (245, 122, 60)

_CHANGE_OPTIONS = ("initialValues", "finalValues", "changeRates", "delays")
_MODEL_OPTIONS = (
    *("symbolNames", "spawnCounts", "spawnColors", "timesBetweenSpawns", "ripenTimes", "doorDelays"),
    *("timesBetweenDoorOpens", "moveDurations", "resetDurations"),
)
_OPTIONS = (
    *(*_CHANGE_OPTIONS, *_MODEL_OPTIONS, "frozenAgentDelays", "skins"),
    *("zoneVisibility", "triggerZoneID", "operations", "spawnProbability", "rewardNames", "rewardWeights"),
    *("rewardSpawnPos", "maxRewardCounts", "spawnedRewardSize"),
)


class Gallery:
    """What recipes refer to by number: the cells of their pictures, and the labels of data zones."""

    def __init__(self) -> None:
        self.labels = [""]
        self._cells = bytearray()
        self._places: dict[bytes, int] = {}

    def cells(self) -> np.ndarray:
        return np.array(self._cells, np.uint8)

    def hang(self, recipe: np.ndarray, picture: np.ndarray, ink: Triple) -> None:
        if (cells := picture.tobytes()) not in self._places:
            self._places[cells] = len(self._cells)
            self._cells += cells
        recipe["first_cell"], recipe["ink"] = self._places[cells], np.minimum(ink, 255)
        recipe["picture_height"], recipe["picture_width"] = picture.shape


def entry(values: Sequence[Any], copy: int, default: Any) -> Any:
    return values[copy] if copy < len(values) else default


def check(item: Item) -> None:
    if item.name not in OBJECTS:
        raise UserError(f"unknown object {item.name}; the nearest is {nearest(item.name)}")
    if not all(map(math.isfinite, chain(item.rotations, *item.positions, *item.sizes, *item.colors))):
        raise UserError(f"{item.name} has a number that is not finite")
    for key in item.options:
        if key not in _OPTIONS:
            raise UserError(
                f"{item.name} has the unknown field {key}; the nearest is {nearest(key, _OPTIONS)}"
            )
    if item.options.get("operations") and item.name not in ("DataZone", "SpawnerButton"):
        raise UserError(f"{item.name} cannot have operations: only a DataZone or a SpawnerButton runs them")


def starts(item: Item, kind: Kind, rules: Rules) -> list[np.ndarray]:
    """One for each position at which the agent may start."""
    check(item)
    return [_recipe(item, kind, rules, copy) for copy in range(max(1, len(item.positions)))]


def count_copies(item: Item, kind: Kind) -> int:
    keys = _CHANGE_OPTIONS + _MODEL_OPTIONS if kind.pieces else _CHANGE_OPTIONS
    lists = [item.positions, item.rotations, item.sizes, item.colors]
    return max(1, *map(len, lists), *(len(item.options.get(key, ())) for key in keys))


def of_object(item: Item, kind: Kind, rules: Rules, copy: int, gallery: Gallery) -> list[np.ndarray]:
    """The recipe of one copy, then those of its pieces."""
    recipe = _recipe(item, kind, rules, copy)
    pieces = [
        _copy_of(_piece(item.name, kind, piece, item.line, tuple(recipe["colour"]))) for piece in kind.pieces
    ]
    if kind.role == Role.BUTTON:
        recipe["sink_ticks"] = _ticks(_option(item, "moveDurations", copy, 1))
        recipe["return_ticks"] = _ticks(_option(item, "resetDurations", copy, 1))
    elif kind.role == Role.DATA_ZONE:
        recipe["label"] = len(gallery.labels)
        gallery.labels.append(_option(item, "triggerZoneID", 0, ""))
    elif kind.role != Role.NONE:
        _set_spawner(recipe, item, kind, copy)
    elif kind.change == Change.VALUE:
        gallery.hang(recipe, pictures.mark(kind.rises), RISING_INK if kind.rises else FALLING_INK)
    elif kind.shape == Shape.BOARD:
        name, tint = _option(item, "symbolNames", copy, "default"), entry(item.colors, copy, RANDOM)
        untinted = WHITE if pictures.is_grid(name) else SYMBOL_INK
        gallery.hang(pieces[0], pictures.symbol(name), untinted if min(tint) < 0 else tint)
    return [recipe, *pieces]


def _option(item: Item, key: str, copy: int, default: Any) -> Any:
    return entry(item.options.get(key, ()), copy, default)


def _ticks(seconds: float) -> int:
    return round(min(max(seconds / TICK, 0), LONGEST))


@lru_cache(maxsize=1024)
def _piece(name: str, owner: Kind, piece: Piece, line: int, colour: Triple) -> bytes:
    return filled(
        RECIPE,
        kind=NAMES.index(name),
        line=line,
        tag=len(RAY_TAGS) + NAMES.index(name),
        shape=piece.shape,
        motion=Motion.FIXED if piece.solid else Motion.SCENERY,
        colour=piece.colour or colour,
        opacity=piece.opacity,
        shading=owner.shading,
        mass=owner.mass,
        friction=owner.friction,
        is_piece=True,
        slide=piece.slide,
    ).tobytes()


def _set_spawner(recipe: np.ndarray, item: Item, kind: Kind, copy: int) -> None:
    """The meanings and defaults are those that Animal-AI documents. Its player 4.3.1 ignores most of them."""
    tree = kind.role == Role.TREE
    final = _option(item, "finalValues", copy, 1.0)
    initial = _option(item, "initialValues", copy, 0.2 if tree else final)
    recipe["initial"], recipe["final"] = SIZE_FACTOR * np.clip([initial, final], 0.2, 3 if tree else 1)
    recipe["crop"] = _option(item, "spawnCounts", copy, -1)
    recipe["delay"] = max(_ticks(_option(item, "delays", copy, 0)), FIRST_BALL_TICK)
    recipe["period"] = _ticks(_option(item, "timesBetweenSpawns", copy, 4 if tree else 1.5))
    recipe["ripen_ticks"] = _ticks(_option(item, "ripenTimes", copy, 6))
    recipe["birth_height"] = kind.birth_height
    recipe["door_delay"] = _ticks(_option(item, "doorDelays", copy, 10))
    cycle = _option(item, "timesBetweenDoorOpens", copy, -1)
    recipe["open_ticks"] = _ticks(min(max(cycle, 1.4), 1.5))
    recipe["shut_ticks"] = -1 if cycle < 0 else _ticks(cycle - 1.5)


def _recipe(item: Item, kind: Kind, rules: Rules, copy: int) -> np.ndarray:
    """A generated task needs these at every episode, so this does in plain Python what NumPy would slow."""
    position, yaw = entry(item.positions, copy, RANDOM), entry(item.rotations, copy, -1)
    smallest, largest = _size_range(kind, entry(item.sizes, copy, RANDOM))
    yaw = max(yaw, 0) if not kind.random_yaw else yaw
    recipe, delay = _copy_of(_template(item.name, kind)), 0.0
    if kind.change != Change.NONE:
        initial, final, rate, delay = _schedule(item, kind, copy)
        recipe["initial"], recipe["final"], recipe["rate"] = initial, final, rate
        diameter = initial if kind.change == Change.SIZE else max(initial, final)
        smallest = largest = [diameter * SIZE_FACTOR] * 3
    if kind.motion == Motion.AGENT:
        yaw = entry(item.rotations, copy, entry(item.rotations, 0, -1))
        smallest = largest = [1.0] * 3
        delay = entry(item.options.get("frozenAgentDelays", ()), 0, 0) / TICK
        if {position[0], position[2]} & {0, ARENA_SIZE} and not rules.early_placement:
            position = (1, 0, 1)
    if item.name == "DataZone" and not item.options.get("zoneVisibility", True):
        recipe["opacity"] = 0.0
    recipe["line"], recipe["delay"] = item.line, round(min(max(delay, 0), LONGEST))
    recipe["position"], recipe["yaw"] = position, yaw
    recipe["smallest"], recipe["largest"] = smallest, largest
    recipe["colour"] = _colour(kind, entry(item.colors, copy, RANDOM), rules)
    return recipe


def _copy_of(template: bytes) -> np.ndarray:
    return np.ndarray((), RECIPE, bytearray(template))


@lru_cache(maxsize=1024)
def _template(name: str, kind: Kind) -> bytes:
    """What all objects of a kind share."""
    shared: tuple[str, ...] = (
        "shape",
        "motion",
        "effect",
        "lone",
        "change",
        "zone_centre",
        "opacity",
        "shading",
        "mass",
    )
    shared += ("friction", "bounce", "launch_speed", "role", "lift")
    return filled(
        RECIPE,
        kind=NAMES.index(name),
        tag=RAY_TAGS.index(kind.tag) if kind.tag else len(RAY_TAGS) + NAMES.index(name),
        pieces=len(kind.pieces),
        **{field: getattr(kind, field) for field in shared},
    ).tobytes()


def _colour(kind: Kind, given: Triple, rules: Rules) -> Sequence[float]:
    """A negative channel is drawn at random."""
    by_channel = rules.early_placement and kind.colour == RANDOM
    if not kind.takes_colour or (min(given) < 0 and not by_channel):
        return [min(channel, 255) for channel in kind.colour]
    colour = [min(channel, 255) for channel in given]
    # A ball glows, and the player takes the given colour for the glow in linear units.
    return (255 * (np.array(colour) / 255) ** (1 / 2.2)).tolist() if kind.shape == Shape.BALL else colour


def _size_range(kind: Kind, size: Triple) -> tuple[list[float], list[float]]:
    if kind.shape == Shape.BALL:
        size = RANDOM if min(size) < 0 else (size[0], size[0], size[0])
    if kind.shape == Shape.BOARD:  # its size is a factor, and is never drawn
        x, y, z = (1 if factor < 0 else factor for factor in size)
        size = x, y, z
    smallest, largest = [], []
    for given, low, high in zip(size, kind.smallest, kind.largest, strict=True):
        clipped = min(max(given, low), high)
        smallest.append(SIZE_FACTOR * (low if given < 0 else clipped))
        largest.append(SIZE_FACTOR * (high if given < 0 else clipped))
    if kind.shape in STICKS:  # their models carry a quarter turn
        return smallest[::-1], largest[::-1]
    return smallest, largest


def _schedule(item: Item, kind: Kind, copy: int) -> tuple[float, float, float, float]:
    """A changing goal's first and last value, its change per tick, and its delay in ticks."""
    # The player knows a ripening goal by its old name alone, so it gives one the defaults of a decaying goal.
    defaults = (0.5, 2.5, 0.005, 0) if item.name == "GrowGoal" else (2.5, 0.5, 0.005, 0)
    initial, final, rate, delay = (
        entry(item.options.get(key, ()), copy, default)
        for key, default in zip(_CHANGE_OPTIONS, defaults, strict=True)
    )
    initial, final = (min(max(value, 0.0), 5.0) for value in (initial, final))
    final = max(initial, final) if kind.rises else min(initial, final)
    return initial, final, abs(rate) if kind.rises else -abs(rate), delay
