"""The thesis's test arenas. Its maps were figures that are lost, so these are rebuilt from its table."""

import math
from dataclasses import replace

from episodic_aif.arena.spec import Arena, ArenaConfig, Item

EPISODE_STEPS = 500
MAP_STEPS = 250

_GREEN, _YELLOW, _RED = "GoodGoal", "GoodGoalMulti", "BadGoal"
_Start = tuple[float, float, float]  # the agent's x, z and yaw
_Sphere = tuple[float, float, float]  # diameter; distance from the agent's centre to its surface; bearing

_CENTRE: _Start = (20, 20, 0)
_AHEAD_1: list[tuple[_Start, list[_Sphere]]] = [
    (_CENTRE, [(1, 2, 0)]),
    (_CENTRE, [(2, 3, 0)]),
    (_CENTRE, [(2, 1.5, 0)]),
]
_AHEAD_2: list[tuple[_Start, list[_Sphere]]] = [
    ((20, 5, 0), [(5, 15, 0)]),
    ((15, 20, 90), [(5, 15, 0)]),
    ((35, 35, 225), [(5, 15, 0)]),
]
_VARIATIONS: list[tuple[_Start, list[_Sphere]]] = [
    ((20, 5, 0), [(5, 16, 30)]),
    ((20, 4, 0), [(5, 30, -25)]),
    ((20, 4, 0), [(5, 30, 25)]),
]
_EXPLORATION: list[tuple[_Start, list[_Sphere]]] = [
    ((20, 30, 0), [(5, 18, 180)]),
    ((20, 32, 0), [(5, 24, -150)]),
    ((20, 32, 0), [(5, 24, 150)]),
]
_MULTIPLE: list[tuple[_Start, list[_Sphere]]] = [
    ((20, 4, 0), [(5, 8, 0), (5, 17, 0), (5, 26, 0)]),
    ((20, 5, 0), [(5, 18, -35), (5, 24, 0), (5, 18, 35)]),
    (_CENTRE, [(5, 12, 45), (5, 12, 135), (5, 12, 225), (5, 12, 315)]),
]
# Time costs at most 0.6 in MAP_STEPS. So a total of 0 needs a sphere, and one of 7.5 needs two of size 5.
_TASKS = {
    "green-ahead-1": (_GREEN, _AHEAD_1, 0.0),
    "green-ahead-2": (_GREEN, _AHEAD_2, 0.0),
    "variations-1": (_GREEN, _VARIATIONS, 0.0),
    "variations-2": (_YELLOW, _VARIATIONS, 0.0),
    "exploration-1": (_GREEN, _EXPLORATION, 0.0),
    "exploration-2": (_YELLOW, _EXPLORATION, 0.0),
    "multiple-yellow": (_YELLOW, _MULTIPLE, 7.5),
}


def random_arena() -> ArenaConfig:
    """A green, a yellow and a red sphere of size 5 and the agent, all placed at random."""
    spheres = tuple(Item(name, sizes=((5, 5, 5),)) for name in (_GREEN, _YELLOW, _RED))
    return ArenaConfig((Arena(spheres, time_limit=EPISODE_STEPS),), source="random")


def dark_arena() -> ArenaConfig:
    """The random arena, with the lights off for 10 steps in every 20."""
    return ArenaConfig((replace(random_arena().arenas[0], blackouts=(-6,)),), source="dark")


def fixed(name: str) -> tuple[list[ArenaConfig], int]:
    """The arenas of `random`, `dark` or `maps`, and the step at which an episode of theirs is cut."""
    if name == "maps":
        return list(configuration_maps().values()), MAP_STEPS
    return [dark_arena() if name == "dark" else random_arena()], EPISODE_STEPS


def configuration_maps() -> dict[str, ArenaConfig]:
    """Seven tasks of three maps each, by keys such as "green-ahead-1/a"."""
    return {
        f"{task}/{variant}": _map(f"{task}/{variant}", name, start, spheres, pass_mark)
        for task, (name, maps, pass_mark) in _TASKS.items()
        for variant, (start, spheres) in zip("abc", maps, strict=True)
    }


def _map(key: str, name: str, start: _Start, spheres: list[_Sphere], pass_mark: float) -> ArenaConfig:
    x, z, yaw = start
    items = [Item("Agent", positions=((x, 0, z),), rotations=(yaw,))]
    for size, distance, bearing in spheres:
        angle, reach = math.radians(yaw + bearing), distance + size / 2
        position = (round(x + reach * math.sin(angle), 3), 0, round(z + reach * math.cos(angle), 3))
        items.append(Item(name, positions=(position,), rotations=(0,), sizes=((size, size, size),)))
    return ArenaConfig((Arena(tuple(items), time_limit=MAP_STEPS, pass_mark=pass_mark),), source=key)
