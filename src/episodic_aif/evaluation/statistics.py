"""Summaries over training seeds, after Agarwal et al. 2021 (arXiv:2108.13264)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    """An interquartile mean and its interval."""

    value: float
    low: float
    high: float


def interquartile_mean(values: ArrayLike, axis: int = 0) -> np.ndarray:
    """The mean without the lowest and highest quarters, rounded down: of five values, the middle three."""
    ordered = np.sort(np.moveaxis(np.asarray(values, float), axis, 0), axis=0)
    cut = len(ordered) // 4
    return ordered[cut : len(ordered) - cut].mean(0)


def bootstrap_interval(
    values: ArrayLike, resamples: int = 10_000, confidence: float = 0.95, seed: int = 0
) -> Estimate:
    """The interquartile mean of one value for each training seed, with its percentile bootstrap interval.

    To compare two agents paired by seed, pass their differences. The order of the values does not matter.
    """
    ordered = np.sort(np.asarray(values, float))
    if ordered.ndim != 1 or not len(ordered) or not np.isfinite(ordered).all():
        raise ValueError("a bootstrap needs one finite value for each of one or more seeds")
    resampled = np.random.default_rng(seed).choice(ordered, (len(ordered), resamples))
    low, high = np.quantile(interquartile_mean(resampled), [(1 - confidence) / 2, (1 + confidence) / 2])
    return Estimate(float(interquartile_mean(ordered)), float(low), float(high))
