"""Keeping the fitted G close to the exact one while the model changes under it."""

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.thesis.expected_free_energy import ExpectedFreeEnergy, FittedTerms
from episodic_aif.agents.thesis.generative import Belief, GenerativeModel
from episodic_aif.training.learner import NetworkModule

ROLLOUT = 6  # plans pass through imagined states, so the samples do too
BATCH_SIZE = 128
LEARNING_RATE = 0.002


@torch.no_grad()
def exact_samples(model: GenerativeModel, belief: Belief, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """The fit's inputs and G's exact parts along random rollouts from B beliefs, [ROLLOUT B, ...] each."""
    curve, count, actions = model.settings.top_down_precision, len(belief.state), model.task.num_actions
    belief = belief._replace(precision=belief.state.new_tensor(curve.d + curve.a * rng.random(count)))
    action = rng.integers(actions, size=count)
    inputs, parts = [], []
    for _ in range(ROLLOUT):
        action = np.where(rng.random(count) < 0.5, action, rng.integers(actions, size=count))
        taken = model.tensor(action)
        step = model.advance(belief, taken, rng if model.g_settings.sample_rollouts else None)
        inputs.append(model.fitted.inputs(belief.state, taken, step.predicted))
        parts.append(model.exact_parts(belief, taken, rng))
        belief = step.following
    return torch.cat(inputs), torch.cat(parts)


@torch.no_grad()
def fit_errors(model: GenerativeModel, inputs: Tensor, parts: Tensor) -> dict[str, float]:
    """The mean of each exact term, and how far the fit is from it."""
    exact, fitted = (
        ExpectedFreeEnergy(-(each[:, :-2] @ model.preference.weights), each[:, -2], each[:, -1])
        for each in (parts, model.fitted(inputs))
    )
    pairs = dict(zip(exact._fields, zip(exact, fitted, strict=True), strict=True))
    report = {}
    for name, (truth, estimate) in pairs.items():
        squared_error = (truth - estimate).square().mean()
        report[f"G/{name}"] = truth.mean().item()
        report[f"fitted_G/{name}_rmse"] = squared_error.sqrt().item()
        report[f"fitted_G/{name}_r2"] = (1 - squared_error / truth.var().clamp(min=1e-12)).item()
    return report


class FittedTermsModule(NetworkModule):
    network: FittedTerms

    def __init__(self, network: FittedTerms) -> None:
        super().__init__(network, LEARNING_RATE)

    def refit(self, inputs: Tensor, parts: Tensor, updates: int, rng: np.random.Generator) -> None:
        """Least squares on standardised parts, at a learning rate that falls to zero."""
        self.network.standardise(parts)
        for update in range(updates):
            self.optimiser.param_groups[0]["lr"] = self.learning_rate * (1 - update / updates)
            rows = torch.from_numpy(rng.integers(len(inputs), size=BATCH_SIZE))
            ((self.network(inputs[rows]) - parts[rows]) / self.network.scale).square().mean().backward()
            self.optimiser.step()
            self.optimiser.zero_grad()
