"""Opening the task that settings name, and playing it for a learning curve."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from episodic_aif.seeds import derive
from episodic_aif.training.arena_task import ArenaTask
from episodic_aif.training.gymnasium_task import GymnasiumTask
from episodic_aif.training.job import Job, Journal
from episodic_aif.training.task import Consequence, Task
from episodic_aif.training.task_settings import Policy, TaskSettings, TaskTraining

VALIDATION_STEPS_PER_COPY = 500
MOST_COPIES = 50
SETTLING_STEPS = 2500

Validate = Callable[
    [Policy, int], dict[str, float]
]  # a policy and its training steps -> a point of its curve


def open_task(settings: TaskSettings, copies: int, seed: int, player: str | None = None) -> Task:
    settings = settings.settled()
    if settings.gymnasium_id:
        return GymnasiumTask(settings.gymnasium_id, settings, copies, seed)
    return ArenaTask(settings, copies, seed, player)


def copies_for(steps: int, most: int = MOST_COPIES) -> int:
    return min(most, math.ceil(steps / VALIDATION_STEPS_PER_COPY))


def decisions(policy: Policy, task: Task, steps: int) -> Iterator[tuple[np.ndarray, Consequence]]:
    """Play a fresh task for at least `steps` steps. Each decision gives `first` [N], and what came of it."""
    first = np.ones(len(task.frames), bool)
    for _ in range(math.ceil(steps / (len(first) * task.card.action_repeat))):
        result = task.advance(policy(task.frames, task.velocity, first))
        yield first, result
        first = result.terminated | result.truncated


def play_task(
    policy: Policy, settings: TaskSettings, steps: int, seed: int, player: str | None = None
) -> dict[str, float]:
    """Totals over at least `steps` steps of fresh copies."""
    copies = copies_for(steps, settings.side_by_side if player else MOST_COPIES)
    with closing(open_task(settings, copies, seed, player)) as task:
        played, reward, outcomes = 0, 0.0, np.zeros(len(task.card.outcomes))
        for _, result in decisions(policy, task, steps):
            played += copies * task.card.action_repeat
            reward += result.reward.sum().item()
            outcomes += result.outcomes.sum(0)
    counts = dict(zip(task.card.outcomes, outcomes.tolist(), strict=True))
    return {"steps": played, **counts, "reward": reward}


def validator(settings: TaskTraining, job: Job, journal: Journal) -> Validate | None:
    """Every agent's learning curve is played in the same way, and in the same arenas."""

    def validate(policy: Policy, train_steps: int) -> dict[str, float]:
        seed = derive(job.seed, "learning curve", train_steps)
        totals = play_task(policy, settings.task, settings.validation_steps, seed, job.params.arena.player)
        journal.log_metrics({f"validation/{name}": total for name, total in totals.items()}, train_steps)
        return {"train_steps": train_steps, **totals}

    return validate if settings.validation_steps else None


def settling_steps(settings: TaskTraining) -> int:
    """What an agent that carries on gathers before it learns again.

    Its earlier experience was not saved, and replaying just a few new steps would overwrite what it knows.
    """
    return min(SETTLING_STEPS, settings.steps // 2)
