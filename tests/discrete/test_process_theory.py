import itertools

import numpy as np
import pytest
from scipy.special import entr, softmax

from episodic_aif.discrete.agent import (
    fulfilling_move,
    infer,
    learn,
    most_probable_move,
    policy_posterior,
    run_trial,
)
from episodic_aif.discrete.expected_free_energy import imagine
from episodic_aif.discrete.inference import exact, mean_field
from episodic_aif.discrete.model import Dirichlet, Model
from episodic_aif.errors import UserError

STAY_OR_SWAP = np.stack([np.eye(2), np.eye(2)[::-1]], axis=-1)
GOOD = {"A": np.eye(2), "B": STAY_OR_SWAP, "C": [0, 0], "D": [0.5, 0.5], "policies": [[0], [1]]}


@pytest.mark.parametrize("seed", range(10))
def test_inference_equals_a_sum_over_every_path(random_model, seed):
    model, policy, seen = random_model(seed, 3, 3, horizon=3, zeros=seed % 2 * 0.4)
    A, B, D = model.A.mean, model.B.mean, model.D.mean
    joint = np.zeros((3,) * 4)
    for path in np.ndindex(joint.shape):
        steps = B[path[1:], path[:-1], model.policies[policy]]
        joint[path] = D[path[0]] * steps.prod() * A[seen, path].prod()

    posterior = exact(model, seen)
    assert posterior.free_energy[policy] == pytest.approx(-np.log(joint.sum()))
    joint /= joint.sum()
    assert posterior.states[policy] == pytest.approx(
        np.array([np.einsum(f"abcd->{t}", joint) for t in "abcd"])
    )
    pairs = np.array([np.einsum(f"abcd->{pair}", joint) for pair in ("ba", "cb", "dc")])
    assert posterior.transitions[policy] == pytest.approx(pairs)


@pytest.mark.parametrize("seed", range(10))
def test_mean_field_free_energy_descends_to_a_bound_on_surprise(random_model, seed):
    model, _, seen = random_model(seed, 4, 3)
    descent = np.array([mean_field(model, seen, sweeps).free_energy for sweeps in (0, 1, 2, 50)])
    assert (np.diff(descent, axis=0) <= 1e-12).all()
    assert (descent[-1] > exact(model, seen).free_energy).all()


def test_mean_field_is_exact_when_times_are_independent(random_model):
    model, _, seen = random_model(0, 4, 3)
    forgetful = model.B.mean[:, :1].repeat(4, axis=1)
    model = Model(model.A.mean, forgetful, model.C, model.D.mean, model.policies)
    for approximate, true in zip(mean_field(model, seen), exact(model, seen), strict=True):
        assert approximate == pytest.approx(true)


def test_moves_that_are_not_given_are_inferred_by_bayes_rule():
    model = Model(**GOOD | {"A": [[0.9, 0.1], [0.1, 0.9]], "D": [1, 0]})
    assert infer(model, [0, 1]).policies == pytest.approx([0.1, 0.9])
    assert infer(model, [0, 1], moves=[0]).policies == pytest.approx([1, 0])


def test_precision_is_where_the_papers_iteration_ends():
    rng = np.random.default_rng(0)
    for _ in range(20):
        F, G, rate = rng.random(5), rng.random(5), 1.0
        for _ in range(100):
            q = softmax(-F - G / rate)
            rate = 1 + (q - softmax(-G / rate)) @ G
        policies, precision = policy_posterior(F, G, 1.0)
        assert precision == pytest.approx(1 / rate)
        assert policies == pytest.approx(q)


def test_precision_stays_positive_where_the_first_iteration_would_not():
    F, G = np.array([0] + [50] * 200), np.array([0.0] + [3] * 200)
    assert 1 + (softmax(-F - G) - softmax(-G)) @ G < 0
    q, precision = policy_posterior(F, G, 1.0)
    assert precision > 1
    assert 1 / precision == pytest.approx(1 + (q - softmax(-precision * G)) @ G)


def test_parameter_information_equals_a_monte_carlo_estimate():
    a, b = np.array([[0.5, 3], [2, 1]]), np.array([[[1, 4], [0.3, 2]], [[2, 1], [0.7, 5]]])
    rng = np.random.default_rng(0)

    def information(counts):
        draws = rng.dirichlet(counts, 100_000)
        return entr(draws.mean(0)).sum() - entr(draws).sum(1).mean()

    model = Model(**GOOD | {"A": Dirichlet(a), "B": Dirichlet(b)})
    now = np.array([0.3, 0.7])
    (following,), terms = imagine(model, now[None], np.array([1]))
    wanted = sum(following[s] * information(a[:, s]) + now[s] * information(b[:, s, 1]) for s in range(2))
    assert -terms.parameter_information[0] == pytest.approx(wanted, abs=3e-3)


def test_the_log_of_a_learned_matrix_is_its_expectation():
    draws = np.random.default_rng(0).dirichlet([1, 3], 100_000)
    assert Model(**GOOD | {"D": Dirichlet([1, 3])}).D.log == pytest.approx(np.log(draws).mean(0), abs=0.01)


