"""How an effect, measured once for each training seed, becomes a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from episodic_aif.evaluation.report.scores import BySeed
from episodic_aif.evaluation.statistics import Estimate, bootstrap_interval

Verdict = Literal["holds", "fails", "undecided"]
Unit = Literal["count", "share", "number"]
Side = Literal["above", "below"]

LEAST_SEEDS = 5


class Bootstrap(NamedTuple):
    resamples: int
    confidence: float

    def estimate(self, values: BySeed) -> Estimate | None:
        return bootstrap_interval(list(values.values()), self.resamples, self.confidence) if values else None


def interval_of(values: BySeed, estimate: Estimate | None) -> dict[str, float]:
    """For JSON. One seed gives a value but no interval, and none gives neither."""
    if estimate is None:
        return {}
    return estimate._asdict() if len(values) > 1 else {"value": estimate.value}


@dataclass(frozen=True)
class Part:
    """A statement that an effect lies above or below a bound."""

    key: str
    statement: str
    effect: str  # what `by_seed` holds, in words
    unit: Unit
    side: Side
    bound: float
    by_seed: BySeed  # without the seeds for which the effect is undefined
    estimate: Estimate | None

    @property
    def verdict(self) -> Verdict:
        """The statement is strict, so an interval that is all on the bound fails it."""
        if self.estimate is None or len(self.by_seed) < LEAST_SEEDS:
            return "undecided"
        sign = 1 if self.side == "above" else -1
        margins = [sign * (end - self.bound) for end in (self.estimate.low, self.estimate.high)]
        return "holds" if min(margins) > 0 else "fails" if max(margins) <= 0 else "undecided"


@dataclass(frozen=True)
class Claim:
    key: str
    statement: str
    method: str
    parts: Sequence[Part]

    @property
    def verdict(self) -> Verdict:
        verdicts = {part.verdict for part in self.parts}
        return "fails" if "fails" in verdicts else "holds" if verdicts == {"holds"} else "undecided"

    def as_json(self) -> dict[str, Any]:
        parts = {
            part.key: {
                "statement": part.statement,
                "effect": part.effect,
                "holds_if": {part.side: part.bound},
                **interval_of(part.by_seed, part.estimate),
                "by_seed": part.by_seed,
                "verdict": part.verdict,
            }
            for part in self.parts
        }
        return {"statement": self.statement, "method": self.method, "verdict": self.verdict, "parts": parts}
