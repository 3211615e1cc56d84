"""What follows a state and an action: the next step (eq. 18) or the next memory (eqs. 29, 30)."""

import inspect
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, one_hot, relu

from episodic_aif import user_code
from episodic_aif.agents.thesis.settings import ModelSettings
from episodic_aif.arena.interface import BASIC_ACTIONS
from episodic_aif.errors import UserError
from episodic_aif.networks.gaussian import Gaussian

LENGTHS = 8  # of a jump in decisions, that the TEM model is told apart


def with_action(state: Tensor, action: Tensor, actions: int = len(BASIC_ACTIONS)) -> Tensor:
    """[..., S], int [...] -> [..., S + A]."""
    return torch.cat([state, one_hot(action, actions)], dim=-1)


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


class LinearPaths(nn.Module):
    """A linear map of the state for each kind of step. A turn moves all that is seen by as many columns."""

    def __init__(self, state_size: int, kinds: int) -> None:
        super().__init__()
        self.maps = nn.Parameter(torch.zeros(kinds * state_size, state_size))

    def forward(self, prediction: Gaussian, state: Tensor, kind: Tensor) -> Gaussian:
        """Add the change that the map of each row's kind, int [B], gives its state [B, S]."""
        changes = linear(state, self.maps).unflatten(1, (-1, state.shape[1]))  # [B, kinds, S]
        return prediction._replace(mean=prediction.mean + changes[torch.arange(len(kind)), kind])


class OneStepTransition(nn.Module):
    """P(s'|s, a) on the objective timescale. Its context is empty: it remembers nothing."""

    context_size = 0

    def __init__(self, settings: ModelSettings, actions: int, cues: int) -> None:
        super().__init__()
        self.actions = actions
        self.head = DropoutHead(settings.state_size + actions + cues, settings, layers=2)
        self.paths = LinearPaths(settings.state_size, actions) if settings.linear_paths else None

    def forward(
        self, state: Tensor, action: Tensor, context: Tensor, masks: np.random.Generator | None, cues: Tensor
    ) -> tuple[Gaussian, Tensor]:
        """[B, S], int [B], [B, 0] -> the prediction [B, S] and the next context. No masks, no dropout.

        The cues [B, D] are whatever else the model is told, such as the velocity.
        """
        inputs = torch.cat([with_action(state, action, self.actions), cues], dim=-1)
        prediction = self.head(state, inputs, masks)  # eq. 18
        return self.paths(prediction, state, action) if self.paths else prediction, context


class SubjectiveTransition(nn.Module):
    """The TEM model: from memory to memory. Its context is the LSTM's state."""

    def __init__(self, settings: ModelSettings, actions: int = len(BASIC_ACTIONS), cues: int = 0) -> None:
        super().__init__()
        inputs = settings.state_size + actions + cues
        self.lstm = nn.LSTMCell(inputs, settings.hidden_size)
        self.head = DropoutHead(inputs + settings.hidden_size, settings, layers=1)
        self.actions, self.context_size = actions, 2 * settings.hidden_size
        self._lengths = LENGTHS if settings.consequences else 1  # which end the cues, as a one-hot
        self.paths = (
            LinearPaths(settings.state_size, actions * self._lengths) if settings.linear_paths else None
        )

    def forward(
        self, state: Tensor, action: Tensor, context: Tensor, masks: np.random.Generator | None, cues: Tensor
    ) -> tuple[Gaussian, Tensor]:
        """[B, S], int [B], [B, C], [B, D] -> the next memory [B, S] and the next context [B, C]."""
        inputs = torch.cat([with_action(state, action, self.actions), cues], dim=-1)
        hidden, cell = self.lstm(inputs, context.chunk(2, dim=-1))  # eq. 29
        prediction = self.head(state, torch.cat([inputs, hidden], dim=-1), masks)  # eq. 30
        if self.paths:
            length = cues[:, -LENGTHS:].argmax(1) if self._lengths > 1 else 0
            prediction = self.paths(prediction, state, action * self._lengths + length)
        return prediction, torch.cat([hidden, cell], dim=-1)


Transition = OneStepTransition | SubjectiveTransition  # or a user's module, whose `forward` may lack `cues`


def takes_cues(network: nn.Module) -> bool:
    return "cues" in inspect.signature(network.forward).parameters


def users_network(name: str, settings: ModelSettings, actions: int, cues: int) -> SubjectiveTransition:
    """`NAME(settings)`, tried on one step so that a wrong shape is named before any training."""
    make = user_code.resolve(name)
    named = inspect.signature(make).parameters
    sizes = {key: size for key, size in {"actions": actions, "cues": cues}.items() if key in named}
    user_code.check_call(make, f"{name} must take the model's settings", settings, **sizes)
    if actions != len(BASIC_ACTIONS) and "actions" not in sizes:
        raise UserError(f"this task has {actions} actions, so {name} must take (settings, actions)")
    network = make(settings, **sizes)
    if not isinstance(network, nn.Module) or not isinstance(getattr(network, "context_size", None), int):
        raise UserError(f"{name} must return a torch.nn.Module with a whole number `context_size`")
    if next(network.parameters(), None) is None:
        raise UserError(f"{name} has no weights to learn")
    network = cast(SubjectiveTransition, network)
    state, context = torch.zeros(2, settings.state_size), torch.zeros(2, network.context_size)
    arguments = (state, torch.arange(2), context, None, *[torch.zeros(2, cues)] * takes_cues(network))
    wanted = f"{name} needs forward(state, action, context, masks)"
    user_code.check_call(network.forward, wanted, *arguments)
    match network(*arguments):
        case (Gaussian(mean, log_variance), Tensor() as following) if (
            mean.shape == log_variance.shape == state.shape and following.shape == context.shape
        ):
            return network
    raise UserError(f"{wanted} to return a Gaussian [B, state_size] and the next context [B, context_size]")
