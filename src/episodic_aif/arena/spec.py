"""What an arena file says, once read. A negative number means "draw at random", as in Animal-AI."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Item:
    """Makes as many copies as its longest list has entries, and at least one."""

    name: str  # the current spelling, in Animal-AI's letter case
    positions: tuple[Triple, ...] = ()
    rotations: tuple[float, ...] = ()
    sizes: tuple[Triple, ...] = ()
    colors: tuple[Triple, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)  # every other field, by its name in the file
    line: int = 0  # for messages


def copies(item: Item) -> int:
    """How many objects an item makes."""
    if item.name == "Agent":
        return 1
    return max(1, len(item.positions), len(item.rotations), len(item.sizes), len(item.colors))


@dataclass(frozen=True)
class Operation:
    """What a button or data zone sets off. `names.OPERATION_FIELDS` has the kinds and their fields."""

    kind: str
    fields: Mapping[str, Any]


@dataclass(frozen=True)
class Tagged:
    """Fields under a YAML tag, such as a vector inside an operation."""

    tag: str
    fields: Mapping[str, Any]


@dataclass(frozen=True)
class Arena:
    items: tuple[Item, ...] = ()
    time_limit: int = 0
    pass_mark: float = 0.0
    blackouts: tuple[int, ...] = ()
    merge_next: bool = False
    random_seed: int = 0
    source: str = field(default="", compare=False)  # its own file, in a sequence made from a folder
    show_notification: bool = False  # its ending is put off by 2.5 seconds
    must_complete: bool = field(default=False, compare=False)  # no pass if time runs out; files cannot say it


@dataclass(frozen=True)
class ArenaConfig:
    arenas: tuple[Arena, ...]  # in the order in which they are played
    randomize: bool = False
    source: str = "<arena>"  # the file's name, for messages


def episodes_of(config: ArenaConfig) -> dict[int, ArenaConfig]:
    """By the place of its first arena. Merged arenas stay one episode."""
    episodes, start = {}, 0
    for end, arena in enumerate(config.arenas, start=1):
        if not arena.merge_next or end == len(config.arenas):
            episodes[start] = replace(config, arenas=config.arenas[start:end], randomize=False)
            start = end
    return episodes
