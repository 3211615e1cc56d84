import numpy as np
import pytest
from scipy import optimize, stats

from episodic_aif.discrete.gaussian import Posterior, fit, free_energy
from episodic_aif.discrete.settings import GaussianPrior
from episodic_aif.errors import UserError

DATA = np.random.default_rng(0).normal(2, 0.7, 20)
PRIOR = GaussianPrior(mean=-1, count=3, shape=2.5, rate=1.5)


def test_free_energy_equals_its_definition_by_quadrature():
    q, alpha = Posterior(1.2, 0.3, 6, 4), 0.4
    mu, tau = np.linspace(-4, 6.4, 301)[:, None], np.linspace(1e-3, 12, 601)
    log_q = stats.norm.logpdf(mu, q.mean, q.variance**0.5) + stats.gamma.logpdf(
        tau, q.shape, scale=1 / q.rate
    )
    log_prior = stats.norm.logpdf(mu, PRIOR.mean, (PRIOR.count * tau) ** -0.5)
    log_prior += stats.gamma.logpdf(tau, PRIOR.shape, scale=1 / PRIOR.rate)
    log_likelihood = sum(stats.norm.logpdf(point, mu, tau**-0.5) for point in DATA)
    wanted = np.average(-log_likelihood + (log_q - log_prior) / alpha, weights=np.exp(log_q))
    assert free_energy(q, DATA, PRIOR, alpha) == pytest.approx(wanted, rel=1e-8)


def test_free_energy_never_rises():
    rng, rise = np.random.default_rng(0), -np.inf
    for _ in range(200):
        count, shape, rate = 10 ** rng.uniform(-1, 2, 3)
        prior = GaussianPrior(mean=rng.normal(0, 3), count=count, shape=shape, rate=rate)
        data = rng.normal(rng.normal(0, 3), rng.uniform(0.1, 5), rng.integers(1, 50))
        descent = fit(data, prior, 10 ** rng.uniform(-3, 3)).free_energies
        assert descent[-1] < descent[0]
        rise = max(rise, np.diff(descent).max() / abs(descent[0]))
    print(f"largest relative rise {rise:.1e}")
    assert rise < 1e-11  # rounding


@pytest.mark.parametrize("alpha", [0.05, 1, 20])
def test_the_updates_end_where_a_general_optimiser_does(alpha):
    def unpack(x):
        return Posterior(x[0], *np.exp(x[1:]))

    best = optimize.minimize(
        lambda x: free_energy(unpack(x), DATA, PRIOR, alpha), np.ones(4), jac="3-point", tol=1e-9
    )
    assert fit(DATA, PRIOR, alpha).posterior == pytest.approx(unpack(best.x), rel=1e-3)


def test_alpha_one_is_textbook_variational_bayes():
    # The known fixed point: the conjugate Normal-Gamma posterior's means, with half a unit more shape.
    n, mean = len(DATA), DATA.mean()
    count, shape = PRIOR.count + n, PRIOR.shape + n / 2
    rate = PRIOR.rate + (n * DATA.var() + PRIOR.count * n * (mean - PRIOR.mean) ** 2 / count) / 2
    centre = (PRIOR.count * PRIOR.mean + n * mean) / count
    q, descent = fit(DATA, PRIOR, 1)
    assert q == pytest.approx(
        (centre, rate / (count * shape), shape + 0.5, rate * (shape + 0.5) / shape), rel=1e-10
    )

    covariance = PRIOR.rate / PRIOR.shape * (np.eye(n) + 1 / PRIOR.count)
    surprise = -stats.multivariate_t.logpdf(DATA, np.full(n, PRIOR.mean), covariance, df=2 * PRIOR.shape)
    assert 0 < descent[-1] - surprise < 0.05


def test_small_alpha_keeps_the_prior():
    q = fit(DATA, PRIOR, 1e-9).posterior
    precision = PRIOR.shape / PRIOR.rate
    assert (q.mean, q.precision, 1 / q.variance) == pytest.approx(
        (PRIOR.mean, precision, PRIOR.count * precision)
    )


def test_large_alpha_gives_maximum_likelihood():
    q, descent = fit(DATA, PRIOR, 1e9)
    mean, spread = stats.norm.fit(DATA)
    assert (q.mean, q.precision) == pytest.approx((mean, spread**-2))
    assert max(q.variance, q.shape / q.rate**2) < 1e-8
    assert descent[-1] == pytest.approx(-stats.norm.logpdf(DATA, mean, spread).sum())


@pytest.mark.parametrize(
    ("data", "alpha", "name"),
    [
        ([], 1, "data"),
        ([[1, 2]], 1, "data"),
        ([np.nan], 1, "data"),
        ([1], 0, "alpha"),
        ([1], np.inf, "alpha"),
    ],
)
def test_bad_input_is_refused_by_name(data, alpha, name):
    with pytest.raises(UserError, match=f"^{name} "):
        fit(data, PRIOR, alpha)
