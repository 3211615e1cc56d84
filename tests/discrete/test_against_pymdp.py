"""docs/discrete.md lists where the definitions differ. Run with -s to see the largest errors."""

import numpy as np
import pytest

from episodic_aif.discrete.agent import infer, learn
from episodic_aif.discrete.inference import exact, mean_field
from episodic_aif.discrete.model import Dirichlet, Model

pytest.importorskip("pymdp")
import jax
from pymdp import algos, control
from pymdp.legacy import control as numpy_control
from pymdp.legacy import inference as numpy_inference
from pymdp.legacy import learning, utils

SEEDS = range(100)
wrap = utils.to_obj_array


def agree(name, ours, theirs):
    error = max(np.abs(np.subtract(a, np.asarray(b))).max() for a, b in zip(ours, theirs, strict=True))
    print(f"{name}: largest error {error:.1e}")
    assert error < 1e-5


@pytest.fixture(scope="module")
def varied(random_model):
    """2 to 8 states, 2 to 6 outcomes, 2 or 3 moves; every other model has zeros."""
    return [random_model(i, 2 + i % 7, 2 + i % 5, 2 + i % 3 // 2, zeros=i % 2 * 0.4) for i in SEEDS]


def stacked(cases):
    """A, the followed policy's B at each step, D and the outcomes. One shape, as JAX compiles per shape."""
    parts = [
        (model.A.mean, np.moveaxis(model.B.mean, 2, 0)[model.policies[policy]], model.D.mean, seen)
        for model, policy, seen in cases
    ]
    return [np.stack(part) for part in zip(*parts, strict=True)]


def test_filtered_states(varied):
    ours, theirs = [], []
    for model, policy, seen in varied:
        prior = model.D.mean
        for t, outcome in enumerate(seen):
            posterior = numpy_inference.update_posterior_states(wrap(model.A.mean), [outcome], wrap(prior))
            moves = model.policies[policy]
            ours.append(infer(model, seen[: t + 1], moves[:t]).states[t])
            theirs.append(posterior[0])
            if t < model.horizon:
                prior = numpy_control.get_expected_states(posterior, wrap(model.B.mean), moves[t:, None])[0][
                    0
                ]
    agree("filtered states", ours, theirs)


def test_smoothed_states_and_evidence(random_model):
    cases = [random_model(i, 5, 4, horizon=3, zeros=i % 2 * 0.4) for i in SEEDS]

    def smooth(A, B, D, seen):
        return algos.hmm_smoother_scan_colstoch(D, B, algos.log_stable(A[seen]))

    with jax.enable_x64():
        evidence, _, _, states, _ = jax.jit(jax.vmap(smooth))(*stacked(cases))
    ours = [[part[policy] for part in exact(model, seen)] for model, policy, seen in cases]
    agree("smoothed states", [posterior[0] for posterior in ours], np.asarray(states))
    agree("F", [posterior[2] for posterior in ours], -np.asarray(evidence))


def test_mean_field_states(random_model):
    # Mean-field F can have several minima, and the two update in a different order. Mixing B with
    # the uniform distribution weakens the coupling between times that causes them.
    cases = []
    for i in SEEDS:
        model, policy, seen = random_model(i, 4, 3)
        softened = Model(model.A.mean, (model.B.mean + 1 / 4) / 2, model.C, model.D.mean, model.policies)
        cases.append((softened, policy, seen))

    def pass_messages(A, B, D, seen):
        return algos.run_vmp([A], [B], [jax.nn.one_hot(seen, 3)], [D], [[0]], [[0]], num_iter=200)[0]

    with jax.enable_x64():
        theirs = np.asarray(jax.jit(jax.vmap(pass_messages))(*stacked(cases)))
    agree("mean-field states", [mean_field(model, seen).states[k] for model, k, seen in cases], theirs)


def test_both_parts_of_g_and_the_policy_posterior(varied):
    ours, utility, information, posteriors = [], [], [], []
    for model, _, seen in varied:
        ours.append(infer(model, seen[:1]))
        A, B, C = wrap(model.A.mean), wrap(model.B.mean), wrap(model.C + 1)
        now = numpy_inference.update_posterior_states(A, [seen[0]], wrap(model.D.mean))
        problem = now, A, B, C, list(model.policies[..., None])
        utility.append(numpy_control.update_posterior_policies(*problem, use_states_info_gain=False)[1])
        information.append(numpy_control.update_posterior_policies(*problem, use_utility=False)[1])
        posteriors.append(numpy_control.update_posterior_policies(*problem, gamma=1.0)[0])
    agree("extrinsic", [-beliefs.expected_free_energy.extrinsic for beliefs in ours], utility)
    agree("information", [-beliefs.expected_free_energy.state_information for beliefs in ours], information)
    agree("policy posterior", [beliefs.policies for beliefs in ours], posteriors)


def test_both_parts_of_g_in_the_jax_interface(random_model):
    cases = [random_model(i, 5, 4, horizon=1, zeros=i % 2 * 0.4) for i in SEEDS]
    ours = [infer(model, seen[:1]) for model, _, seen in cases]

    def parts(A, B, C, now):
        states = control.compute_expected_state([now], [B], [1])
        outcomes = control.compute_expected_obs(states, [A], [[0]])
        return control.compute_expected_utility(outcomes, [C]), control.compute_info_gain(
            states, outcomes, [A], [[0]]
        )

    problems = [
        (m.A.mean, m.B.mean, m.C, beliefs.states[0]) for (m, _, _), beliefs in zip(cases, ours, strict=True)
    ]
    with jax.enable_x64():
        theirs = np.transpose(jax.jit(jax.vmap(parts))(*map(np.stack, zip(*problems, strict=True))))
    agree("both parts, JAX", [-np.array(beliefs.expected_free_energy)[:2, 1] for beliefs in ours], theirs)


def test_learning_of_a_and_d(varied):
    ours, theirs = [], []
    for known, policy, seen in varied:
        a, d = 5 * known.A.mean, 5 * known.D.mean
        model = Model(Dirichlet(a), known.B.mean, known.C, Dirichlet(d), known.policies)
        beliefs = infer(model, seen, model.policies[policy])
        learned = learn(model, beliefs)
        counts = wrap(a)
        for outcome, states in zip(seen, beliefs.states, strict=True):
            counts = learning.update_obs_likelihood_dirichlet(counts, wrap(a), int(outcome), wrap(states))
        ours += [learned.A.counts, learned.D.counts]
        theirs += [counts[0], learning.update_state_prior_dirichlet(wrap(d), wrap(beliefs.states[0]))[0]]
    agree("counts", ours, theirs)
