"""What a report is made of. It is plain data, so that a published one can keep what it cannot make again."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field
from pydantic.dataclasses import dataclass

from episodic_aif.evaluation.statistics import Estimate, bootstrap_interval, interquartile_mean, task_interval

BySeed = dict[int, float]
Unit = Literal["count", "share", "number"]
FileName = Annotated[str, Field(pattern=r"^[\w-]+$")]


@dataclass(frozen=True)
class Number:
    value: float
    unit: Unit
    interval: tuple[float, float] | None = None
    signed: bool = False  # it is a difference

    def __str__(self) -> str:
        ends = f" [{', '.join(map(self._text, self.interval))}]" if self.interval else ""
        return self._text(self.value) + ends

    def _text(self, number: float) -> str:
        form = {"count": ",.0f", "number": ",.2f", "share": ".2%" if 0 < abs(number) < 0.01 else ".1%"}
        return f"{number:{'+' * self.signed}z{form[self.unit]}}"


Cell = Number | str


@dataclass(frozen=True)
class Table:
    name: FileName
    title: str
    note: str
    header: list[str]
    rows: list[list[Cell]]

    def without_blanks(self) -> "Table":
        kept = [k for k in range(len(self.header)) if any(row[k] != "" for row in self.rows)]
        rows = [[row[k] for k in kept] for row in self.rows]
        return Table(self.name, self.title, self.note, [self.header[k] for k in kept], rows)


@dataclass(frozen=True)
class Picture:
    name: FileName
    title: str
    caption: str
    files: dict[str, bytes] = Field(default_factory=dict, exclude=True)  # by suffix


Sections = dict[str, list[Table | Picture]]


@dataclass(frozen=True)
class Judged:
    """A claim, with a row for each of its parts."""

    key: str
    statement: str
    method: str
    verdict: str
    parts: list[dict[str, str]]  # statement, effect, needs, measured, verdict, reason


@dataclass(frozen=True)
class Supplement:
    """Sections that need more than the scores: a family's training runs, or other people's results."""

    agents: list[str]  # it is out of date once one of these is trained again
    sections: Sections
    claims: list[Judged] = field(default_factory=list)
    preamble: list[str] = field(default_factory=list)  # paragraphs that come before the claims
    metrics: dict[str, Any] = field(default_factory=dict)  # for metrics.json
    verdicts: dict[str, Any] = field(default_factory=dict)  # for claims.json


class Bootstrap(NamedTuple):
    resamples: int
    confidence: float

    def estimate(self, values: BySeed) -> Estimate | None:
        return bootstrap_interval(list(values.values()), *self) if values else None

    def over_seeds(self, values: BySeed, unit: Unit, *, signed: bool = False) -> Cell:
        """Blank with no seed, and without an interval with one."""
        estimate = self.estimate(values)
        return (
            Number(estimate.value, unit, estimate[1:] if len(values) > 1 else None, signed)
            if estimate
            else ""
        )

    def over_tasks(self, values: Sequence[float], tasks: Sequence[str], *, signed: bool = False) -> Cell:
        """A share of the arenas. Likewise blank with no task, and without an interval with one."""
        if not tasks:
            return ""
        estimate = task_interval(values, tasks, *self)
        return Number(estimate.value, "share", estimate[1:] if len(set(tasks)) > 1 else None, signed)


def middle(values: BySeed, unit: Unit) -> Cell:
    return Number(float(interquartile_mean(list(values.values()))), unit) if values else ""


def difference(first: BySeed, second: BySeed) -> BySeed:
    return {seed: value - second[seed] for seed, value in first.items() if seed in second}


def ratio(first: BySeed, second: BySeed) -> BySeed:
    return {seed: value / second[seed] for seed, value in first.items() if second.get(seed)}


def interval_of(values: BySeed, estimate: Estimate | None) -> dict[str, float]:
    """For JSON. One seed gives a value but no interval, and none gives neither."""
    if estimate is None:
        return {}
    return estimate._asdict() if len(values) > 1 else {"value": estimate.value}


def present(sections: Mapping[str, Sequence[Table | Picture | None]]) -> Sections:
    """Whatever a run leaves undefined is left out."""
    return {title: [item for item in items if item] for title, items in sections.items() if any(items)}
