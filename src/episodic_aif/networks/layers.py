"""What the small networks of several families are built from."""

import numpy as np
import torch
from torch import nn

TYPICAL_SPEED = 10.0  # velocities enter in this unit
MIRRORED_VELOCITY = np.array([-1, 1, 1], np.float32)


def hidden_layer(inputs: int, width: int) -> tuple[nn.Module, ...]:
    return nn.Linear(inputs, width), nn.LayerNorm(width), nn.ReLU()


def perceptron(inputs: int, width: int, outputs: int) -> nn.Sequential:
    last = nn.Linear(width, outputs)
    with torch.no_grad():  # so that it starts by expecting nothing
        last.weight.mul_(0.05)
        last.bias.zero_()
    return nn.Sequential(*hidden_layer(inputs, width), *hidden_layer(width, width), last)


class Futures(nn.Sequential):
    """The discounted evidence to come, if each action is followed by each policy: [B, D] -> [B, P, A, E]."""

    def __init__(self, inputs: int, width: int, policies: int, actions: int, evidence: int) -> None:
        super().__init__(*perceptron(inputs, width, policies * (1 + actions) * evidence))
        self.shape = (policies, 1 + actions, evidence)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        output = super().forward(inputs).view(len(inputs), *self.shape)
        shared, advantage = output[:, :, :1], output[:, :, 1:]
        return shared + advantage - advantage.mean(2, keepdim=True)
