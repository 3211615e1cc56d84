"""Bounded rationality: a Gaussian's mean mu and precision tau, inferred at a price on changing one's mind.

F = -E ln p(data | mu, tau) + KL[q(mu) q(tau) || prior] / alpha. Multiplied by alpha, this is ordinary
variational Bayes with each data point counted alpha times, which gives the updates.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, gammaln

from episodic_aif.discrete import checks
from episodic_aif.discrete.settings import GaussianPrior

MAX_SWEEPS = 100_000


class Posterior(NamedTuple):
    """q(mu) = N(mean, variance) and q(tau) = Gamma(shape, rate)."""

    mean: float
    variance: float
    shape: float
    rate: float

    @property
    def precision(self) -> float:
        """E tau."""
        return self.shape / self.rate

    def squared_error(self, points: np.ndarray | float) -> float:
        """The sum of E (point - mu)^2."""
        return float(np.sum((points - self.mean) ** 2 + self.variance))


class Fit(NamedTuple):
    posterior: Posterior
    free_energies: list[float]  # at the start, then after each update of q(mu) or of q(tau)


def free_energy(q: Posterior, data: np.ndarray, prior: GaussianPrior, alpha: float) -> float:
    log_precision = digamma(q.shape) - np.log(q.rate)  # E ln tau
    inaccuracy = (len(data) * (np.log(2 * np.pi) - log_precision) + q.precision * q.squared_error(data)) / 2
    mean_divergence = (  # E KL[q(mu) || p(mu | tau)]
        prior.count * q.precision * q.squared_error(prior.mean)
        - np.log(prior.count * q.variance)
        - log_precision
        - 1
    ) / 2
    precision_divergence = (  # KL[q(tau) || p(tau)]
        (q.shape - prior.shape) * digamma(q.shape)
        - gammaln(q.shape)
        + gammaln(prior.shape)
        + prior.shape * np.log(q.rate / prior.rate)
        + q.precision * (prior.rate - q.rate)
    )
    return float(inaccuracy + (mean_divergence + precision_divergence) / alpha)


def fit(data: ArrayLike, prior: GaussianPrior, alpha: float) -> Fit:
    """Minimise F over q(mu) and q(tau) in turn, from the prior until they settle."""
    points = checks.numbers("data", data, ("samples",))
    checks.positive("alpha", alpha)
    alpha = float(alpha)
    count = prior.count + alpha * len(points)
    mean = float(prior.count * prior.mean + alpha * points.sum()) / count
    # The extra half is the sqrt(tau) in p(mu | tau).
    shape = prior.shape + (alpha * len(points) + 1) / 2

    q = Posterior(prior.mean, prior.rate / (prior.count * prior.shape), prior.shape, prior.rate)
    free_energies = [free_energy(q, points, prior, alpha)]
    for _ in range(MAX_SWEEPS):
        before = q
        q = q._replace(mean=mean, variance=1 / (count * q.precision))
        free_energies.append(free_energy(q, points, prior, alpha))
        spread = alpha * q.squared_error(points) + prior.count * q.squared_error(prior.mean)
        q = q._replace(shape=shape, rate=prior.rate + spread / 2)
        free_energies.append(free_energy(q, points, prior, alpha))
        if np.allclose(q, before, rtol=1e-12, atol=0):
            break
    return Fit(q, free_energies)
