import math

import numpy as np
import pytest
import torch
from scipy import stats

from episodic_aif.agents.thesis.autoencoder import FrameAutoencoder
from episodic_aif.agents.thesis.expected_free_energy import (
    ExpectedFreeEnergy,
    FittedTerms,
    state_information,
)
from episodic_aif.agents.thesis.habit import habit_divergence, top_down_precision
from episodic_aif.agents.thesis.imagination import Imagination
from episodic_aif.agents.thesis.losses import Stretch, transition_terms
from episodic_aif.agents.thesis.settings import (
    WITHOUT_AIDS,
    ExpectedFreeEnergySettings,
    TopDownPrecision,
)
from episodic_aif.arena.interface import SPHERE_RGB
from episodic_aif.networks.gaussian import Gaussian

GREEN, YELLOW, RED = SPHERE_RGB
FENCE = (166, 186, 204)


def gaussian(mean, variance):
    return Gaussian(torch.tensor(mean, dtype=torch.float32), torch.tensor(variance).log())


def test_kl_and_entropy_agree_with_torch_distributions():
    torch.manual_seed(0)
    q, p = (Gaussian(torch.randn(5, 4), torch.randn(5, 4)) for _ in range(2))
    normal_q, normal_p = (torch.distributions.Normal(g.mean, (g.log_variance / 2).exp()) for g in (q, p))
    standard = torch.distributions.Normal(0, 1)
    torch.testing.assert_close(q.kl(p), torch.distributions.kl_divergence(normal_q, normal_p).sum(-1))
    torch.testing.assert_close(
        q.kl_to_standard(), torch.distributions.kl_divergence(normal_q, standard).sum(-1)
    )
    torch.testing.assert_close(q.entropy(), normal_q.entropy().sum(-1))


def test_states_are_drawn_with_the_variance_divided_by_the_precision():
    prediction = gaussian([[3.0]] * 20_000, [[8.0]] * 20_000)
    draws = prediction.sharpened(torch.full((20_000,), 2.0)).sample(np.random.default_rng(0))
    assert (draws.mean().item(), draws.var().item()) == pytest.approx((3, 4), rel=0.03)


def test_habit_divergence_is_the_kl_from_habit_to_planner():
    habit, planned = [0.7, 0.2, 0.1], [0.2, 0.3, 0.5]
    divergence = habit_divergence(torch.tensor([habit]).log(), torch.tensor([planned, [1, 0, 0]]))
    assert divergence[0].item() == pytest.approx(stats.entropy(habit, planned))
    assert divergence[1].isfinite()


def test_precision_falls_as_habit_and_planner_disagree():
    precision = top_down_precision(torch.tensor([0, 0.5, 50]), TopDownPrecision())
    assert precision.tolist() == pytest.approx([2 / (1 + math.exp(-5)) + 5, 6, 5])


def test_state_information_is_minus_the_mutual_information_of_a_gaussian_channel():
    prior, noise = 4.0, 0.5
    posterior = 1 / (1 / prior + 1 / noise)
    term = state_information(gaussian([[[0.0]]], [[[prior]]]), gaussian([[[1.0]]], [[[posterior]]]))
    assert term.item() == pytest.approx(-0.5 * math.log(1 + prior / noise))


@pytest.mark.parametrize(
    ("by_mask", "nats"),
    [((0.0, 1.0), -math.log(2)), ((0.3, 0.3), 0), ((0.1, 0.9), stats.entropy([0.1, 0.9]) - math.log(2))],
)
def test_parameter_information_is_minus_what_a_pixel_tells_of_the_mask(by_mask, nats):
    pixels = torch.tensor(by_mask).view(2, 1, 1, 1, 1).expand(2, 1, 2, 2, 3)
    assert FrameAutoencoder.parameter_information(pixels).item() == pytest.approx(12 * nats, abs=1e-5)


def test_each_term_has_its_own_weight():
    weights = ExpectedFreeEnergySettings(
        extrinsic_weight=1, state_information_weight=10, parameter_information_weight=100
    )
    assert ExpectedFreeEnergy(*torch.tensor([[1.0], [2.0], [3.0]])).weighted(weights).tolist() == [
        [1, 20, 300]
    ]


def view(colour=FENCE, columns=slice(0), background=FENCE):
    frame = np.full((1, 32, 32, 3), background, np.uint8)
    frame[0, 10:14, columns] = colour
    return torch.tensor(frame) / 255


@pytest.fixture
def make_preference(thesis_model):
    return lambda **settings: thesis_model(expected_free_energy={"preference": settings}).preference


def test_colour_evidence_is_the_log_of_a_pixel_count(make_preference):
    preference = make_preference(focus=None, tolerance=0.03)
    assert preference.evidence(view(YELLOW, slice(5)))[0].tolist() == pytest.approx(
        [0, math.log(21), 0], abs=1e-3
    )


