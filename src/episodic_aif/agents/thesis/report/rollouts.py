"""What a model imagines, beside what then really happens when the same actions are held for as long."""

from contextlib import closing
from typing import NamedTuple, Self

import numpy as np

from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.pictures import world_model
from episodic_aif.agents.thesis.report.detector import Detector
from episodic_aif.training.settings import ArenaSettings
from episodic_aif.training.task import Task
from episodic_aif.training.tasks import open_task

MOST_COPIES = 250
WANDERING_HOLDS, HOLD_STEPS = 4, 8  # before a rollout, so that it starts anywhere and on the move
TRACKED_JUMPS, TRACKING_TOLERANCE = 3, 2  # pixels


class Rollouts(NamedTuple):
    """B rollouts of J imagined steps. Column 0 of the frames is the start, and its reconstruction."""

    actions: np.ndarray  # int [B, J]
    steps: np.ndarray  # of the task since the start, int [B, 1 + J]
    imagined: np.ndarray  # uint8 [B, 1 + J, H, W, 3]
    true: np.ndarray  # likewise, after as many steps
    drawn: np.ndarray  # as `imagined`, with each state drawn in place of the mean
    lasted: np.ndarray  # bool [B, 1 + J]: the episode had not ended by then

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(column[rows] for column in self))

    def errors(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each imagined frame's horizon in steps, its mean squared error, and that of guessing no change."""

        def error(guess: np.ndarray) -> np.ndarray:
            return np.square((guess.astype(np.float32) - self.true) / 255).mean((2, 3, 4))[self.lasted]

        return self.steps[self.lasted], error(self.imagined), error(self.true[:, :1])

    def tracked(self, detector: Detector) -> dict[str, np.ndarray]:
        """For each sphere that stays in view for three steps: is it then put within two pixels? bool [K]."""
        until = slice(1 + TRACKED_JUMPS)
        true = detector.columns(self.true[:, until])  # [B, 4, colours]
        stays = np.isfinite(true).all(1) & self.lasted[:, TRACKED_JUMPS, None]
        guesses = {"imagined": detector.columns(self.imagined[:, TRACKED_JUMPS]), "no change": true[:, 0]}
        return {
            name: (np.abs(guess - true[:, -1]) <= TRACKING_TOLERANCE)[stays]
            for name, guess in guesses.items()
        }


def roll_out(model: GenerativeModel, settings: ArenaSettings, count: int, jumps: int, seed: int) -> Rollouts:
    """Random actions from new episodes. With one seed, every model gets the same starts and actions."""
    rng, parts = np.random.default_rng(seed), []
    copies = min(count, settings.side_by_side if settings.player else MOST_COPIES)
    for round_ in range(count // copies):
        with closing(open_task(settings, copies, seed + round_, settings.player)) as task:
            for action in rng.integers(model.task.num_actions, size=(WANDERING_HOLDS, copies)):
                for _ in range(max(1, HOLD_STEPS // model.task.action_repeat)):
                    task.advance(action)
            actions = rng.integers(model.task.num_actions, size=(jumps, copies)).T
            actions[: copies // 4] = actions[: copies // 4, :1]  # some hold one action, for the figures
            parts.append(_beside_truth(model, task, actions, np.random.default_rng(seed + round_)))
    return Rollouts(*map(np.concatenate, zip(*parts, strict=True)))


def _beside_truth(
    model: GenerativeModel, task: Task, actions: np.ndarray, rng: np.random.Generator
) -> Rollouts:
    world, copies, repeat = world_model(model), np.arange(len(actions)), task.card.action_repeat
    state = world.encode(task.frames, task.velocity)
    start, future = world.decode(state)[:, None], world.imagine(state, actions)
    steps = np.pad(future.steps.cumsum(1), ((0, 0), (1, 0)))
    true, lasted = task.frames[:, None].repeat(steps.shape[1], axis=1), steps == 0
    going = np.ones(len(actions), bool)
    for now in range(0, steps.max(), repeat):
        result = task.advance(actions[copies, (steps[:, 1:-1] <= now).sum(1)])
        going &= ~(result.terminated | result.truncated)
        copy, column = np.nonzero(steps == now + repeat)
        true[copy, column], lasted[copy, column] = task.frames[copy], going[copy]
    drawn = world.imagine(state, actions, rng).frames
    return Rollouts(
        actions, steps, np.hstack([start, future.frames]), true, np.hstack([start, drawn]), lasted
    )
