"""A peer's senses, and the network that reads them. Axes: B batch, D stacked decisions, A actions."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from episodic_aif.agents.peers.settings import PeerShape
from episodic_aif.arena.interface import BASIC_ACTIONS, FORWARD
from episodic_aif.networks.layers import MIRRORED_VELOCITY, TYPICAL_SPEED, perceptron
from episodic_aif.networks.palette import Palette, mix_colours
from episodic_aif.training.task_settings import TaskCard

WIDTH = 128
LEVELS_PER_SPEED = 4  # a velocity is stored in bytes, like the rest


class Senses:
    """The last few views, each with the velocity and the action before it, as one row of bytes."""

    def __init__(self, shape: PeerShape, task: TaskCard, palette: Palette, forbid_reversal: bool) -> None:
        self.shape, self.palette, self._none_yet = shape, palette, task.num_actions
        self._one_hot = np.eye(task.num_actions + 1, task.num_actions)
        self.stacked, self.action = np.zeros((0, shape.stack, 0), np.uint8), np.zeros(0, int)
        mirrored, actions = np.array(task.mirrored_actions()), np.arange(task.num_actions + 1)
        straight = np.flatnonzero(mirrored == actions)[0]
        self._forward = BASIC_ACTIONS[FORWARD] if task.actions == "full" else straight
        allowed = (mirrored == actions) | (straight == self._none_yet) | (not forbid_reversal)
        self._undoing = np.where(allowed, -1, mirrored)  # the action that would undo each, if any

    def observe(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        if first.all():
            self.action = np.zeros(len(frames), int)
        self.action[first] = self._none_yet
        view = np.ceil(self.palette.tally(frames)) if self.shape.view == "tallies" else frames.swapaxes(1, 2)
        speeds = (128 + LEVELS_PER_SPEED * velocity).round()
        parts = view.reshape(len(frames), -1), speeds, self._one_hot[self.action]
        latest = np.hstack([part.clip(0, 255).astype(np.uint8) for part in parts])[:, None]
        earlier = latest.repeat(self.shape.stack - 1, 1)
        if not first.all():
            earlier[~first] = self.stacked[~first, 1:]
        self.stacked = np.hstack([earlier, latest])
        return self.stacked.reshape(len(frames), -1)

    def carry_out(self, chosen: np.ndarray) -> np.ndarray:
        self.action = np.where(chosen == self._undoing[self.action], self._forward, chosen)
        return self.action.copy()


class PeerNetwork(nn.Module):
    """[B, bytes] -> [B, A + 1]: a logit or an advantage for each action, then the value."""

    def __init__(self, shape: PeerShape, task: TaskCard, frequency: Tensor) -> None:
        """`frequency` [K] is the palette's, and whoever teaches the palette keeps it up to date."""
        super().__init__()
        self.shape, self.frequency, self._actions = shape, frequency, task.num_actions
        self.features_dim = task.num_actions + 1  # as Stable-Baselines3 calls it
        self._mirror = shape.mirror and task.turns is not None
        self._mirrored_action = torch.tensor(task.mirrored_actions())
        if shape.view == "tallies":
            grid = shape.palette
            self._view = (grid.columns, grid.rows, grid.palette_size)
            self.mixing = nn.Parameter(0.02 * torch.randn(grid.palette_size, grid.colour_channels))
            seen = shape.stack * grid.columns * grid.rows * grid.colour_channels
        else:
            self._view, seen = (task.resolution, task.resolution, 3), 32 * (task.resolution // 8) ** 2
            self.convolutions = nn.Sequential(
                nn.Conv2d(3 * shape.stack, 16, 4, 4), nn.ReLU(), nn.Conv2d(16, 32, 2, 2), nn.ReLU()
            )
        self.layers = perceptron(seen + shape.stack * (3 + task.num_actions), WIDTH, self.features_dim)

    def forward(self, observations: Tensor) -> Tensor:
        stacked = observations.unflatten(1, (self.shape.stack, -1))
        view, velocity, previous = stacked.split([math.prod(self._view), 3, self._actions], 2)
        view = view.unflatten(2, self._view)  # [B, D, columns, rows, colours]
        velocity = (velocity - 128) / (LEVELS_PER_SPEED * TYPICAL_SPEED)
        if self._mirror:
            view = torch.cat([view, view.flip(2)])
            velocity = torch.cat([velocity, velocity * torch.from_numpy(MIRRORED_VELOCITY)])
            previous = torch.cat([previous, previous.index_select(2, self._mirrored_action[:-1])])
        if self.shape.view == "tallies":
            seen = mix_colours(view, self.frequency, self.mixing)
        else:
            seen = self.convolutions(((view - 128) / 64).movedim(4, 2).flatten(1, 2))
        outputs = self.layers(torch.cat([part.flatten(1) for part in (seen, velocity, previous)], 1))
        if not self._mirror:
            return outputs
        direct, mirrored = outputs.chunk(2)
        return (direct + mirrored.index_select(1, self._mirrored_action)) / 2
