"""The free energy that each network learns to lower. The habit's is in habit.py."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, huber_loss

from episodic_aif.agents.thesis.consequences import Consequences
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.networks.gaussian import Gaussian

# How much each squared error counts, beside the nats of the state's KL.
OUTCOME_PRECISION, SIGHT_PRECISION, VELOCITY_PRECISION = 10.0, 1.0, 2.0


class Stretch(NamedTuple):
    """T steps or jumps that were really taken, from each of B starts."""

    states: Gaussian  # Q(s), [T + 1, B, S]
    body: Tensor  # [T + 1, B, 3 + A]
    action: Tensor  # int [T, B]
    decisions: Tensor  # that each lasted, [T, B]
    outcomes: Tensor  # [T, B, E]
    sight: Tensor  # on arrival, [T, B, V]
    terminated: Tensor  # bool [T, B]
    real: Tensor  # bool [T, B]: false for the padding after an episode's end


class AutoencoderTerms(NamedTuple):
    total: Tensor  # [B]
    reconstruction: Tensor  # [B]: -E ln P(o|s)
    standard_kl: Tensor  # [B]: KL[Q(s) || N(0, I)]


class TransitionTerms(NamedTuple):
    loss: Tensor  # [T, B], and zero for padding
    kl: Tensor  # [T, B]
    first: Gaussian  # the prediction of the first step, [B, S]


def autoencoder_terms(
    model: GenerativeModel,
    pixels: Tensor,
    posterior: Gaussian,
    predicted: Gaussian,
    mix: float,
    rng: np.random.Generator,
) -> AutoencoderTerms:
    """Eq. 39: -E ln P(o|s) + g KL[Q(s) || transition] + (1 - g) KL[Q(s) || N(0, I)], with g = `mix`."""
    reconstruction = model.autoencoder.reconstruction_error(posterior.sample(rng), pixels)
    standard_kl = posterior.kl_to_standard()
    complexity = mix * posterior.kl(predicted.detach()) + (1 - mix) * standard_kl
    total = model.settings.likelihood_precision * reconstruction + complexity
    return AutoencoderTerms(total, reconstruction, standard_kl)


def transition_terms(model: GenerativeModel, stretch: Stretch, rng: np.random.Generator) -> TransitionTerms:
    """Eq. 26b, KL[Q(s') || P(s'|s, a)], at each step. Every `unroll` steps it starts from a true state."""
    truth, settings = stretch.states.detach(), model.settings
    belief, states, predictions = model.believe(truth.mean[0], stretch.body[0]), [], []
    for step, action in enumerate(stretch.action):
        states.append(belief.state)
        predicted, context = model.predict(belief, action, stretch.decisions[step], rng)
        predictions.append(predicted)
        state = predicted.mean if (step + 1) % settings.unroll else truth.mean[step + 1]
        belief = belief._replace(state=state, body=stretch.body[step + 1], context=context)

    predicted = Gaussian.stack(predictions)
    kl = truth.take(slice(1, None)).kl_by_dimension(predicted)  # [T, B, S]
    loss = (kl * (settings.variance_weighting * predicted.log_variance.detach()).exp()).sum(-1)
    if expected := model.expect(torch.stack(states), stretch.body[:-1], stretch.action):
        loss = loss + _consequence_error(expected, stretch)
    return TransitionTerms(loss * stretch.real, kl.sum(-1), predictions[0])


def _consequence_error(expected: Consequences, stretch: Stretch) -> Tensor:
    """[T, B]. Where the episode ended, only the outcomes and the ending itself count."""
    outcomes = OUTCOME_PRECISION * (expected.outcomes - stretch.outcomes).square().sum(-1)
    ending = binary_cross_entropy_with_logits(
        expected.end_logit, stretch.terminated.float(), reduction="none"
    )
    arrival = (
        SIGHT_PRECISION * (expected.sight - stretch.sight).square().sum(-1)
        + VELOCITY_PRECISION * (expected.velocity - stretch.body[1:, :, :3]).square().sum(-1)
        + huber_loss(expected.decisions, stretch.decisions, reduction="none")
    )
    return outcomes + ending + arrival * ~stretch.terminated
