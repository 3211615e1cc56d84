"""The habit Q(a|s), and the precision that its agreement with the planner lends to predictions."""

import torch
from torch import Tensor, nn

from episodic_aif.agents.thesis.settings import ModelSettings, TopDownPrecision

LEAST_PROBABILITY = 1e-4  # keeps the KL finite when the planner rules an action out


class Habit(nn.Sequential):
    """ln Q(a|s), [B, S] -> [B, A]."""

    def __init__(self, settings: ModelSettings, actions: int) -> None:
        super().__init__(
            nn.Linear(settings.state_size, settings.hidden_size),
            nn.ReLU(),
            nn.Linear(settings.hidden_size, actions),
            nn.LogSoftmax(dim=-1),
        )


def habit_divergence(log_habit: Tensor, planned: Tensor) -> Tensor:
    """D = KL[Q(a|s) || P(a)], eq. 26c. [B, A], [B, A] -> [B]."""
    return (log_habit.exp() * (log_habit - planned.clamp(min=LEAST_PROBABILITY).log())).sum(-1)


def top_down_precision(divergence: Tensor, curve: TopDownPrecision) -> Tensor:
    """w = a / (1 + exp((D - b) / c)) + d, eq. 24. The thesis prints it rising in D, which is a slip."""
    return curve.a * torch.sigmoid((curve.b - divergence) / curve.c) + curve.d
