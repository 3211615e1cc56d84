"""What the small networks of `tem-value` and its peers are built from."""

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
