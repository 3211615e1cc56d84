"""Arena files as the tables that the kernels read, and the refusal of what they cannot run."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from episodic_aif.arena.engine.catalogue import KINDS, NAMES, RANDOM, Kind
from episodic_aif.arena.engine.records import (
    ARENA_SIZE,
    BODY,
    LAYOUT,
    PART,
    RECIPE,
    TICK,
    TICKS_PER_TIME_UNIT,
    WORLD,
    Change,
    Motion,
    Shape,
)
from episodic_aif.arena.engine.shapes import PART_COUNT
from episodic_aif.arena.names import OBJECTS, nearest
from episodic_aif.arena.spec import Arena, ArenaConfig, Item, Triple
from episodic_aif.errors import UserError

SIZE_FACTOR = 0.999  # the player shrinks everything a little, so that neighbours do not overlap
SMALLEST_RESOLUTION, LARGEST_RESOLUTION = 4, 2048
LONGEST = 2**40  # ticks or time units: longer than any run, and far from overflow

_CHANGE_OPTIONS = ("initialValues", "finalValues", "changeRates", "delays")
_SIMULATED_OPTIONS = (*_CHANGE_OPTIONS, "frozenAgentDelays", "zoneVisibility")
# The player ignores these on every object in the catalogue, or uses them only for its logs and spectators.
_INERT_OPTIONS = (
    *("skins", "triggerZoneID", "symbolNames", "spawnCounts", "spawnColors", "timesBetweenSpawns"),
    *("ripenTimes", "doorDelays", "timesBetweenDoorOpens", "moveDurations", "resetDurations"),
    *("spawnProbability", "rewardNames", "rewardWeights", "rewardSpawnPos", "maxRewardCounts"),
    "spawnedRewardSize",
)


class Tables(NamedTuple):
    worlds: np.ndarray  # WORLD [N]
    bodies: np.ndarray  # BODY
    parts: np.ndarray  # PART
    played: np.ndarray  # bool, one for each layout of each world
    layouts: np.ndarray  # LAYOUT; this and the rest never change
    recipes: np.ndarray  # RECIPE
    blackouts: np.ndarray  # int64, in ticks


def check_resolution(resolution: int) -> None:
    if not isinstance(resolution, Integral) or not SMALLEST_RESOLUTION <= resolution <= LARGEST_RESOLUTION:
        raise UserError(
            f"the resolution must be a whole number from {SMALLEST_RESOLUTION} to {LARGEST_RESOLUTION}, "
            f"not {resolution!r}"
        )


def check_supported(config: ArenaConfig) -> None:
    """Raise a UserError that names the first thing which only the Unity player runs."""
    if not config.arenas:
        raise UserError(f"{config.source} holds no arena")
    for arena in config.arenas:
        for item in arena.items:
            where = f"{config.source}, line {item.line}" if item.line else config.source
            if item.name not in OBJECTS:
                raise UserError(f"{where}: unknown object {item.name}; the nearest is {nearest(item.name)}")
            if not np.isfinite(
                [*item.rotations, *np.ravel([*item.positions, *item.sizes, *item.colors])]
            ).all():
                raise UserError(f"{where}: {item.name} has a number that is not finite")
            unknown = [key for key in item.options if key not in _SIMULATED_OPTIONS + _INERT_OPTIONS]
            if item.name not in KINDS or unknown:
                what = f"{item.name} with {unknown[0]}" if item.name in KINDS else item.name
                raise UserError(
                    f"{where}: the embedded arena does not simulate {what}; "
                    "it needs the Unity player (--player PATH)"
                )


def build_tables(configs: Sequence[ArenaConfig]) -> Tables:
    """Worlds that share a config share its layouts, and each has room for its own largest one."""
    layouts: list[np.ndarray] = []
    recipes: list[np.ndarray] = []
    blackouts: list[int] = []
    known: dict[int, tuple[int, int, int]] = {}  # config -> its first layout, most bodies, most parts
    for config in configs:
        if id(config) in known:
            continue
        check_supported(config)
        first_layout, most_bodies, most_parts = len(layouts), 0, 0
        for arena in config.arenas:
            starts = [each for item in arena.items if item.name == "Agent" for each in _recipes(item)]
            objects = [each for item in arena.items if item.name != "Agent" for each in _recipes(item)]
            layouts.append(_layout(arena, len(recipes), len(starts), len(objects), len(blackouts)))
            recipes += (starts or _recipes(Item("Agent"))) + objects
            blackouts += [TICKS_PER_TIME_UNIT * max(-LONGEST, min(time, LONGEST)) for time in arena.blackouts]
            most_bodies = max(most_bodies, 1 + len(objects))
            most_parts = max(most_parts, sum(PART_COUNT[each["shape"]] for each in objects))
        known[id(config)] = first_layout, most_bodies, most_parts

    worlds = np.zeros(len(configs), WORLD)
    worlds["first_layout"], bodies, parts = np.array([known[id(config)] for config in configs]).T
    worlds["layouts"] = [len(config.arenas) for config in configs]
    worlds["shuffle"] = [config.randomize for config in configs]
    worlds["layout"] = -1
    for field, counts in (("first_body", bodies), ("first_part", parts), ("first_played", worlds["layouts"])):
        worlds[field] = np.cumsum(counts) - counts
    return Tables(
        worlds,
        np.zeros(bodies.sum(), BODY),
        np.zeros(parts.sum(), PART),
        np.zeros(worlds["layouts"].sum(), bool),
        np.array(layouts, LAYOUT),
        np.array(recipes, RECIPE),
        np.array(blackouts, np.int64),
    )


def _filled(dtype: np.dtype, **fields: Any) -> np.ndarray:
    return np.array(tuple(fields[name] for name in dtype.names or ()), dtype)


def _layout(arena: Arena, first_recipe: int, starts: int, objects: int, first_blackout: int) -> np.ndarray:
    return _filled(
        LAYOUT,
        first_recipe=first_recipe,
        starts=max(starts, 1),
        objects=objects,
        agent_listed=starts > 0,
        merge_next=arena.merge_next,
        tick_cost=1 / (TICKS_PER_TIME_UNIT * arena.time_limit) if arena.time_limit > 0 else 0.0,
        pass_mark=arena.pass_mark,
        first_blackout=first_blackout,
        blackouts=len(arena.blackouts),
        random_seed=arena.random_seed % 2**64,
    )


def _entry(values: Sequence[Any], copy: int, default: Any) -> Any:
    return values[copy] if copy < len(values) else default


def _recipes(item: Item) -> list[np.ndarray]:
    """One for each copy of an object, or for each position at which the agent may start."""
    if item.name == "Agent":
        return [_recipe(item, copy) for copy in range(max(1, len(item.positions)))]
    lists = [item.positions, item.rotations, item.sizes, item.colors]
    lists += [item.options.get(key, ()) for key in _CHANGE_OPTIONS]
    return [_recipe(item, copy) for copy in range(max(1, *map(len, lists)))]


def _recipe(item: Item, copy: int) -> np.ndarray:
    kind = KINDS[item.name]
    position, yaw = _entry(item.positions, copy, RANDOM), _entry(item.rotations, copy, -1)
    size, colour = _entry(item.sizes, copy, RANDOM), _entry(item.colors, copy, RANDOM)
    smallest, largest = _size_range(kind, size)
    yaw = max(yaw, 0) if not kind.random_yaw else yaw
    initial, final, rate, delay = 0.0, 0.0, 0.0, 0.0
    if kind.change != Change.NONE:
        initial, final, rate, delay = _schedule(item, kind, copy)
        diameter = initial if kind.change == Change.SIZE else max(initial, final)
        smallest = largest = np.full(3, diameter * SIZE_FACTOR)
    if kind.motion == Motion.AGENT:
        yaw = _entry(item.rotations, copy, _entry(item.rotations, 0, -1))
        smallest = largest = np.ones(3)
        delay = _entry(item.options.get("frozenAgentDelays", ()), 0, 0) / TICK
        if {position[0], position[2]} & {0, ARENA_SIZE}:
            position = (1, 0, 1)
    hidden = item.name == "DataZone" and not item.options.get("zoneVisibility", True)
    return _filled(
        RECIPE,
        kind=NAMES.index(item.name),
        line=item.line,
        shape=kind.shape,
        motion=kind.motion,
        effect=kind.effect,
        change=kind.change,
        position=position,
        yaw=yaw,
        smallest=smallest,
        largest=largest,
        colour=_colour(kind, colour),
        opacity=0.0 if hidden else kind.opacity,
        shading=kind.shading,
        mass=kind.mass,
        friction=kind.friction,
        launch_speed=kind.launch_speed,
        initial=initial,
        final=final,
        rate=rate,
        delay=round(min(max(delay, 0), LONGEST)),
    )


def _colour(kind: Kind, given: Triple) -> Triple | np.ndarray:
    if not kind.takes_colour or min(given) < 0:
        return kind.colour
    colour = np.minimum(given, 255)
    # A ball glows, and the player takes the given colour for the glow in linear units.
    return 255 * (colour / 255) ** (1 / 2.2) if kind.shape == Shape.BALL else colour


def _size_range(kind: Kind, size: Triple) -> tuple[np.ndarray, np.ndarray]:
    if kind.shape == Shape.BALL:
        size = RANDOM if min(size) < 0 else (size[0], size[0], size[0])
    drawn, given = np.less(size, 0), np.clip(size, kind.smallest, kind.largest)
    limits = np.where(drawn, [kind.smallest, kind.largest], given) * SIZE_FACTOR
    if kind.shape in (Shape.U, Shape.L, Shape.J):  # their models carry a quarter turn
        limits = limits[:, ::-1]
    return limits[0], limits[1]


def _schedule(item: Item, kind: Kind, copy: int) -> tuple[float, float, float, float]:
    """A changing goal's first and last value, its change per tick, and its delay in ticks."""
    defaults = (0.5, 2.5, 0.005, 0) if kind.rises else (2.5, 0.5, 0.005, 0)
    initial, final, rate, delay = (
        _entry(item.options.get(key, ()), copy, default)
        for key, default in zip(_CHANGE_OPTIONS, defaults, strict=True)
    )
    initial, final = (min(max(value, 0.0), 5.0) for value in (initial, final))
    final = max(initial, final) if kind.rises else min(initial, final)
    return initial, final, abs(rate) if kind.rises else -abs(rate), delay
