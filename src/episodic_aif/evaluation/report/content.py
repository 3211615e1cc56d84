"""What a report is made of. It is plain data, so that a published one can keep what it cannot make again."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from statistics import fmean
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field
from pydantic.dataclasses import dataclass

from episodic_aif.evaluation.statistics import Estimate, mean_interval, ratio_interval

DECIMALS = 9  # of a stored number: so many that rounding it for the page is its first rounding

BySeed = dict[int, float]
Term = tuple[str, int, float, float]  # of a ratio of sums: its task, its seed, what is above and what below
Finding = tuple[str, str]  # what was found in a few words, and the numbers behind it
Unit = Literal["count", "share", "number"]
FileName = Annotated[str, Field(pattern=r"^[\w-]+$")]


@dataclass(frozen=True)
class Number:
    value: float
    unit: Unit
    interval: tuple[float, float] | None = None
    signed: bool = False  # it is a difference
    remark: str = ""  # shown beside it

    def __str__(self) -> str:
        return f"{self.text} {self.beside}".rstrip()

    def side_of(self, bound: float) -> int:
        """1 if its whole interval lies above the bound, -1 if below, and otherwise 0."""
        return (self.interval[0] > bound) - (self.interval[1] < bound) if self.interval else 0

    @property
    def text(self) -> str:
        return self._text(self.value)

    @property
    def beside(self) -> str:
        ends = f"[{', '.join(map(self._text, self.interval))}]" if self.interval else ""
        return f"{ends} ({self.remark})".lstrip() if self.remark else ends

    def _text(self, number: float) -> str:
        number = round(number, DECIMALS)  # or two sums of the same terms could fall on either side of a tie
        form = {
            "count": ",.1f" if 0 < abs(number) < 1 else ",.0f",
            "number": ",.2f",
            "share": ".2%" if 0 < abs(number) < 0.01 else ".1%",
        }
        return f"{number:{'+' * self.signed}z{form[self.unit]}}"


Cell = Number | str


@dataclass(frozen=True)
class Table:
    name: FileName
    title: str
    note: str
    header: list[str]
    rows: list[list[Cell]]
    meanings: dict[str, str] = field(default_factory=dict)  # of its columns
    folded: bool = False  # a detail, which the reader opens

    def without_blanks(self) -> "Table":
        return self._only([k for k in range(len(self.header)) if any(row[k] != "" for row in self.rows)])

    def in_parts(self, most: int) -> list["Table"]:
        """Tables of at most `most` columns. Each repeats the first, and leaves out its blank rows."""
        rest = range(1, len(self.header))
        if len(rest) < most:
            return [self]
        size = math.ceil(len(rest) / math.ceil(len(rest) / (most - 1)))
        parts = [self._only([0, *rest[start : start + size]]) for start in range(0, len(rest), size)]
        return [replace(part, rows=[row for row in part.rows if any(row[1:])]) for part in parts]

    def is_text(self, column: int) -> bool:
        return all(isinstance(row[column], str) for row in self.rows)

    def _only(self, columns: Sequence[int]) -> "Table":
        header = [self.header[k] for k in columns]
        gone = set(self.header) - set(header)
        meanings = {name: meaning for name, meaning in self.meanings.items() if name not in gone}
        return replace(
            self, header=header, rows=[[row[k] for k in columns] for row in self.rows], meanings=meanings
        )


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
    findings: list[Finding] = field(default_factory=list)  # for the top of the page
    caveat: str = ""  # to be read with the verdicts
    introductions: dict[str, str] = field(default_factory=dict)  # of its sections


class Intervals(NamedTuple):
    """Estimates as cells of a table. With no values, a cell is blank."""

    confidence: float

    def estimate(self, values: BySeed) -> Estimate | None:
        return mean_interval(list(values.values()), self.confidence) if values else None

    def over_seeds(self, values: BySeed, unit: Unit, *, signed: bool = False) -> Cell:
        return self.pooled([("", seed, value, 1) for seed, value in values.items()], unit, signed=signed)

    def pooled(
        self, terms: Sequence[Term], unit: Unit, *, signed: bool = False, least: float = -math.inf
    ) -> Cell:
        """A seed's luck runs through all its tasks, so the tasks are the sample only if there is one seed."""
        if not terms:
            return ""
        tasks, seeds, above, below = zip(*terms, strict=True)
        value, low, high = ratio_interval(above, below, seeds if len(set(seeds)) > 1 else tasks, *self)
        if low is None or high is None:
            return Number(value, unit, None, signed)
        floor = -1.0 if signed else 0.0
        if unit == "share" and floor <= min(above) and max(above) <= 1:
            low, high = max(low, floor), min(high, 1.0)
        return Number(value, unit, (max(low, least), high), signed)


def middle(values: BySeed, unit: Unit) -> Cell:
    return Number(fmean(values.values()), unit) if values else ""


def in_points(gap: Cell) -> str:
    """A difference of two shares, for a sentence, in which "%" would be taken for a ratio."""
    if isinstance(gap, Number) and gap.unit == "share":
        return f"{gap.text} points {gap.beside}".replace("%", "").rstrip()
    return str(gap)


def difference(first: BySeed, second: BySeed) -> BySeed:
    return {seed: value - second[seed] for seed, value in first.items() if seed in second}


def ratio(first: BySeed, second: BySeed) -> BySeed:
    return {seed: value / second[seed] for seed, value in first.items() if second.get(seed)}


def interval_of(estimate: Estimate | None) -> dict[str, float]:
    """For JSON, without what is undefined."""
    return {key: end for key, end in estimate._asdict().items() if end is not None} if estimate else {}


def present(sections: Mapping[str, Sequence[Table | Picture | None]]) -> Sections:
    """Whatever a run leaves undefined is left out."""
    return {title: [item for item in items if item] for title, items in sections.items() if any(items)}
