"""Scoring a `tem-value` that learned a Gymnasium environment, and so knows no arena."""

from pathlib import Path

import numpy as np

from episodic_aif.agents.value.agent import ValueAgent
from episodic_aif.agents.value.settings import TaskSettings
from episodic_aif.seeds import derive
from episodic_aif.training.tasks import Policy, play_task


def score_on_gymnasium(
    folder: Path, task: TaskSettings, steps: int, seed: int
) -> dict[str, dict[str, float]]:
    """Its totals on that environment, and those of random actions. Empty if it learned in arenas."""
    if task.gymnasium_id is None:
        return {}
    agent, rng = ValueAgent.load(folder), np.random.default_rng(derive(seed, "random actions"))

    def at_random(frames: np.ndarray, *_: np.ndarray) -> np.ndarray:
        return rng.integers(agent.model.task.num_actions, size=len(frames))

    policies: dict[str, Policy] = {
        task.gymnasium_id: agent.decide,
        f"{task.gymnasium_id} at random": at_random,
    }
    return {name: play_task(policy, task, steps, seed) for name, policy in policies.items()}
