"""A peer's senses, and the network that reads them. Axes: B batch, D stacked decisions, A actions."""

from collections.abc import Callable

import gymnasium
import numpy as np
import torch
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from episodic_aif.agents.peers.settings import PeerSettings
from episodic_aif.agents.value.model import MIXING_GAIN, TYPICAL_SPEED, hidden_layer, rarity_gain
from episodic_aif.arena.interface import FORWARD, LEFT, RIGHT
from episodic_aif.networks.palette import Palette

ACTIONS, BODY, WIDTH = 3, 6, 128
MIRRORED_ACTION = np.array([FORWARD, RIGHT, LEFT])
LEVELS_PER_SPEED = 4  # a velocity is stored in bytes, like the rest


class Senses:
    """The last few views, each with the velocity and the action before it, as one row of bytes."""

    def __init__(self, settings: PeerSettings, palette: Palette) -> None:
        self.settings, self.palette = settings, palette
        self.stacked, self.action = np.zeros((0, settings.stack, 0), np.uint8), np.zeros(0, int)

    def observe(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        if first.all():
            self.action = np.zeros(len(frames), int)
        self.action[first] = ACTIONS  # none yet
        view = self.palette.tally(frames) if self.settings.view == "tallies" else frames.swapaxes(1, 2)
        speeds = (128 + LEVELS_PER_SPEED * velocity).round().clip(0, 255)
        parts = view.reshape(len(frames), -1), speeds, np.eye(ACTIONS + 1, ACTIONS)[self.action]
        latest = np.hstack([part.astype(np.uint8) for part in parts])[:, None]
        earlier = latest.repeat(self.settings.stack - 1, 1)
        if not first.all():
            earlier[~first] = self.stacked[~first, 1:]
        self.stacked = np.hstack([earlier, latest])
        return self.stacked.reshape(len(frames), -1)

    def carry_out(self, chosen: np.ndarray) -> np.ndarray:
        reversal = (MIRRORED_ACTION[chosen] == self.action) & self.settings.forbid_reversal
        self.action = np.where(reversal, FORWARD, chosen)
        return self.action.copy()


class PeerNetwork(BaseFeaturesExtractor):
    """The whole network, [B, bytes] -> [B, A + 1]: a logit or advantage for each action, then the value."""

    def __init__(
        self, space: gymnasium.Space, settings: PeerSettings, palette: Palette, frequency: Tensor
    ) -> None:
        super().__init__(space, ACTIONS + 1)
        self.settings, self.frequency = settings, frequency
        if settings.view == "tallies":
            columns, rows, colours = self.shape = palette.shape
            channels = palette.settings.colour_channels
            self.mixing = nn.Parameter(0.02 * torch.randn(colours, channels))
            seen = settings.stack * columns * rows * channels
        else:
            side = settings.task.resolution
            self.shape, seen = (side, side, 3), 32 * (side // 8) ** 2
            self.convolutions = nn.Sequential(
                nn.Conv2d(3 * settings.stack, 16, 4, 4), nn.ReLU(), nn.Conv2d(16, 32, 2, 2), nn.ReLU()
            )
        last = nn.Linear(WIDTH, ACTIONS + 1)
        with torch.no_grad():
            last.weight.mul_(0.05)
            last.bias.zero_()
        self.layers = nn.Sequential(
            *hidden_layer(seen + settings.stack * BODY, WIDTH), *hidden_layer(WIDTH, WIDTH), last
        )

    def forward(self, observations: Tensor) -> Tensor:
        stacked = observations.unflatten(1, (self.settings.stack, -1))
        view = stacked[..., :-BODY].unflatten(2, self.shape)  # [B, D, columns, rows, colours]
        velocity = (stacked[..., -BODY:-ACTIONS] - 128) / (LEVELS_PER_SPEED * TYPICAL_SPEED)
        previous = stacked[..., -ACTIONS:]
        if self.settings.mirror:
            view = torch.cat([view, view.flip(2)])
            velocity = torch.cat([velocity, velocity * torch.tensor([-1, 1, 1])])
            previous = torch.cat([previous, previous[..., MIRRORED_ACTION]])
        if self.settings.view == "tallies":
            seen = view.log1p() @ (MIXING_GAIN * rarity_gain(self.frequency)[:, None] * self.mixing)
        else:
            seen = self.convolutions(((view - 128) / 64).movedim(4, 2).flatten(1, 2))
        outputs = self.layers(torch.cat([part.flatten(1) for part in (seen, velocity, previous)], 1))
        if not self.settings.mirror:
            return outputs
        direct, mirrored = outputs.chunk(2)
        return (direct + mirrored[:, [*MIRRORED_ACTION.tolist(), ACTIONS]]) / 2


class Readout(nn.Module):
    """Stands in for one of Stable-Baselines3's own heads, which would break the mirror symmetry."""

    def __init__(self, read: Callable[[Tensor, Tensor], Tensor]) -> None:
        super().__init__()
        self.read = read

    def forward(self, outputs: Tensor) -> Tensor:
        return self.read(outputs[:, :ACTIONS], outputs[:, ACTIONS:])