def live(model, truth, trials, choose=most_probable_move):
    rng = np.random.default_rng(0)

    def see(distribution):
        nonlocal state
        state = rng.choice(truth.num_states, p=distribution)
        return rng.choice(truth.num_outcomes, p=truth.A.mean[:, state])

    state = 0
    for _ in range(trials):
        trial = run_trial(model, see(truth.D.mean), lambda move: see(truth.B.mean[:, state, move]), choose)
        model = learn(model, trial.beliefs[-1])
    return model


def test_an_agent_learns_b_and_d():
    B = np.array([[[0.9, 0.2], [0.3, 0.7]], [[0.1, 0.8], [0.7, 0.3]]])
    known = GOOD | {"B": B, "D": [0.8, 0.2], "policies": list(itertools.product(range(2), repeat=3))}
    naive = Model(**known | {"B": Dirichlet(np.ones((2, 2, 2))), "D": Dirichlet([1, 1])})
    learned = live(naive, Model(**known), 200)
    assert learned.B.counts.sum() == pytest.approx(8 + 3 * 200)
    # The agent chooses its own data, so some columns are known far better than others.
    visits = learned.B.counts.sum(0) - 2
    assert (visits > 0).all()
    assert (abs(learned.B.mean - B) < 3 * np.sqrt(B * (1 - B) / visits)).all()
    assert learned.D.mean == pytest.approx([0.8, 0.2], abs=0.08)


def test_of_two_moves_that_look_alike_the_agent_tries_the_less_familiar():
    for novel in range(2):
        counts = np.full((2, 2, 2), 50.0)
        counts[..., novel] = 1
        model = Model(**GOOD | {"B": Dirichlet(counts)})
        assert most_probable_move(model, infer(model, [0])) == novel


def test_an_agent_learns_a():
    known = GOOD | {"A": np.array([[0.8, 0.3], [0.2, 0.7]]), "D": [1, 0], "policies": [[1, 0, 1]]}
    learned = live(Model(**known | {"A": Dirichlet(np.full((2, 2), 1e-3))}), Model(**known), 100)
    assert learned.A.mean == pytest.approx(known["A"], abs=0.08)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("inference", [exact, mean_field])
@pytest.mark.parametrize("seed", range(5))
def test_zeros_give_no_nan_even_after_impossible_outcomes(random_model, inference, seed):
    known, _, _ = random_model(seed, 4, 3, zeros=0.9)
    a, b, d = (Dirichlet(matrix.mean) for matrix in (known.A, known.B, known.D))
    for model in (known, Model(a, b, known.C, d, known.policies)):
        for first, later in itertools.product(range(3), repeat=2):
            trial = run_trial(model, first, lambda _, later=later: later, fulfilling_move, inference)
            for beliefs in trial.beliefs:
                assert all(np.isfinite(part).all() for part in (*beliefs.past, *beliefs.expected_free_energy))
                assert 0 < beliefs.precision < np.inf
                assert beliefs.states.sum(1) == pytest.approx(1)
            assert np.array_equal(learn(model, beliefs).A.mean == 0, known.A.mean == 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"A": [0.5, 0.5]}, r"^A must have shape \[outcomes, states\], not \[2\]"),
        ({"A": [[1, 0.5], [0, 0.4]]}, r"^column A\[:, 1\] sums to 0.9; it must sum to 1"),
        ({"A": [[1.5, 0], [-0.5, 1]]}, "^A holds a negative"),
        ({"A": [[1, np.nan], [0, 1]]}, "^A holds NaN"),
        ({"A": [[1, 0], [0]]}, "^A must be a rectangular"),
        ({"A": Dirichlet([[1, 0], [1, 0]])}, r"^column A\[:, 1\] sums to 0"),
        ({"B": np.full((3, 3, 2), 1 / 3)}, r"^B must have shape \[2, 2, moves\]"),
        ({"B": STAY_OR_SWAP * [1, 2]}, r"^column B\[:, 0, 1\] sums to 2"),
        ({"C": [0, 0, 0]}, r"^C must have shape \[2\]"),
        ({"C": [0, -np.inf]}, "^C holds NaN or infinity"),
        ({"D": [1]}, "^D must have shape"),
        ({"D": [0.5, 0.6]}, "^D sums to 1.1"),
        ({"policies": [[2]]}, "^policies must hold whole numbers from 0 to 1"),
        ({"policies": [[]]}, "^policies must have shape"),
        ({"precision_rate": np.nan}, "^precision_rate must be positive"),
    ],
)
def test_a_bad_model_is_refused_by_name(change, message):
    with pytest.raises(UserError, match=message):
        Model(**GOOD | change)


@pytest.mark.parametrize(
    ("outcomes", "moves", "message"),
    [
        ([], [], "outcomes must have shape"),
        ([-1], [], "outcomes must hold whole numbers"),
        ([0, 0, 0], [], "a trial has only 2"),
        ([0], [0], "moves must be shorter"),
        ([0, 0], [1], "no policy begins"),
    ],
)
def test_a_bad_history_is_refused(outcomes, moves, message):
    with pytest.raises(UserError, match=message):
        infer(Model(**GOOD | {"policies": [[0]]}), outcomes, moves)
