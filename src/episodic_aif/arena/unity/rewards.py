"""Which spheres a reward stands for. The Unity player reports the reward alone."""

from collections.abc import Iterable, Sequence

import numpy as np

from episodic_aif.arena.engine.catalogue import KINDS
from episodic_aif.arena.engine.records import Change, Effect
from episodic_aif.arena.spec import Arena, Item, Operation, copies

GREEN, YELLOW, RED = range(3)

_BY_EFFECT = {Effect.GREEN: GREEN, Effect.YELLOW: YELLOW, Effect.RED: RED, Effect.ORANGE: RED}
_COLOURS = {name: _BY_EFFECT[kind.effect] for name, kind in KINDS.items() if kind.effect in _BY_EFFECT}
_COLOURS |= dict.fromkeys(("SpawnerTree", "SpawnerDispenserTall", "SpawnerContainerShort"), YELLOW)
_TICKS = 4  # a step has three, and one more is allowed for a report that comes late
_MOST_OVERLAPPING = 4  # hot zones, as where four tiles meet
_ROUNDING = 1e-5  # rewards arrive as float32


class RewardReader:
    """For one episode's arenas: one, or several that are merged."""

    def __init__(self, arenas: Sequence[Arena]) -> None:
        items = [item for arena in arenas for item in arena.items]
        items += _released(items)
        names = {item.name for item in items}
        self._colours = {_COLOURS[name] for name in names if name in _COLOURS}
        self._deadly = "DeathZone" in names
        hot_zones = sum(copies(item) for item in items if item.name == "HotZone")
        self._costs = _running_costs(arenas[0].time_limit, hot_zones)  # merged arenas keep the first's clock
        greens, yellows = (
            [item for item in items if _COLOURS.get(item.name) == each] for each in (GREEN, YELLOW)
        )
        worths = _worths(greens + yellows)
        self._worth = worths.pop() if len(worths) == 1 else None  # so several in one step can be counted
        # A changing goal counts as yellow and yet ends the episode, so only its worth tells it from a green.
        changing = any(item.name in KINDS and KINDS[item.name].change != Change.NONE for item in yellows)
        self._green_worths = np.array(list(_worths(greens)) if changing else [])

    def eaten(self, reward: float, ended: bool) -> np.ndarray:
        """int [3], in the order of COLOURS. Time and heat only ever cost, and by a bounded amount."""
        eaten = np.zeros(3, dtype=np.int64)
        if reward > _ROUNDING:
            spheres = max(1, round(reward / self._worth)) if self._worth else 1
            eaten[GREEN] = GREEN in self._colours and (
                YELLOW not in self._colours or (ended and self._fits_green(reward))
            )
            eaten[YELLOW] = (spheres - eaten[GREEN]) * (YELLOW in self._colours)
        elif RED in self._colours and reward < -self._costs.max() - _ROUNDING:
            by_death = np.abs(reward + 1 + self._costs).min() < _ROUNDING
            eaten[RED] = not (self._deadly and ended and by_death)
        return eaten

    def _fits_green(self, reward: float) -> bool:
        gaps = np.subtract.outer(self._green_worths - reward, self._costs)
        return not gaps.size or bool(np.abs(gaps).min() < _ROUNDING)


def _running_costs(time_limit: int, hot_zones: int) -> np.ndarray:
    """Every sum that time and hot zones, which may overlap, can take in one step."""
    tick_cost = 1 / (5 * time_limit) if time_limit else 0.0
    heat = max(10 * tick_cost, 0.001) * np.arange(_TICKS * min(hot_zones, _MOST_OVERLAPPING) + 1)
    return np.add.outer(tick_cost * np.arange(_TICKS + 1), heat).ravel()


def _released(items: Sequence[Item]) -> list[Item]:
    """What buttons and operations may add during an episode."""
    released: list[Item] = []
    pending: list[object] = [item.options.get("operations", ()) for item in items]
    pending += [Item(name) for item in items for name in item.options.get("rewardNames", ())]
    while pending:
        match pending.pop():
            case Item() as item:
                released.append(item)
            case tuple() as several:
                pending += several
            case Operation(fields=fields):
                pending += fields.values()
    return released


def _worths(spheres: Iterable[Item]) -> set[float]:
    """The rewards that these spheres give; none if any is random or changes."""
    sizes = set()
    for item in spheres:
        listed = len(item.sizes) >= copies(item)
        if not (item.name.startswith("GoodGoal") and listed and min(map(min, item.sizes)) >= 0):
            return set()
        sizes |= {min(max(size[0], 0.5), 5.0) for size in item.sizes}
    return {0.999 * size for size in sizes}
