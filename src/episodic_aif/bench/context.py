"""What a step costs `tem-mcts` with an episodic context, late in a long delay beside early in it."""

import pickle
import time
from contextlib import closing
from typing import Any

import numpy as np
import torch

from episodic_aif.agents.thesis.agent import PlanningAgent
from episodic_aif.agents.thesis.generative import GenerativeModel, ModelCard
from episodic_aif.agents.thesis.store import behaviour_of
from episodic_aif.agents.thesis.subjective import subjective_model
from episodic_aif.stages.presets import preset
from episodic_aif.training.task import Task
from episodic_aif.training.tasks import open_task

EARLY, LATE = 1000, 10_000  # steps
TIMED_DECISIONS = 200
_FIXED = ("model", "_gate")  # the parts of its awareness that hold nothing of the episode


def bench_context() -> list[dict[str, Any]]:
    """The agent of the `memory` preset in one arena. It is untrained, which makes no step cheaper."""
    torch.set_num_threads(1)
    params = preset("memory").changed({"arena.arenas": f"span:match,delay={2 * LATE}"})
    with closing(open_task(params.arena, 1, seed=0)) as task:
        model = subjective_model(GenerativeModel(ModelCard(task=task.card)), params.train_tem, seed=0)
        behaviour = behaviour_of(params.tem_mcts, model, params.accumulate.memory)
        agent = PlanningAgent(model, behaviour, np.random.default_rng(0))
        agent.decide(task.frames, task.velocity, np.ones(1, bool))
        early, late = _cost(agent, task, EARLY), _cost(agent, task, LATE - EARLY)
    beside = {"name": f"context: at step {LATE:,}", "peer_name": f"at step {EARLY:,}"}
    return [beside | {"ours": late[unit], "peer": early[unit], "unit": unit} for unit in late]


def _cost(agent: PlanningAgent, task: Task, steps: int) -> dict[str, float]:
    """At the end of that many more steps."""
    seconds = []
    for _ in range(steps // agent.action_repeat):
        started = time.process_time()
        action = agent.decide(task.frames, task.velocity, np.zeros(1, bool))
        seconds.append(time.process_time() - started)
        task.advance(action)
    held = pickle.dumps({name: part for name, part in vars(agent.awareness).items() if name not in _FIXED})
    return {
        "ms a step": 1000 * np.mean(seconds[-TIMED_DECISIONS:]) / agent.action_repeat,
        "kB": len(held) / 1000,
    }
