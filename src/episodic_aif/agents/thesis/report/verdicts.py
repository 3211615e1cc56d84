"""How an effect, measured once for each training seed, becomes a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from episodic_aif.evaluation.report.content import BySeed, Unit, interval_of
from episodic_aif.evaluation.statistics import Estimate

Verdict = Literal["holds", "fails", "undecided"]
Side = Literal["above", "below"]

LEAST_SEEDS = 5
RULE = (
    "An effect is measured within each seed, so comparisons are paired. A part holds if its whole interval "
    "is on the side that it needs, and fails if none of it is. Otherwise, or with fewer than "
    f"{LEAST_SEEDS} seeds, it is undecided. A claim holds if all its parts hold, and fails if any fails. A "
    "difference of two shares is in percentage points."
)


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
        if self.estimate is None or len(self.by_seed) < LEAST_SEEDS:
            return "undecided"
        above, below = self.estimate.above(self.bound), self.estimate.below(self.bound)
        if not (above or below):
            return "undecided"
        return "holds" if above == (self.side == "above") else "fails"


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
                **interval_of(part.estimate),
                "by_seed": part.by_seed,
                "verdict": part.verdict,
            }
            for part in self.parts
        }
        return {"statement": self.statement, "method": self.method, "verdict": self.verdict, "parts": parts}
