"""Opening a saved agent, and putting one together from what a stage trained."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from episodic_aif import storage
from episodic_aif.agents.family import Loading
from episodic_aif.agents.thesis.agent import Behaviour, PlanningAgent
from episodic_aif.agents.thesis.files import load_experience, load_model
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.stage_settings import (
    ARENA_REPETITION_COST,
    JumpGateSettings,
    TEMPlannerSettings,
)
from episodic_aif.planning.mpc import MPCSettings
from episodic_aif.settings import Settings
from episodic_aif.user_code import code_in


def load(folder: Path, loading: Loading) -> PlanningAgent:
    """A training stage's folder holds a model alone, which gets the default planner of its timescale."""
    model = load_model(folder, loading.device, loading.code)
    if (folder / "agent.json").exists():
        with storage.reading(folder / "agent.json"):
            behaviour = Behaviour.model_validate(storage.load_json(folder / "agent.json", "planning agent"))
    else:
        planner = MPCSettings() if model.card.timescale == "objective" else TEMPlannerSettings()
        behaviour = _as_trained(planner, model, folder)
    if behaviour.memory:
        behaviour = behaviour.model_copy(update={"memory": behaviour.memory.trusting(loading.code, folder)})
    return PlanningAgent(model, behaviour, np.random.default_rng(loading.seed), load_experience(folder))


def with_mpc(params: Any, trained: Path, folder: Path) -> None:
    _assemble(params.mpc, trained, folder, code_in(params.model).values())


def with_mcts(params: Any, trained: Path, folder: Path) -> None:
    _assemble(params.mcts, trained, folder, code_in(params.model).values())


def with_tem_mcts(params: Any, trained: Path, folder: Path) -> None:
    code = [*code_in(params.model).values(), *code_in(params.train_tem).values()]
    _assemble(params.tem_mcts, trained, folder, code)


def behaviour_of(
    planner: Settings, model: GenerativeModel, memory: JumpGateSettings | None, train_steps: int = 0
) -> Behaviour:
    search = planner.model_dump()
    length, cost = search.pop("jump_decisions", 1), search.pop("repetition_cost", 0)
    return Behaviour(
        jump_decisions=length if memory else length or 1,
        remainder=search.pop("remainder", True),
        repetition_cost=ARENA_REPETITION_COST * model.task.in_arenas if cost is None else cost,
        planner=search,
        memory=memory,
        action_repeat=model.task.action_repeat,
        train_steps=train_steps,
    )


def _assemble(planner: Settings, trained: Path, folder: Path, code: Collection[str]) -> None:
    model = load_model(trained, code=code)
    behaviour = _as_trained(planner, model, trained)
    PlanningAgent(model, behaviour, np.random.default_rng(0), load_experience(trained)).save(folder)


def record_in(folder: Path) -> dict[str, Any]:
    if (folder / "agent.json").exists():
        return storage.load_json(folder / "agent.json", "planning agent")
    return storage.load_json(folder / "record.json", "training record")


def _as_trained(planner: Settings, model: GenerativeModel, folder: Path) -> Behaviour:
    """With the gate and the training steps that a stage, or the agent that ships, recorded."""
    record = record_in(folder)
    memory = JumpGateSettings.model_validate(record["memory"]) if record.get("memory") else None
    return behaviour_of(planner, model, memory, record["train_steps"])
