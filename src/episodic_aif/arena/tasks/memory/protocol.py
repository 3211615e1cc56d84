"""An episode of visits, with what an experimenter knows of each and the agent is not told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from episodic_aif.arena.spec import Arena, ArenaConfig
from episodic_aif.arena.tasks.scene import Scene

TIME_LIMIT = 1000  # of each visit. It is long, since running out of time ends the whole episode
FOOD = 2.0  # a meal of 1 or more restores full health under today's rules
SURELY_PAID = 0.99  # of a sphere's size; the player makes everything a little smaller than asked


class Place(NamedTuple):
    """A disc of floor, in the arena file's axes."""

    x: float
    z: float
    radius: float


def place(scene: Scene, x: float, z: float, radius: float) -> Place:
    x, z, _ = scene.in_arena(scene.place(x, z))
    return Place(x, z, radius)


@dataclass(frozen=True)
class Visit:
    arena: Arena
    room: int  # visits with the same number are in the same room, with the same axes
    role: str  # what the visit is for, such as "study" or "return"
    least_pay: float = FOOD  # for completing it
    places: Mapping[str, Place] = field(default_factory=dict)  # those that its measure looks for


@dataclass(frozen=True)
class Protocol:
    config: ArenaConfig
    visits: tuple[Visit, ...]  # one for each of the config's arenas

    @classmethod
    def of(cls, kind: str, visits: Sequence[Visit]) -> Self:
        """Each mark is the least total with which its visit can end well, so slowness stops no merge."""
        merged, mark = [], 0.0
        for number, visit in enumerate(visits, start=1):
            mark += SURELY_PAID * visit.least_pay - 1
            arena = replace(
                visit.arena, time_limit=TIME_LIMIT, pass_mark=round(mark, 3), merge_next=number < len(visits)
            )
            merged.append(replace(visit, arena=replace(arena, must_complete=True)))
        return cls(ArenaConfig(tuple(visit.arena for visit in merged), source=kind), tuple(merged))
