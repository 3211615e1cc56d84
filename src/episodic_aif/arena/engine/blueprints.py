"""Arena files as the tables that the kernels read, and the refusal of what they cannot run."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from episodic_aif.arena.engine.catalogue import KINDS, NAMES, RANDOM, Kind, kinds_under
from episodic_aif.arena.engine.records import (
    ARENA_SIZE,
    BODY,
    LAYOUT,
    PART,
    RECIPE,
    RULES,
    TICK,
    WORLD,
    Change,
    Motion,
    Shape,
    filled,
)
from episodic_aif.arena.engine.shapes import PART_COUNT
from episodic_aif.arena.interface import RAY_TAGS
from episodic_aif.arena.names import OBJECTS, nearest
from episodic_aif.arena.rule_sets import Rules
from episodic_aif.arena.spec import Arena, ArenaConfig, Item, Triple
from episodic_aif.errors import UserError

FULL_HEALTH = 100.0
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
    rules: np.ndarray  # RULES [1]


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
            source = arena.source or config.source
            where = f"{source}, line {item.line}" if item.line else source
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


def build_tables(configs: Sequence[ArenaConfig], rules: Rules) -> Tables:
    """Worlds that share a config share its layouts, and each has room for its own largest one."""
    layouts: list[np.ndarray] = []
    recipes: list[np.ndarray] = []
    blackouts: list[int] = []
    known: dict[int, tuple[int, int, int]] = {}  # config -> its first layout, most bodies, most parts
    kinds, unit = kinds_under(rules), rules.ticks_per_time_unit
    for config in configs:
        if id(config) in known:
            continue
        check_supported(config)
        first_layout, most_bodies, most_parts = len(layouts), 0, 0
        opener = 0
        for number, arena in enumerate(config.arenas):
            starts: list[np.ndarray] = []
            objects: list[np.ndarray] = []
            for item in arena.items:
                (starts if item.name == "Agent" else objects).extend(_recipes(item, kinds[item.name], rules))
            starts = starts[:1] if rules.early_placement else starts
            layouts.append(
                _layout(arena, rules, opener, len(recipes), len(starts), len(objects), len(blackouts))
            )
            recipes += (starts or _recipes(Item("Agent"), kinds["Agent"], rules)) + objects
            blackouts += [unit * max(-LONGEST, min(time, LONGEST)) for time in arena.blackouts]
            opener = opener if arena.merge_next else number + 1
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
        _rules(rules).reshape(1),
    )


def _rules(rules: Rules) -> np.ndarray:
    health_per_reward = FULL_HEALTH if rules.health else 0.0
    return filled(RULES, **vars(rules), health_per_reward=health_per_reward, bouncy=bool(rules.bounces))


def _layout(
    arena: Arena, rules: Rules, opener: int, first_recipe: int, starts: int, objects: int, first_blackout: int
) -> np.ndarray:
    ticks = rules.ticks_per_time_unit * max(arena.time_limit, 0)
    return filled(
        LAYOUT,
        first_recipe=first_recipe,
        starts=max(starts, 1),
        objects=objects,
        agent_listed=starts > 0,
        merge_next=arena.merge_next,
        opener=opener,
        tick_cost=1 / ticks if ticks else 0.0,
        last_tick=0 if rules.health else min(ticks, LONGEST),
        pass_mark=arena.pass_mark,
        first_blackout=first_blackout,
        blackouts=len(arena.blackouts),
        random_seed=arena.random_seed % 2**64,
    )


def _entry(values: Sequence[Any], copy: int, default: Any) -> Any:
    return values[copy] if copy < len(values) else default


def _recipes(item: Item, kind: Kind, rules: Rules) -> list[np.ndarray]:
    """One for each copy of an object, or for each position at which the agent may start."""
    if item.name == "Agent":
        return [_recipe(item, kind, rules, copy) for copy in range(max(1, len(item.positions)))]
    lists = [item.positions, item.rotations, item.sizes, item.colors]
    lists += [item.options.get(key, ()) for key in _CHANGE_OPTIONS]
    return [_recipe(item, kind, rules, copy) for copy in range(max(1, *map(len, lists)))]


def _recipe(item: Item, kind: Kind, rules: Rules, copy: int) -> np.ndarray:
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
        if {position[0], position[2]} & {0, ARENA_SIZE} and not rules.early_placement:
            position = (1, 0, 1)
    hidden = item.name == "DataZone" and not item.options.get("zoneVisibility", True)
    return filled(
        RECIPE,
        kind=NAMES.index(item.name),
        line=item.line,
        tag=RAY_TAGS.index(kind.tag) if kind.tag else len(RAY_TAGS),
        shape=kind.shape,
        motion=kind.motion,
        effect=kind.effect,
        change=kind.change,
        position=position,
        zone_centre=kind.zone_centre,
        yaw=yaw,
        smallest=smallest,
        largest=largest,
        colour=_colour(kind, colour, rules),
        opacity=0.0 if hidden else kind.opacity,
        shading=kind.shading,
        mass=kind.mass,
        friction=kind.friction,
        bounce=kind.bounce,
        launch_speed=kind.launch_speed,
        initial=initial,
        final=final,
        rate=rate,
        delay=round(min(max(delay, 0), LONGEST)),
    )


def _colour(kind: Kind, given: Triple, rules: Rules) -> np.ndarray:
    """A negative channel is drawn at random."""
    by_channel = rules.early_placement and kind.colour == RANDOM
    if not kind.takes_colour or (min(given) < 0 and not by_channel):
        return np.minimum(kind.colour, 255)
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
    # The player knows a ripening goal by its old name alone, so it gives one the defaults of a decaying goal.
    defaults = (0.5, 2.5, 0.005, 0) if item.name == "GrowGoal" else (2.5, 0.5, 0.005, 0)
    initial, final, rate, delay = (
        _entry(item.options.get(key, ()), copy, default)
        for key, default in zip(_CHANGE_OPTIONS, defaults, strict=True)
    )
    initial, final = (min(max(value, 0.0), 5.0) for value in (initial, final))
    final = max(initial, final) if kind.rises else min(initial, final)
    return initial, final, abs(rate) if kind.rises else -abs(rate), delay
