"""What a step brings besides the next state."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from episodic_aif.networks.layers import perceptron

USUAL_END_LOGIT = -3.0  # few steps end an episode


class Consequences(NamedTuple):
    outcomes: Tensor  # on the way, in the model's `outcome_scale`, [B, E]
    sight: Tensor  # the preference's evidence on arrival, [B, V]
    velocity: Tensor  # on arrival, in TYPICAL_SPEED, [B, 3]
    decisions: Tensor  # that it lasts, [B]
    end_logit: Tensor  # of the episode ending in it, [B]


class ConsequenceNetwork(nn.Module):
    def __init__(self, inputs: int, width: int, outcomes: int, sights: int) -> None:
        super().__init__()
        self._sizes = [outcomes, sights, 3, 1, 1]
        self.layers = perceptron(inputs, width, sum(self._sizes))

    def forward(self, inputs: Tensor) -> Consequences:
        """The state, the body and the action, [..., S + D + A]."""
        outcomes, sight, velocity, length, end = torch.split(self.layers(inputs), self._sizes, dim=-1)
        return Consequences(outcomes, sight, velocity, 1 + length[..., 0], end[..., 0] + USUAL_END_LOGIT)
