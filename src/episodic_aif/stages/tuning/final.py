"""The final of a study: its best trials against the project's own settings, paired by fresh seed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from statistics import fmean
from typing import Any

import numpy as np

from episodic_aif.evaluation.statistics import Estimate, mean_interval
from episodic_aif.stages.params import Params

FIRST_SEED = 2000
SEEDS_FOR_A_SWEEP = 5  # chance wins on them all at most once in 32


@dataclass(frozen=True)
class Arm:
    """One set of settings at the full budget."""

    trial: int | None  # that nominated it; None for the project's own
    settings: dict[str, Any]
    values: Sequence[float] = ()  # one for each seed
    error: str = ""
    lead: Estimate | None = None  # over the project's own

    @property
    def name(self) -> str:
        return "defaults" if self.trial is None else f"trial-{self.trial}"

    @property
    def value(self) -> float | None:
        return None if self.error or not self.values else fmean(self.values)

    @property
    def leads(self) -> bool:
        """Surely. A lead that is the same on every seed, as from 0% to 100%, has no interval."""
        if self.lead and self.lead.low is None:
            return self.lead.value > 0 and len(self.values) >= SEEDS_FOR_A_SWEEP
        return bool(self.lead and self.lead.above(0))


@dataclass(frozen=True)
class Final:
    seeds: Sequence[int]
    confidence: float  # of each lead's interval
    defaults: Arm
    finalists: Sequence[Arm]

    @property
    def improved(self) -> bool:
        return self.winner is not self.defaults

    @property
    def winner(self) -> Arm:
        """The best finalist whose lead is sure. Any that finishes beats defaults that cannot."""
        finished = [arm for arm in self.finalists if not arm.error]
        ahead = [arm for arm in finished if self.defaults.error or arm.leads]
        return max(ahead, key=lambda arm: fmean(arm.values), default=self.defaults)


def final_seeds(params: Params) -> list[int]:
    """Neither a trial nor the pipeline has any of them."""
    used = {*params.seeds, *params.tune.seeds}
    return list(islice((seed for seed in count(FIRST_SEED) if seed not in used), params.tune.final_seeds))


def judge(seeds: Sequence[int], defaults: Arm, finalists: Sequence[Arm], confidence: float) -> Final:
    """If no setting matters, a finalist wins with a chance of at most 1 - confidence.

    Only an interval's lower end can make a winner, so two finalists fit in that chance. With more, the
    intervals widen (Bonferroni).
    """
    confidence = 1 - (1 - confidence) * 2 / max(2, len(finalists))
    led = [
        replace(arm, lead=mean_interval(np.subtract(arm.values, defaults.values), confidence))
        if arm.value is not None and defaults.value is not None
        else arm
        for arm in finalists
    ]
    return Final(seeds, confidence, defaults, led)
