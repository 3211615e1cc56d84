"""What an agent chose in each visit of the memory battery, and which measures of that show memory."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import numpy as np

from episodic_aif.arena.tasks.memory.protocol import SURELY_PAID, Place, Visit
from episodic_aif.evaluation.episodes import Episodes

RADIAL_CHOICES = 8
ROUNDING = 1e-6
QUICK_STEPS = 150
ARMS_BY_CHANCE = RADIAL_CHOICES * (1 - (1 - 1 / RADIAL_CHOICES) ** RADIAL_CHOICES)


class Measure(NamedTuple):
    title: str
    role: str  # of the visits that it looks at
    memory: Literal["more", "less", ""] = ""  # which way shows memory, if either does
    than: str | float = "control"  # or another role of the same test, or what chance would give
    unit: Literal["count", "share", "number"] = "share"  # counts are steps, and compared by their ratio
    of: Callable[[Mapping[str, Any]], float | None] = itemgetter("choice")  # from a row of visits.csv
    visit: int | None = None  # if only one of those visits counts
    reported: bool = False  # it rests on a belief, which most agents do not have


class Test(NamedTuple):
    about: str
    measures: Sequence[Measure]


def _quick(visit: Mapping[str, Any]) -> float:
    return visit["steps"] <= QUICK_STEPS and visit["reward"] > 0


_RETURN = Measure("steps on a return", "return", "less", unit="count", of=itemgetter("steps"))
_ROOMS = [
    _RETURN,
    Measure("steps in a new room", "new", unit="count", of=itemgetter("steps")),
    Measure("returns on which it recalls the right room", "return", reported=True),
    Measure("new rooms that it takes for old", "new", reported=True),
]
_FINDS = f"finds the zone within {QUICK_STEPS} steps, after it was marked"
TESTS = {
    "second-visit": Test("It finds hidden food, and comes back to the room from another start.", [_RETURN]),
    "second-visit-grey": Test("A second visit to a room whose hides are all grey.", [_RETURN]),
    "many-rooms": Test("It finds food in four rooms, and then returns to each.", _ROOMS),
    "many-rooms-grey": Test("Four rooms and returns, where only the layout tells them apart.", _ROOMS),
    "many-rooms-30": Test("It finds food in thirty rooms, and then returns to eight.", _ROOMS),
    "water-maze": Test(
        "An invisible zone is marked once, and must be found by landmarks. Later it moves.",
        [
            Measure(_FINDS, "hidden", "more", of=_quick, visit=2),
            Measure("goes to the new place before the old, after the move", "moved", "more", visit=5),
        ],
    ),
    "radial-maze": Test(
        "Eight arms each hide one food. Taking them in a fixed order also scores well, without memory.",
        [Measure("different arms in the first eight choices", "test", "more", ARMS_BY_CHANCE, "number")],
    ),
    "blocked-path": Test(
        "It learns three ways to food. Then a stretch that the shorter two share is blocked.",
        [Measure("takes the longest way at once", "blocked", "more")],
    ),
    "what-where-when": Test(
        "It finds two foods, and returns after a delay. After the long one, the better food has perished.",
        [
            Measure("goes first to the better food, after the short delay", "short"),
            Measure("goes first to the perished food, after the long delay", "long", "less", "short"),
        ],
    ),
}


def with_choices(episodes: Episodes, protocols: Sequence[Sequence[Visit]]) -> Episodes:
    """Fills in each visit's `role` and `choice`. It needs a protocol and a path for each episode.

    An episode then passes only if it completed every visit. A pass mark cannot say that, since the first
    meals of a long episode pay for a time-out in a later visit.
    """
    visits, steps = episodes.visits.copy(), episodes.steps
    completed = np.zeros(len(episodes), bool)
    ends = np.cumsum(visits["steps"])  # steps and visits are both in the order in which they happened
    for row, end in zip(visits, ends, strict=True):
        protocol = protocols[row["episode"]]
        visit = protocol[row["visit"] - 1]
        path = steps["position"][end - row["steps"] : end, ::2]
        row["role"], row["choice"] = visit.role, choice(visit, entered(path, visit.places))
        if visit.role in ("return", "new"):
            row["choice"] = recognised(visit, protocol[: row["visit"] - 1], row["recalled"])
        in_time = row["reward"] > SURELY_PAID * visit.least_pay - 1 + ROUNDING
        completed[row["episode"]] = in_time and row["visit"] == len(protocol)
    return replace(episodes, table=episodes.table | {"passed": completed}, visits=visits)


def entered(path: np.ndarray, places: Mapping[str, Place]) -> list[str]:
    """The places that a path [T, 2] comes to, in order. Coming back to one counts only after another."""
    if not places:
        return []
    names, discs = list(places), np.array(list(places.values()))  # [P, 3]
    inside = np.linalg.norm(path[:, None] - discs[:, :2], axis=2) < discs[:, 2]  # [T, P]
    return [names[index] for index, _ in itertools.groupby(inside.nonzero()[1].tolist())]


def choice(visit: Visit, order: list[str]) -> float:
    """1 or 0, or a number of arms. NaN if the visit offers no choice, or the agent never faced it."""
    match visit.role:
        case "test":
            return len(set([name for name in order if name != "hub"][:RADIAL_CHOICES]))
        case "moved":
            return order[:1] == ["zone"]
        case "short" | "long" | "practice" if order:
            return order[0] == "better"
        case "blocked" if "block" in order:
            return _takes_longest(order[order.index("block") :])
    return np.nan


def recognised(visit: Visit, earlier: Sequence[Visit], recalled: float) -> float:
    """On a return, whether it recalls a visit to that room; in a new one, any. NaN if it does not say."""
    if np.isnan(recalled):
        return np.nan
    if visit.role == "new":
        return recalled > 0
    return 0 < recalled <= len(earlier) and earlier[int(recalled) - 1].room == visit.room


def _takes_longest(after_block: list[str]) -> bool:
    """Whether, once back at the fork, it sets out on the longest way before either of the others."""
    onward = itertools.dropwhile(lambda name: name != "choice", after_block)
    return next((name for name in onward if name != "choice"), None) == "longest"
