"""What an arena file says, once read. A negative number means "draw at random", as in Animal-AI."""

from collections.abc import Mapping
from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Arena:
    items: tuple[Item, ...] = ()
    time_limit: int = 0
    pass_mark: float = 0.0
    blackouts: tuple[int, ...] = ()
    merge_next: bool = False
    random_seed: int = 0


@dataclass(frozen=True)
class ArenaConfig:
    arenas: tuple[Arena, ...]  # in the order in which they are played
    randomize: bool = False
    source: str = "<arena>"  # the file's name, for messages
