"""What follows a state and an action: the next step (eq. 18) or the next memory (eqs. 29, 30)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, relu

from episodic_aif.agents.thesis.settings import ModelSettings
from episodic_aif.networks.gaussian import Gaussian

NUM_ACTIONS = 3


def with_action(state: Tensor, action: Tensor) -> Tensor:
    """[..., S], int [...] -> [..., S + A]."""
    return torch.cat([state, one_hot(action, NUM_ACTIONS)], dim=-1)


class DropoutHead(nn.Module):
    """Predicts a change of state and its spread. A dropout mask stands for one draw of the weights."""

    def __init__(self, inputs: int, settings: ModelSettings, layers: int) -> None:
        super().__init__()
        widths = [inputs] + [settings.hidden_size] * layers
        self.hidden = nn.ModuleList(map(nn.Linear, widths[:-1], widths[1:]))
        self.output = nn.Linear(widths[-1], 2 * settings.state_size)
        self.dropout = settings.dropout

    def forward(self, state: Tensor, features: Tensor, masks: np.random.Generator | None) -> Gaussian:
        for layer in self.hidden:
            features = relu(layer(features))
            if masks is not None:
                kept = torch.from_numpy(masks.random(features.shape, np.float32) >= self.dropout)
                features = features * kept.to(features) / (1 - self.dropout)
        change = Gaussian.from_layer(self.output(features))
        return Gaussian(state + change.mean, change.log_variance)


class OneStepTransition(nn.Module):
    """P(s'|s, a) on the objective timescale. Its context is empty: it remembers nothing."""

    context_size = 0

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.head = DropoutHead(settings.state_size + NUM_ACTIONS, settings, layers=2)

    def forward(
        self, state: Tensor, action: Tensor, context: Tensor, masks: np.random.Generator | None
    ) -> tuple[Gaussian, Tensor]:
        """[B, S], int [B], [B, 0] -> the prediction [B, S] and the next context. No masks, no dropout."""
        return self.predict(state, action, masks), context

    def predict(self, state: Tensor, action: Tensor, masks: np.random.Generator | None) -> Gaussian:
        return self.head(state, with_action(state, action), masks)  # eq. 18


class SubjectiveTransition(nn.Module):
    """The TEM model: from memory to memory, given action summaries. Its context is the LSTM's state."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        inputs = settings.state_size + NUM_ACTIONS
        self.lstm = nn.LSTMCell(inputs, settings.hidden_size)
        self.head = DropoutHead(inputs + settings.hidden_size, settings, layers=1)
        self.context_size = 2 * settings.hidden_size

    def forward(
        self, state: Tensor, action: Tensor, context: Tensor, masks: np.random.Generator | None
    ) -> tuple[Gaussian, Tensor]:
        """[B, S], int [B], [B, C] -> the next memory [B, S] and the next context [B, C]."""
        inputs = with_action(state, action)
        hidden, cell = self.lstm(inputs, context.chunk(2, dim=-1))  # eq. 29
        prediction = self.head(state, torch.cat([inputs, hidden], dim=-1), masks)  # eq. 30
        return prediction, torch.cat([hidden, cell], dim=-1)

    def unroll(self, states: Tensor, actions: Tensor, masks: np.random.Generator | None) -> Gaussian:
        """Predict each next memory of sequences [B, T, S], int [B, T], from a zero context."""
        inputs = with_action(states, actions)
        carried, hidden = None, []
        for step in inputs.unbind(1):
            carried = self.lstm(step, carried)
            hidden.append(carried[0])
        return self.head(states, torch.cat([inputs, torch.stack(hidden, dim=1)], dim=-1), masks)


Transition = OneStepTransition | SubjectiveTransition
