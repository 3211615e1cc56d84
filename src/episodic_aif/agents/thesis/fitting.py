"""Keeping the fitted G close to the exact one while the model changes under it."""

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.thesis.expected_free_energy import FittedTerms
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.modules import NetworkModule
from episodic_aif.agents.thesis.transition import NUM_ACTIONS

ROLLOUT = 6  # plans pass through imagined states, so the samples do too
BATCH_SIZE = 128
LEARNING_RATE = 0.002


@torch.no_grad()
def exact_samples(model: GenerativeModel, starts: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """The fit's inputs and G's exact parts along random rollouts, [B, S] -> [ROLLOUT B, ...] each."""
    curve = model.settings.top_down_precision
    belief = model.believe(starts, starts.new_tensor(curve.d + curve.a * rng.random(len(starts))))
    action = rng.integers(NUM_ACTIONS, size=len(starts))
    inputs, parts = [], []
    for _ in range(ROLLOUT):
        action = np.where(rng.random(len(action)) < 0.5, action, rng.integers(NUM_ACTIONS, size=len(action)))
        taken = torch.as_tensor(action, device=starts.device)
        following, predicted = model.advance(belief, taken, rng if model.g_settings.sample_rollouts else None)
        inputs.append(model.fitted.inputs(belief.state, taken, predicted))
        parts.append(model.exact_parts(belief, taken, rng))
        belief = following
    return torch.cat(inputs), torch.cat(parts)


@torch.no_grad()
def fit_errors(model: GenerativeModel, inputs: Tensor, parts: Tensor) -> dict[str, float]:
    """The mean of each exact term, and how far the fit is from it."""
    exact, fitted = model.terms(parts), model.terms(model.fitted(inputs))
    pairs = dict(zip(exact._fields, zip(exact, fitted, strict=True), strict=True))
    pairs["total"] = exact.total(model.g_settings), fitted.total(model.g_settings)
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
