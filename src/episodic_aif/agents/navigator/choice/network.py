"""From what the belief tells it to the habit Q(a|s) and the expected outcomes of each action (eqs. N9, N10).

Axes: N arenas, W ways, K spheres, A jumps and T terms.
"""

import zlib
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from episodic_aif.agents.navigator.choice.settings import NetworkSettings
from episodic_aif.agents.navigator.choice.terms import TERMS
from episodic_aif.agents.navigator.jumps import JUMPS
from episodic_aif.agents.navigator.prospects.situation import FEATURES, WAYS, Situation
from episodic_aif.errors import UserError
from episodic_aif.networks.weights import load_with_settings, save_with_settings

KIND, WEIGHTS = "choice network", "choice.npz"
SHIPPED = Path(__file__).parents[1] / "pretrained"
HEADS = 3  # weighted means that are taken over the ways, and over the spheres
PER_WAY = 5  # numbers that each way passes on in its own place
ABSENT = -30.0  # the score of an empty slot
SMALL = 0.05  # outputs start this much smaller, and differences between actions stay so
UNNAMED = 4261649120  # the checksum of the features of release 0.2, whose files do not name them


class _Stored(NetworkSettings):
    features: tuple[str, ...] = ()


class Prediction(NamedTuple):
    habit: Tensor  # [N, A] logits
    outcomes: Tensor  # [N, T], expected from here on
    differences: Tensor  # [N, A, T]: what each action adds, up to a constant


def _each(layer: nn.Linear, things: Tensor) -> Tensor:
    """[N, K, features], flattened meanwhile: a change in place to a view makes the gradient slow."""
    return layer(things.relu_().flatten(0, 1)).relu_().view_as(things)


class Choice(nn.Module):
    """One small network reads every way, and another every sphere. Attention picks out those that matter."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        way, target, width = settings.way_width, settings.target_width, settings.width
        of_way, of_target, of_jump, of_self = (part.shape[-1] for part in Situation.blank(1).numbers())
        self.context = nn.Linear(of_self, way + target)
        self.way_in = nn.Linear(of_way, way, bias=False)
        self.way_hidden = nn.Linear(way, way)
        self.way_out = nn.Linear(way, HEADS + PER_WAY)
        self.target_in = nn.Linear(of_target, target, bias=False)
        self.target_hidden = nn.Linear(target, target)
        self.target_out = nn.Linear(target, HEADS)
        self.join = nn.Linear(of_self + HEADS * (way + 2 + target) + WAYS * PER_WAY, width)
        self.norm = nn.LayerNorm(width)
        self.hidden = nn.Linear(width, width)
        self.answer = nn.Linear(width, JUMPS + len(TERMS) + JUMPS * len(TERMS))
        self.jump_in = nn.Linear(of_jump, settings.jump_width, bias=False)
        self.jump_context = nn.Linear(width, settings.jump_width)
        self.jump_out = nn.Linear(settings.jump_width, 1 + len(TERMS), bias=False)
        for layer in (self.jump_in, self.way_in, self.way_hidden, self.target_in, self.target_hidden):
            nn.init.kaiming_normal_(layer.weight)
        with torch.no_grad():
            self.answer.weight *= SMALL
            self.jump_out.weight *= SMALL
            self.answer.bias.zero_()

    def forward(self, ways: Tensor, targets: Tensor, jumps: Tensor, own: Tensor) -> Prediction:
        widths = [self.settings.way_width, self.settings.target_width]
        way_context, target_context = self.context(own)[:, None].split(widths, 2)
        way = _each(self.way_hidden, self.way_in(ways) + way_context)  # [N, W, features]
        scores, in_place = self.way_out(way).mT.split([HEADS, PER_WAY], 1)
        attention = (2 * scores).softmax(2)  # [N, HEADS, W]

        present = targets[..., :2].sum(2)[:, None]  # [N, 1, K]: it is wanted or unwanted
        target = _each(self.target_hidden, self.target_in(targets) + target_context)
        target_attention = (2 * self.target_out(target).mT + ABSENT * (1 - present)).softmax(2) * present

        parts = attention @ way, attention @ ways[0, :, :2], in_place, target_attention @ target
        joined = self.norm(self.join(torch.cat([own, *(part.flatten(1) for part in parts)], 1))).relu_()
        joined = joined + self.hidden(joined).relu_()
        answer = self.answer(joined)
        jump = self.jump_in(jumps) + self.jump_context(joined)[:, None]
        jump = self.jump_out(jump.relu_())  # [N, A, 1 + T]
        habit, outcomes, differences = answer.split([JUMPS, len(TERMS), JUMPS * len(TERMS)], 1)
        differences = differences.unflatten(1, (JUMPS, -1)) + jump[..., 1:]
        return Prediction(habit + 2 * jump[..., 0], outcomes / 4, SMALL * differences)

    @torch.inference_mode()
    def predict(self, situation: Situation) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """ln Q(a|s) [N, A], the outcomes expected from here [N, T], and after each action [N, A, T]."""
        habit, outcomes, differences = self(*map(torch.from_numpy, situation))
        after = outcomes[:, None] + centred(differences, habit.softmax(1))
        return habit.log_softmax(1).numpy(), outcomes.numpy(), after.numpy()

    def save(self, path: Path) -> None:
        stored = _Stored.model_validate(self.settings.model_dump() | {"features": FEATURES})
        save_with_settings(self, stored, path, KIND)

    @classmethod
    def load(cls, path: Path) -> "Choice":
        """The weights know a feature by its position alone, so any other list of them is refused."""

        def build(stored: _Stored) -> "Choice":
            unchanged = zlib.crc32(" ".join(FEATURES).encode()) == UNNAMED
            for then, now in zip_longest(stored.features or FEATURES * unchanged, FEATURES):
                if then != now:
                    raise UserError(
                        f"{path} learned from other features: it expects {then or 'nothing'} where this "
                        f"version gives {now or 'nothing'}. Train it again, or use the version that saved it"
                    )
            return cls(NetworkSettings(**stored.model_dump(exclude={"features"})))

        return load_with_settings(build, _Stored, path, KIND)


def centred(differences: Tensor, probabilities: Tensor) -> Tensor:
    """[N, A, T], less its mean under the probabilities [N, A]."""
    return differences - probabilities[:, None] @ differences


def choice_of(agent: Path) -> Choice:
    """That of a saved agent. One that holds perception alone, as in release 0.1, gets the shipped one."""
    return Choice.load((agent if (agent / WEIGHTS).exists() else SHIPPED) / WEIGHTS)
