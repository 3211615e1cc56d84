"""Teaching the network from the simulator's answers, on arenas that are generated as it goes."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from episodic_aif.agents.navigator.perception.measures import measure, picture
from episodic_aif.agents.navigator.perception.network import LogBelief, Perception
from episodic_aif.agents.navigator.perception.pixels import (
    FOOT,
    LEFT,
    RIGHT,
    TOP,
    compiled,
    find_runs,
    focal_length,
)
from episodic_aif.agents.navigator.perception.settings import PerceptionSettings
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Sight, Surface
from episodic_aif.agents.navigator.perception.soap import Soap
from episodic_aif.agents.navigator.perception.views import Views, generate, joined
from episodic_aif.seeds import derive
from episodic_aif.training.learner import Learner

POOL, VIEWS_PER_ARENA = 4096, 32  # frames
WARM_UP = 60  # updates
VALIDATIONS, PICTURED = 4, 16
ATTENTION = np.array([0.1, 0.3, 0.25, 0.5, 1.0, 1.3, 1.3, 2.0, 1.0, 1.5, 1.0])  # for each Surface
ATTENTION_TO_FOOD = 4.0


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
                    weight += (
                        ATTENTION_TO_FOOD
                        * inverse_root[runs[n, RIGHT, row, column] - runs[n, LEFT, row, column]]
                    )
                total += weight * inverse_root[runs[n, FOOT, row, column] - runs[n, TOP, row, column]]
                totals[row * RESOLUTION + column] = total
        chosen[n] = np.searchsorted(totals[:-1], (np.arange(count) + start) * (total / count))
    return chosen


def _lesson(views: Views, count: int, start: float) -> Lesson:
    truth = views.truth
    pixels = _choose_pixels(find_runs(views.frames), truth.surface, truth.food, count, start)
    flat = pixels + RESOLUTION**2 * np.arange(len(pixels))[:, None]
    answers = (each.take(flat) for each in (truth.surface, truth.food, truth.depth, truth.food_depth))
    return Lesson(views.frames, focal_length(views.field_of_view), truth.height, pixels, *answers)


def _length_loss(belief: LogBelief, length: np.ndarray) -> Tensor:
    """Eq. 3. The spread learns by likelihood. So would the mean, but it would neglect the hard cases."""
    error = (belief.mean - torch.from_numpy(length).flatten().clamp(min=0.01).log()).abs()
    likelihood = math.sqrt(2) * error.detach() / belief.spread + belief.spread.log()
    return error / (belief.spread.detach() + 0.25) + 0.1 * likelihood


class PerceptionLearner(Learner):
    """A batch depends on the seed and the update's number alone, so a checkpoint need hold no data."""

    def __init__(self, settings: PerceptionSettings, seed: int) -> None:
        super().__init__(settings.updates, seed)
        self.settings, self.seed = settings, seed
        with torch.random.fork_rng():
            torch.manual_seed(derive(seed, "weights"))
            self.network = Perception(settings.network)
        self._pool: tuple[int, Lesson, np.ndarray] | None = None

    def configure_optimizers(self) -> list[Soap]:  # type: ignore[override]
        self.optimiser = Soap(self.network.parameters(), self.settings.learning_rate)
        return [self.optimiser]

    def loss(self) -> Tensor:
        rate = min((self.done + 1) / WARM_UP, 1 - self.done / self.updates)
        self.optimiser.param_groups[0]["lr"] = self.settings.learning_rate * rate
        lesson = self._batch()
        frame = np.arange(len(lesson.frames)).repeat(self.settings.pixels)
        asked = np.stack([frame, *np.divmod(lesson.pixels.ravel(), RESOLUTION)], 1)
        belief = self.network(lesson.frames, find_runs(lesson.frames), lesson.focal, asked)
        surface, food = (
            torch.from_numpy(labels).flatten().long() for labels in (lesson.surface, lesson.food)
        )
        losses = {
            "surface": cross_entropy(belief.surface[None], surface[None]),
            "food": cross_entropy(belief.food[None], food[None]),
            "depth": (_length_loss(belief.depth, lesson.depth) * (surface != Surface.SKY)).mean(),
            "food_depth": 2 * (_length_loss(belief.food_depth, lesson.food_depth) * (food > 0)).mean(),
            "height": 0.2 * _length_loss(belief.height, lesson.height).mean(),
        }
        self.note({f"loss/{name}": value for name, value in losses.items()})
        return torch.stack(list(losses.values())).sum()

    def report(self) -> dict[str, float]:
        before = self.history[-1]["update"] if self.history else 0
        if VALIDATIONS * self.done // self.updates > VALIDATIONS * before // self.updates:
            frames, field_of_view, truth = self._validation
            figures = measure(self.network.see(frames, field_of_view), truth)
            self.note({f"validation/{name}": value for name, value in figures.items()})
        return super().report()

    def pictures(self) -> dict[str, np.ndarray]:
        frames, field_of_view, truth = self._validation
        shown = np.linspace(0, len(frames) - 1, PICTURED).astype(int)
        seen = self.network.see(frames[shown], field_of_view[shown])
        return {"perception": picture(frames[shown], seen, Sight(*(each[shown] for each in truth)))}

    @cached_property
    def _validation(self) -> Views:
        """The same for every seed."""
        rng = np.random.default_rng(derive(0, "validation", "perception"))
        return joined(generate(rng, self.settings.validation_frames, per_arena=4, vary=False))

    def _batch(self) -> Lesson:
        """Each frame of a pool serves twice, once as it is and once in a mirror."""
        size = self.settings.batch_size
        batches = math.ceil(min(POOL / size, self.updates / 2))
        number, place = divmod(self.done, 2 * batches)
        if self._pool is None or self._pool[0] != number:
            rng = np.random.default_rng(derive(self.seed, "pool", number))
            views = generate(rng, size * batches, VIEWS_PER_ARENA, vary=True)
            lessons = [_lesson(each, self.settings.pixels, rng.random()) for each in views]
            pool = Lesson(*map(np.concatenate, zip(*lessons, strict=True)))
            self._pool = number, pool, rng.permutation(2 * len(pool.frames))
        _, pool, order = self._pool
        chosen, mirrored = np.divmod(order[place * size :][:size], 2)
        lesson = Lesson(*(each[chosen] for each in pool))
        for k in np.flatnonzero(mirrored):
            lesson.frames[k] = lesson.frames[k].take(np.arange(RESOLUTION)[::-1], axis=1)
            lesson.pixels[k] += RESOLUTION - 1 - 2 * (lesson.pixels[k] % RESOLUTION)
        return lesson
