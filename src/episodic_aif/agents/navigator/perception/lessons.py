"""What perception learns from: frames, the truth about some of their pixels, and how wrong it is there."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from episodic_aif.agents.navigator.perception.network import LogBelief, Perception
from episodic_aif.agents.navigator.perception.pixels import FOOT, LAST, LEFT, RIGHT, TOP, compiled, find_runs
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Surface, focal_length
from episodic_aif.agents.navigator.perception.views import Views

ATTENTION = np.array([0.1, 0.3, 0.25, 0.5, 1.0, 1.3, 1.3, 2.0, 1.0, 1.5, 1.0])  # for each Surface
ATTENTION_TO_FOOD = 4.0
FOOD_DEPTH_WEIGHT, HEIGHT_WEIGHT = 2.0, 0.2  # beside 1 for the depth of surfaces
SPREAD_OFFSET, CALIBRATION_WEIGHT = 0.25, 0.1  # eq. 3


class Lesson(NamedTuple):
    """N frames, and the truth about P pixels of each."""

    frames: np.ndarray  # uint8 [N, H, W, 3]
    focal: np.ndarray  # [N]
    height: np.ndarray  # [N]
    pixels: np.ndarray  # [N, P], each row * W + column
    surface: np.ndarray  # [N, P], as are the rest
    food: np.ndarray
    depth: np.ndarray
    food_depth: np.ndarray

    def take(self, index: np.ndarray, mirrored: np.ndarray) -> Self:
        """Copies of int [B] frames, of which those that `mirrored` [B] marks are seen in a mirror."""
        lesson = type(self)(*(each[index] for each in self))
        for k in np.flatnonzero(mirrored):
            lesson.frames[k] = lesson.frames[k].take(np.arange(RESOLUTION)[::-1], axis=1)
            lesson.pixels[k] += LAST - 2 * (lesson.pixels[k] % RESOLUTION)
        return lesson


class Losses(NamedTuple):
    """Of each frame [N]."""

    surface: Tensor
    food: Tensor
    depth: Tensor
    food_depth: Tensor
    height: Tensor
    spreads: Tensor

    @property
    def free_energy(self) -> Tensor:
        """Eq. 5. It leaves out the calibration, which is high for what no learning could make certain."""
        return self.surface + self.food + self.depth + self.food_depth + self.height


@compiled
def _choose_pixels(
    runs: np.ndarray, surface: np.ndarray, food: np.ndarray, count: int, start: float
) -> np.ndarray:
    """int [N, count], by systematic sampling. Small things are favoured, and small food most (eq. 4)."""
    chosen, totals = np.empty((len(runs), count), np.int64), np.empty(RESOLUTION**2)
    inverse_root = 1 / np.sqrt(np.arange(1, RESOLUTION + 1))
    for n in range(len(runs)):
        total = 0.0
        for row in range(RESOLUTION):
            for column in range(RESOLUTION):
                weight = ATTENTION[surface[n, row, column]]
                if food[n, row, column]:
                    width = runs[n, RIGHT, row, column] - runs[n, LEFT, row, column]
                    weight += ATTENTION_TO_FOOD * inverse_root[width]
                total += weight * inverse_root[runs[n, FOOT, row, column] - runs[n, TOP, row, column]]
                totals[row * RESOLUTION + column] = total
        chosen[n] = np.searchsorted(totals[:-1], (np.arange(count) + start) * (total / count))
    return chosen


def lesson_from(parts: Iterable[Views], count: int, rng: np.random.Generator) -> Lesson:
    """With `count` pixels of each frame."""
    lessons = []
    for frames, field_of_view, truth in parts:
        pixels = _choose_pixels(find_runs(frames), truth.surface, truth.food, count, rng.random())
        flat = pixels + RESOLUTION**2 * np.arange(len(pixels))[:, None]
        answers = (each.take(flat) for each in (truth.surface, truth.food, truth.depth, truth.food_depth))
        lessons.append(Lesson(frames, focal_length(field_of_view), truth.height, pixels, *answers))
    return Lesson(*map(np.concatenate, zip(*lessons, strict=True)))


def _length_losses(belief: LogBelief, length: np.ndarray) -> Tensor:
    """Eq. 3's terms [2, P]. The mean has its own, since under the likelihood it would neglect hard cases."""
    error = (belief.mean - torch.from_numpy(length).flatten().clamp(min=0.01).log()).abs()
    likelihood = math.sqrt(2) * error.detach() / belief.spread + belief.spread.log()
    return torch.stack([error / (belief.spread.detach() + SPREAD_OFFSET), CALIBRATION_WEIGHT * likelihood])


def losses(network: Perception, lesson: Lesson) -> Losses:
    count, pixels = lesson.pixels.shape
    asked = np.stack([np.arange(count).repeat(pixels), *np.divmod(lesson.pixels.ravel(), RESOLUTION)], 1)
    belief = network(lesson.frames, find_runs(lesson.frames), lesson.focal, asked)
    surface, food = (torch.from_numpy(labels).flatten().long() for labels in (lesson.surface, lesson.food))
    of_pixels = (
        cross_entropy(belief.surface[None], surface[None], reduction="none")[0],
        cross_entropy(belief.food[None], food[None], reduction="none")[0],
        _length_losses(belief.depth, lesson.depth) * (surface != Surface.SKY),
        _length_losses(belief.food_depth, lesson.food_depth) * (food > 0) * FOOD_DEPTH_WEIGHT,
    )
    naming, colour, depth, food_depth = (each.unflatten(-1, (count, pixels)).mean(-1) for each in of_pixels)
    height = HEIGHT_WEIGHT * _length_losses(belief.height, lesson.height)
    return Losses(naming, colour, depth[0], food_depth[0], height[0], (depth + food_depth + height)[1])
