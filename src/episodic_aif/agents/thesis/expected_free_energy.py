"""The three terms of expected free energy (eq. 23), and the small network that is fitted to them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from episodic_aif.agents.thesis.settings import ExpectedFreeEnergySettings
from episodic_aif.agents.thesis.transition import with_action
from episodic_aif.networks.gaussian import Gaussian


class ExpectedFreeEnergy(NamedTuple):
    """G of one imagined step, in nats. Lower is better."""

    extrinsic: Tensor  # [B]: -E ln P(o)
    state_information: Tensor  # [B]: E H(s|o) - H(s)
    parameter_information: Tensor  # [B]: E H(o|s, theta) - E H(o|s)

    def weighted(self, settings: ExpectedFreeEnergySettings) -> Tensor:
        """[B, 3], which add up to G."""
        weights = [getattr(settings, f"{name}_weight") for name in self._fields]
        return torch.stack(self, dim=1) * self.extrinsic.new_tensor(weights)


def state_information(predicted: Gaussian, re_encoded: Gaussian) -> Tensor:
    """E H(s|o) - H(s): below zero where seeing the frame would sharpen the state. [M, B, S] -> [B]."""
    return (re_encoded.entropy() - predicted.entropy()).mean(0)


class FittedTerms(nn.Module):
    """Gives the parts of G from a step's states alone, without decoding them.

    There is an output for each term. The extrinsic one is split by colour, so that the
    preference's weights can change without a refit.
    """

    offset: Tensor
    scale: Tensor

    def __init__(self, state_size: int, actions: int, parts: int, width: int = 128) -> None:
        super().__init__()
        self.actions = actions
        self.hidden = nn.Sequential(
            nn.Linear(3 * state_size + actions, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.output = nn.Linear(width, parts)
        self.register_buffer("offset", torch.zeros(parts))
        self.register_buffer("scale", torch.ones(parts))

    def inputs(self, state: Tensor, action: Tensor, predicted: Gaussian) -> Tensor:
        """[B, S], int [B], [B, S] -> [B, 3 S + A]."""
        change = with_action(predicted.mean - state, action, self.actions)
        return torch.cat([predicted.mean, predicted.log_variance / 4, change], dim=-1)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addcmul(self.offset, self.output(self.hidden(inputs)), self.scale)

    @torch.no_grad()
    def standardise(self, parts: Tensor) -> None:
        """Adopt the mean and spread of new targets [B, parts], leaving the outputs as they are."""
        offset, scale = parts.mean(0), parts.std(0).clamp(min=0.1)
        self.output.weight.mul_((self.scale / scale)[:, None])
        self.output.bias.mul_(self.scale).add_(self.offset - offset).div_(scale)
        self.offset.copy_(offset)
        self.scale.copy_(scale)
