"""One generative model over frames, velocity and outcomes, with a learned remainder of G.

Axes: B batch, S state, C context, A actions, P policies, and E evidence: outcomes, then information terms.
G is linear in the evidence, so the networks predict evidence, and preferences weigh it at run time.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from episodic_aif.agents.value.model_settings import ValueModelSettings
from episodic_aif.agents.value.recurrence import ActionCode, Context
from episodic_aif.networks.gaussian import Gaussian
from episodic_aif.networks.layers import TYPICAL_SPEED, Futures, hidden_layer, perceptron
from episodic_aif.networks.palette import Palette, mix_colours
from episodic_aif.planning.remainder import policies_for
from episodic_aif.training.task_settings import TaskCard

INFORMATION_TERMS = ("state information", "parameter information")
CONTEXT_SIZE = 32


class Prediction(NamedTuple):
    state: Gaussian  # [B, S]
    velocity: Tensor  # [B, 3], in TYPICAL_SPEED
    evidence: Tensor  # [B, E], discounted
    discount: Tensor  # [B]: falls with the duration, and is 0 where the episode ends
    belief: Tensor  # [B, S + 3 + A + C]


class ValueModel(nn.Module):
    """A percept is the mean state, the velocity and the previous action. A belief adds any context."""

    frequency: Tensor  # of each colour, [K]

    def __init__(self, settings: ValueModelSettings, task: TaskCard, seed: int = 0) -> None:
        super().__init__()
        self.settings, self.task = settings, task
        self.evidence_names = (*task.outcomes, *INFORMATION_TERMS)
        self.policies = policies_for(task.preference, len(task.outcomes))
        self.mirrored_action = np.array(task.mirrored_actions())
        self.one_hot = torch.eye(task.num_actions + 1, task.num_actions)

        state, width, actions = settings.state_size, settings.hidden_size, task.num_actions
        self.percept_size, self.context_size = (
            state + 3 + actions,
            CONTEXT_SIZE * (settings.context != "none"),
        )
        cells, belief = settings.columns * settings.rows, self.percept_size + self.context_size
        evidence = len(self.evidence_names)
        self._prediction_sizes = [2 * state, 3, evidence, 1, self.context_size]
        self.palette = Palette(settings)
        self.register_buffer("frequency", torch.ones(settings.palette_size))
        with torch.random.fork_rng(devices=[]):  # the caller's own random state is left alone
            torch.default_generator.manual_seed(seed)
            self.mixing = nn.Parameter(0.02 * torch.randn(settings.palette_size, settings.colour_channels))
            self.encoder = nn.Sequential(
                *hidden_layer(cells * settings.colour_channels, width), nn.Linear(width, 2 * state)
            )
            self.decoder = nn.Sequential(
                nn.Linear(state, width // 2), nn.ReLU(), nn.Linear(width // 2, cells * settings.palette_size)
            )
            transition = (belief + actions + 1 + settings.action_codes, width, sum(self._prediction_sizes))
            self.transition = perceptron(*transition)
            self.remainder = Futures(belief, width, len(self.policies), actions, evidence)
            self.jump_transition = perceptron(*transition) if settings.separate_jump_model else None
            self.context = Context(self.percept_size, self.context_size) if self.context_size else None
            self.action_code = ActionCode(actions, settings.action_codes) if settings.action_codes else None

    def encode(self, tallies: Tensor) -> Gaussian:
        """Q(s), [B, columns, rows, K] -> [B, S]."""
        return Gaussian.from_layer(self.encoder(mix_colours(tallies, self.frequency, self.mixing).flatten(1)))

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
        """The part of a percept that needs no inference: [B, 3], int [B] -> [B, 3 + A]."""
        scaled = torch.from_numpy(velocity.astype(np.float32) / TYPICAL_SPEED)
        return torch.cat([scaled, self.one_hot[previous]], 1)

    def carry(self, percept: Tensor, carried: Tensor, first: np.ndarray, taken: np.ndarray) -> Tensor:
        """What the LSTM carries on, [B, 2 C]. It changes only where the percept is `taken` in, bool [B]."""
        assert self.context
        changed = self.context(percept, carried, torch.from_numpy(first))
        return torch.where(torch.from_numpy(taken)[:, None], changed, carried)

    def step(self, belief: Tensor, action: Tensor) -> Gaussian:
        """P(s'|s, a) after one decision. No context enters, so a percept will do for `belief`."""
        padded = nn.functional.pad(belief[:, : self.percept_size], (0, self.context_size))
        return self.predict(padded, action, torch.zeros(len(action))).state

    def predict(self, belief: Tensor, action: Tensor, jump: Tensor, code: Tensor | None = None) -> Prediction:
        """What follows the action [B]: after one decision, or at the next memory where `jump` [B] is 1.

        A jump holds the action, or goes on as its `code` [B, K] says.
        """
        chosen, size, jump = self.one_hot[action], self.settings.state_size, jump[:, None]
        code = torch.zeros(len(action), self.settings.action_codes) if code is None else code
        percept, context = belief.split([self.percept_size, self.context_size], 1)
        inputs = torch.cat([percept, context * jump, chosen, jump, code * jump], 1)
        output = self.transition(inputs)
        if self.jump_transition:
            output = torch.where(jump > 0, self.jump_transition(inputs), output)
        state_change, velocity_change, evidence, discount, drift = output.split(self._prediction_sizes, 1)
        change = Gaussian.from_layer(state_change)
        state = Gaussian(belief[:, :size] + change.mean, change.log_variance)
        velocity = belief[:, size : size + 3] + velocity_change
        following = torch.cat([state.mean, velocity, chosen, context + drift], 1)
        return Prediction(state, velocity, evidence, discount[:, 0].sigmoid(), following)

    def futures(self, belief: Tensor) -> Tensor:
        """The discounted evidence to come, if each action is followed by each policy, [B, P, A, E]."""
        return self.remainder(belief)

    def reversals(self, belief: np.ndarray) -> np.ndarray:
        """Which actions would undo the turn just made, bool [B, A]."""
        return self.task.reversals(belief[:, self.percept_size - self.task.num_actions : self.percept_size])

    @torch.no_grad()
    def picture(self, state: Tensor, height: int) -> np.ndarray:
        """Each cell's expected colours, stacked by share: [B, S] -> uint8 [B, rows height, columns, 3]."""
        share = self.decode(state).exp() / self.rarity() * (self.frequency > 0)
        order = self.frequency.argsort()  # the rarest on top
        bounds = (share / share.sum(-1, keepdim=True))[..., order].cumsum(-1)  # [B, columns, rows, K]
        levels = (torch.arange(height) + 0.5) / height
        colour = order[(bounds[..., None, :-1] < levels[:, None]).sum(-1)]  # [B, columns, rows, height]
        return self.palette.colours[colour.flatten(2).transpose(1, 2)].byte().numpy()
