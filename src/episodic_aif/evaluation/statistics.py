"""Means with Student's intervals, which keep their coverage down to two seeds, as a bootstrap's do not."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit  # the quantiles of Student's t

ROUNDING = 1e-8  # a standard error below this share of the values' size is only rounding


class Estimate(NamedTuple):
    """It has no interval if there was one value, or if all were equal: neither shows how much they vary."""

    value: float
    low: float | None = None
    high: float | None = None

    def above(self, bound: float) -> bool:
        """Whether it has an interval, and all of that lies above the bound."""
        return self.low is not None and self.low > bound

    def below(self, bound: float) -> bool:
        return self.high is not None and self.high < bound


def mean_interval(values: ArrayLike, confidence: float = 0.95) -> Estimate:
    """The mean of independent values, such as one for each seed. To compare two agents, pass differences."""
    sample = np.asarray(values, float)
    return ratio_interval(sample, np.ones_like(sample), range(sample.size), confidence)


def ratio_interval(
    above: ArrayLike, below: ArrayLike, groups: Sequence[Hashable], confidence: float = 0.95
) -> Estimate:
    """sum(above) / sum(below), where only terms of different groups, such as seeds or tasks, are independent.

    The standard error is that of a ratio in a cluster sample (Cochran 1977, Sampling Techniques, ch. 6).
    """
    terms = np.array([above, below], float)
    if terms.ndim != 2 or not terms.size or not np.isfinite(terms).all():
        raise ValueError("an estimate needs a list of one or more finite values")
    places = {group: place for place, group in enumerate(dict.fromkeys(groups))}
    tops, bottoms = (np.bincount([places[group] for group in groups], each) for each in terms)
    value = float(tops.sum() / bottoms.sum())
    if len(places) == 1:
        return Estimate(value)
    error = np.std(tops - value * bottoms, ddof=1) / np.sqrt(len(places))
    if error <= ROUNDING * np.abs(terms[0]).sum() / len(places):
        return Estimate(value)
    margin = float(stdtrit(len(places) - 1, (1 + confidence) / 2) * error / bottoms.mean())
    return Estimate(value, value - margin, value + margin)