def test_the_default_preference_ranks_views_as_the_task_does(make_preference):
    preference = make_preference()
    views = [view(GREEN, slice(12, 20)), view(GREEN, slice(15, 17)), view(GREEN, slice(4, 6)), view()]
    liking = preference.evidence(torch.cat([*views, view(RED, slice(15, 17))])) @ preference.weights
    assert (liking.diff() < 0).all()
    assert abs(liking[3]) < 0.05, "a view full of fence must be worth nothing"


def test_the_image_preference_is_the_bernoulli_likelihood_of_a_green_view(make_preference):
    seen, green = np.array(FENCE) / 255, GREEN / 255
    expected = 32 * 32 * (green * np.log(seen) + (1 - green) * np.log(1 - seen)).sum()
    evidence = make_preference(kind="image").evidence(view())
    assert evidence.item() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("exponent", "ratio"), [(0, 1), (0.5, math.sqrt(63))])
def test_a_rare_colour_weighs_more_in_the_reconstruction(thesis_model, exponent, ratio):
    network = thesis_model(model={"rarity_exponent": exponent}).autoencoder
    network.calibrate(view(GREEN, slice(4)))  # 16 of 1024 pixels
    network.decode = lambda state: torch.zeros(1, 32, 32, 3)  # every channel then costs ln 2
    green, fence, mixed = (
        network.reconstruction_error(None, frame).item()
        for frame in (view(background=GREEN), view(), view(GREEN, slice(4)))
    )
    assert green / fence == pytest.approx(ratio, rel=1e-4)
    assert mixed == pytest.approx(3072 * math.log(2), rel=1e-4)


def test_standardising_leaves_the_fit_as_it_was():
    fitted, inputs = FittedTerms(2, 3, 5), torch.randn(7, 9)
    before = fitted(inputs)
    fitted.standardise(100 + 30 * torch.randn(50, 5))
    torch.testing.assert_close(fitted(inputs), before, atol=1e-4, rtol=0)


@torch.no_grad()
@pytest.mark.parametrize("unroll", [1, 3])
def test_the_tem_model_learns_from_the_steps_that_a_plan_would_take(thesis_model, unroll):
    """Each starts from the true state, or else from the last prediction, and the context is carried on."""
    model = thesis_model(model={"unroll": unroll, "dropout": 0}, timescale="subjective")
    torch.manual_seed(0)
    states, body = Gaussian(*torch.randn(2, 4, 2, model.settings.state_size)), torch.randn(4, 2, 6)
    actions, lengths = torch.tensor([[0, 2], [1, 2], [2, 0]]), torch.tensor([[1.0, 2], [4, 1], [3, 3]])
    nothing, real = torch.zeros(3, 2, 3), torch.ones(3, 2, dtype=bool)
    stretch = Stretch(states, body, actions, lengths, nothing, nothing, ~real, real)
    learned = transition_terms(model, stretch, np.random.default_rng(0)).kl

    belief = model.believe(states.mean[0], body[0])
    for jump in range(3):
        predicted, context = model.predict(belief, actions[jump], lengths[jump], None)
        torch.testing.assert_close(learned[jump], states.take(jump + 1).kl(predicted))
        state = states.mean[jump + 1] if unroll == 1 else predicted.mean
        belief = belief._replace(state=state, body=body[jump + 1], context=context)


@torch.no_grad()
@pytest.mark.parametrize("timescale", ["objective", "subjective"])
def test_the_exact_g_of_a_certain_model_is_that_of_its_one_prediction(thesis_model, timescale):
    exact = WITHOUT_AIDS["expected_free_energy"] | {"fitted": False, "preference": {"kind": "image"}}
    exact |= {"state_information_weight": 1, "parameter_information_weight": 1}
    settings = WITHOUT_AIDS["model"] | {"dropout": 0}
    model = thesis_model(model=settings, expected_free_energy=exact, timescale=timescale)
    states, action = 5 * torch.randn(70, model.settings.state_size), torch.arange(70) % 3  # several chunks
    belief = model.believe(states, torch.zeros(70, 6), torch.full((70,), 1e12))
    world = Imagination(model, np.random.default_rng(0))
    terms = ExpectedFreeEnergy(*torch.tensor(world.step(world.latent(belief), action.numpy()).terms).T)

    step = model.advance(belief, action, None)
    pixels = model.autoencoder.decode(step.following.state).sigmoid()
    torch.testing.assert_close(terms.extrinsic, -model.preference.evidence(pixels)[:, 0])
    information = model.autoencoder.encode(pixels).entropy() - step.predicted.entropy()
    torch.testing.assert_close(terms.state_information, information)
    assert terms.parameter_information.abs().max() < 1e-3
