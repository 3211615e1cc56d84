import itertools

import numpy as np
import pytest

from episodic_aif.discrete.model import Model


@pytest.fixture(scope="session")
def random_model():
    """A seeded model with every policy, and a trial that it could have produced under `policy`."""

    def make(seed, states, outcomes, moves=2, horizon=2, zeros=0.0):
        rng = np.random.default_rng(seed)

        def columns(*shape):
            weights = rng.exponential(size=shape)
            weights *= (rng.random(shape) >= zeros) | (weights == weights.max(0))
            return weights / weights.sum(0)

        A, B, D = columns(outcomes, states), columns(states, states, moves), columns(states)
        policies = list(itertools.product(range(moves), repeat=horizon))
        policy = rng.integers(len(policies))
        path = [rng.choice(states, p=D)]
        for move in policies[policy]:
            path.append(rng.choice(states, p=B[:, path[-1], move]))
        seen = np.array([rng.choice(outcomes, p=A[:, state]) for state in path])
        return Model(A, B, rng.normal(0, 2, outcomes), D, policies), policy, seen

    return make
