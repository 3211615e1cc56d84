"""One generative model over frames, velocity and outcomes, with a learned remainder of G.

Axes: B batch, S state, A actions, P policies, and E evidence: each outcome, then the two information terms.
G is linear in the evidence, so the networks predict evidence, and preferences weigh it at run time
(successor features: Barreto et al. 2017, arXiv:1606.05312).
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from episodic_aif.model.gaussian import Gaussian
from episodic_aif.model.value_palette import Palette
from episodic_aif.model.value_settings import TaskCard, ValueModelSettings

INFORMATION_TERMS = ("state information", "parameter information")
TYPICAL_SPEED = 10.0
RARE = 0.015  # colours that are commoner than this are turned down at the encoder's input
MIXING_GAIN = 5.0  # Adam's steps are of one size, so this lets the colour mixtures learn faster than the rest


class Prediction(NamedTuple):
    state: Gaussian  # [B, S]
    velocity: Tensor  # [B, 3], in TYPICAL_SPEED
    evidence: Tensor  # [B, E], discounted
    discount: Tensor  # [B]: falls with the duration, and is 0 where the episode ends
    belief: Tensor  # [B, S + 3 + A]


def _network(inputs: int, width: int, outputs: int) -> nn.Sequential:
    last = nn.Linear(width, outputs)
    with torch.no_grad():  # so that it starts by expecting nothing
        last.weight.mul_(0.05)
        last.bias.zero_()
    return nn.Sequential(*_layer(inputs, width), *_layer(width, width), last)


def _layer(inputs: int, width: int) -> tuple[nn.Module, ...]:
    return nn.Linear(inputs, width), nn.LayerNorm(width), nn.ReLU()


class ValueModel(nn.Module):
    """A belief is the mean state, the velocity and the previous action, side by side."""

    frequency: Tensor  # of each colour, [K]

    def __init__(self, settings: ValueModelSettings, task: TaskCard, seed: int = 0) -> None:
        super().__init__()
        self.settings, self.task = settings, task
        self.evidence_names = (*task.outcomes, *INFORMATION_TERMS)
        # The policies whose futures it learns: the task's own, then one that seeks each outcome alone.
        alone = (2 * np.eye(len(task.outcomes)) - 1).tolist()
        self.policies = np.array([*dict.fromkeys(map(tuple, [task.preference, *alone]))], np.float32)
        self.mirrored_action = np.arange(task.num_actions + 1)  # the last stands for "none yet"
        if task.turns:
            self.mirrored_action[list(task.turns)] = task.turns[::-1]
        self._one_hot = torch.eye(task.num_actions + 1, task.num_actions)

        state, width, actions = settings.state_size, settings.hidden_size, task.num_actions
        cells, belief = settings.columns * settings.rows, state + 3 + actions
        evidence = len(self.evidence_names)
        self._futures_shape = (len(self.policies), 1 + actions, evidence)
        self._prediction_sizes = [2 * state, 3, evidence, 1]
        self.palette = Palette(settings)
        self.register_buffer("frequency", torch.ones(settings.palette_size))
        with torch.random.fork_rng(devices=[]):  # the caller's own random state is left alone
            torch.default_generator.manual_seed(seed)
            self.mixing = nn.Parameter(0.02 * torch.randn(settings.palette_size, settings.colour_channels))
            self.encoder = nn.Sequential(
                *_layer(cells * settings.colour_channels, width), nn.Linear(width, 2 * state)
            )
            self.decoder = nn.Sequential(
                nn.Linear(state, width // 2), nn.ReLU(), nn.Linear(width // 2, cells * settings.palette_size)
            )
            self.transition = _network(belief + actions + 1, width, sum(self._prediction_sizes))
            self.remainder = _network(belief, width, int(np.prod(self._futures_shape)))

    def encode(self, tallies: Tensor) -> Gaussian:
        """Q(s), [B, columns, rows, K] -> [B, S]."""
        gain = MIXING_GAIN * (self.frequency.clamp(min=RARE) / RARE).rsqrt()
        return Gaussian.from_layer(self.encoder((tallies.log1p() @ (gain[:, None] * self.mixing)).flatten(1)))

    def decode(self, state: Tensor) -> Tensor:
        """ln P(colour | s) in each cell, with rare colours overstated: [B, S] -> [B, columns, rows, K]."""
        columns, rows, colours = self.palette.shape
        logits = self.decoder(state).view(len(state), colours, columns, rows)
        return logits.log_softmax(1).permute(0, 2, 3, 1)  # a short last axis is slow to normalise

    def rarity(self) -> Tensor:
        """How much a pixel of each colour weighs in the likelihood, [K]. The mean pixel weighs 1."""
        weight = self.frequency.clamp(min=1e-3).rsqrt()
        return weight / (weight @ self.frequency)

    def reconstruction_error(self, state: Tensor, tallies: Tensor) -> Tensor:
        """-ln P(o|s), [B]."""
        return -(self.decode(state) * (tallies * self.rarity())).sum((1, 2, 3))

    def body(self, velocity: np.ndarray, previous: np.ndarray) -> Tensor:
        """The part of a belief that needs no inference: [B, 3], int [B] -> [B, 3 + A]."""
        scaled = torch.from_numpy(velocity.astype(np.float32) / TYPICAL_SPEED)
        return torch.cat([scaled, self._one_hot[previous]], 1)

    def predict(self, belief: Tensor, action: Tensor, jump: Tensor) -> Prediction:
        """What follows if the action [B] is held: for one decision, or to the next memory if `jump` is 1."""
        chosen, size = self._one_hot[action], self.settings.state_size
        output = self.transition(torch.cat([belief, chosen, jump[:, None]], 1))
        state_change, velocity_change, evidence, discount = output.split(self._prediction_sizes, 1)
        change = Gaussian.from_layer(state_change)
        state = Gaussian(belief[:, :size] + change.mean, change.log_variance)
        velocity = belief[:, size : size + 3] + velocity_change
        following = torch.cat([state.mean, velocity, chosen], 1)
        return Prediction(state, velocity, evidence, discount[:, 0].sigmoid(), following)

    def futures(self, belief: Tensor) -> Tensor:
        """The discounted evidence to come, if each action is followed by each policy, [B, P, A, E]."""
        output = self.remainder(belief).view(len(belief), *self._futures_shape)
        shared, advantage = output[:, :, :1], output[:, :, 1:]
        return shared + advantage - advantage.mean(2, keepdim=True)

    def reversals(self, belief: np.ndarray) -> np.ndarray:
        """Which actions would undo the turn just made, bool [B, A]."""
        actions = self.task.num_actions
        opposite = self.mirrored_action[:actions]
        return (belief[:, -actions:][:, opposite] > 0.5) & (opposite != np.arange(actions))

    @torch.no_grad()
    def picture(self, state: Tensor, height: int) -> np.ndarray:
        """Each cell's expected colours, stacked by share: [B, S] -> uint8 [B, rows height, columns, 3]."""
        share = self.decode(state).exp() / self.rarity() * (self.frequency > 0)
        order = self.frequency.argsort()  # the rarest on top
        bounds = (share / share.sum(-1, keepdim=True))[..., order].cumsum(-1)  # [B, columns, rows, K]
        levels = (torch.arange(height) + 0.5) / height
        colour = order[(bounds[..., None, :-1] < levels[:, None]).sum(-1)]  # [B, columns, rows, height]
        return self.palette.colours[colour.flatten(2).transpose(1, 2)].byte().numpy()
