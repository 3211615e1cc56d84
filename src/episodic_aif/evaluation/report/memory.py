"""The memory battery's measures, from the table of visits. docs/memory-battery.md defines each."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from episodic_aif.arena.tasks.memory import CONTROL
from episodic_aif.evaluation.episodes import VISIT_COLUMNS
from episodic_aif.evaluation.report.content import Cell, Finding, Number, Table, Unit
from episodic_aif.evaluation.report.scores import Row, Scores, file_name

QUICK_STEPS = 150


class Measure(NamedTuple):
    title: str
    role: str  # of the visits that it looks at
    of: Callable[[Row], float | None]
    unit: Unit
    visit: int | None = None  # if only one of those visits counts
    by_ratio: bool = False  # it is compared with the control by a ratio, and not a difference
    reported: bool = False  # it rests on a belief, which most agents do not have


def _steps(row: Row) -> float:
    return row["steps"]


def _choice(row: Row) -> float | None:
    return row["choice"]


def _quick(row: Row) -> float:
    return row["steps"] <= QUICK_STEPS and row["reward"] > 0


_RETURN = Measure("steps on a return", "return", _steps, "count", by_ratio=True)
_NEW = Measure("steps in a new room", "new", _steps, "count", by_ratio=True)
_ROOMS = [
    _RETURN,
    _NEW,
    Measure("returns on which it recalls the right room", "return", _choice, "share", reported=True),
    Measure("new rooms that it takes for old", "new", _choice, "share", reported=True),
]
MEASURES = {
    "second-visit": [_RETURN],
    "second-visit-grey": [_RETURN],
    "many-rooms": _ROOMS,
    "many-rooms-grey": _ROOMS,
    "many-rooms-30": _ROOMS,
    "water-maze": [
        Measure(
            f"finds the zone within {QUICK_STEPS} steps, after it was marked", "hidden", _quick, "share", 2
        ),
        Measure("goes to the new place before the old, after the move", "moved", _choice, "share", 5),
    ],
    "radial-maze": [Measure("different arms in the first eight choices", "test", _choice, "number")],
    "blocked-path": [Measure("takes the longest way at once", "blocked", _choice, "share")],
    "what-where-when": [
        Measure("goes first to the better food, after the short delay", "short", _choice, "share"),
        Measure("goes first to the better food, after the long delay", "long", _choice, "share"),
    ],
}

Key = tuple[str, int, int]  # a task's number, a seed, and a visit's place among those of its role
Values = Mapping[Key, float]


class Result(NamedTuple):
    test: str
    measure: Measure
    agent: str
    episodes: int
    value: Cell
    control: Cell
    contrast: Cell

    def in_words(self) -> str:
        if not self.episodes:
            return "no episode came far enough to be measured"
        contrast = "ratio" if self.measure.by_ratio else "difference"
        parts = {
            f"in {self.episodes:,} episodes": self.value,
            "control": self.control,
            contrast: self.contrast,
        }
        return "; ".join(f"{name} {cell}" for name, cell in parts.items() if cell)

    def as_json(self) -> dict[str, Any]:
        cells = {"value": self.value, "control": self.control, "contrast": self.contrast}
        return {"test": self.test, "measure": self.measure.title, "episodes": self.episodes} | {
            name: {"mean": cell.value, "interval": cell.interval} if isinstance(cell, Number) else None
            for name, cell in cells.items()
        }


def _played(scores: Scores, suite: str) -> dict[tuple[str, str], list[Row]]:
    """The visits, by kind and agent."""
    played: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for values in scores.visits:
        row = dict(zip(VISIT_COLUMNS, values, strict=True))
        if row["suite"] == suite and row["role"]:
            played[row["category"], row["agent"]].append(row)
    return played


def results(scores: Scores, suite: str) -> Iterator[Result]:
    played = _played(scores, suite)
    for test, measures in MEASURES.items():
        for measure in measures:
            for agent in scores.agents(suite):
                if rows := played.get((test, agent)):
                    own, control = _values(measure, rows), _values(measure, played[test + CONTROL, agent])
                    if measure.reported and not own:
                        continue
                    episodes = len({key[:2] for key in own})
                    mean, baseline = (_mean(each, measure.unit, scores) for each in (own, control))
                    contrast = _contrast(measure, own, control, scores)
                    yield Result(test, measure, agent, episodes, mean, baseline, contrast)


def memory_findings(scores: Scores, suite: str) -> Iterator[Finding]:
    """How the first agent that gave a measure behaved in each test, which its pass rate does not say."""
    compared = [
        each for each in results(scores, suite) if each.value and each.control and not each.measure.reported
    ]
    for test, group in groupby(compared, key=lambda each: each.test):
        of_test = list(group)
        agent = of_test[0].agent
        sentences = [
            f"{each.measure.title.capitalize()}: {each.value}, against {each.control} in the control."
            for each in of_test
            if each.agent == agent
        ]
        yield f"{agent} in the memory test {test}.", " ".join(sentences)


def memory_table(scores: Scores, suite: str) -> Table | None:
    rows: list[list[Cell]] = [
        [each.test, each.measure.title, each.agent, Number(each.episodes, "count"), *each[-3:]]
        for each in results(scores, suite)
    ]
    meanings = {
        "Episodes": "Of the test, that came far enough to be measured. A visit that runs out of time counts "
        "with the steps that it took, and ends its episode.",
        "In the test": "The mean over the test's visits.",
        "In the control": "The same in the matched control, where there is nothing to gain from remembering.",
        "Against the control": "For steps a ratio, and otherwise a difference; over the visits that were "
        "measured in both.",
    }
    header = ["Test", "Measure", "Agent", *meanings]
    name = f"memory_{file_name(suite, scores.suites)}"
    return Table(name, "The memory battery", "", header, rows, meanings) if rows else None


def between_agents(scores: Scores, suite: str) -> Table | None:
    played, agents, rows = _played(scores, suite), scores.agents(suite), list[list[Cell]]()
    for (test, agent), visits in played.items():
        other = scores.control(agent, agents)
        for measure in MEASURES.get(test, ()) if other else ():
            own, theirs = _values(measure, visits), _values(measure, played.get((test, str(other)), []))
            if contrast := _contrast(measure, own, theirs, scores):
                rows.append([test, measure.title, agent, str(other), contrast])
    meanings = {
        "Contrast": "For steps a ratio, and otherwise a difference; over the visits that both reached."
    }
    header = ["Test", "Measure", "Agent", "Against", *meanings]
    name = f"memory_differences_{file_name(suite, scores.suites)}"
    note = "Each pair played the same tasks."
    return Table(name, "The memory battery, between agents", note, header, rows, meanings) if rows else None


def _values(measure: Measure, rows: list[Row]) -> Values:
    values, seen = {}, defaultdict[tuple[str, int], int](int)
    for row in rows:
        if row["role"] == measure.role and measure.visit in (None, row["visit"]):
            episode = row["arena"].rpartition("/")[2], row["seed"]
            seen[episode] += 1
            if (value := measure.of(row)) is not None:
                values[*episode, seen[episode]] = float(value)
    return values


def _mean(values: Values, unit: Unit, scores: Scores, *, signed: bool = False) -> Cell:
    return _ratio(values, dict.fromkeys(values, 1.0), unit, scores, signed)


def _contrast(measure: Measure, own: Values, control: Values, scores: Scores) -> Cell:
    both = [key for key in own if key in control]
    if measure.by_ratio:
        return _ratio({key: own[key] for key in both}, control, "number", scores, signed=False)
    return _mean({key: own[key] - control[key] for key in both}, measure.unit, scores, signed=True)


def _ratio(above: Values, below: Values, unit: Unit, scores: Scores, signed: bool) -> Cell:
    terms = [(*key[:2], value, below[key]) for key, value in above.items()]
    return scores.intervals.pooled(terms, unit, signed=signed, least=-math.inf if signed else 0)
