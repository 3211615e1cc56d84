"""Stage `evaluate`: an agent is put together, saved, and played on the random suite and the maps."""

import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np

from episodic_aif import storage
from episodic_aif.agents.base import Agent
from episodic_aif.agents.store import load_on
from episodic_aif.agents.thesis.agent import Behaviour, PlanningAgent
from episodic_aif.agents.thesis.files import load_model
from episodic_aif.agents.value.settings import TaskSettings
from episodic_aif.arena import suites
from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.play import play_steps, play_trials
from episodic_aif.seeds import derive
from episodic_aif.stages.catalogue import AGENTS
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.own_task import score_on_gymnasium
from episodic_aif.stages.tracking import Run

CURVE_POINTS = 100


def evaluate(job: Job, run: Run) -> None:
    """The seeds are those of `eaif evaluate --seed`, so that command repeats a row of scores.csv."""
    source = _assemble(job)
    agent_seed, arena_seed = (derive(job.seed, job.purpose, part) for part in ("agent", "arenas"))
    player = Path(job.params.arena.player) if job.params.arena.player else None

    agent = load_on(job.device(), source, seed=agent_seed)
    own_task = _own_task(job, arena_seed)
    scores = own_task or {"random": _random_suite(agent, job, run, arena_seed, player)}
    if job.params.evaluate.map_trials and not own_task:
        scores["maps"] = _maps(load_on(job.device(), source, seed=agent_seed), job, run, arena_seed, player)
    result = {"agent": job.agent, "seed": job.seed, "train_steps": agent.train_steps, "suites": scores}
    storage.save_json(job.out / "result.json", "evaluation", result)


def _assemble(job: Job) -> str | Path:
    """Save the agent, and return what loads it."""
    assert job.agent is not None
    recipe = AGENTS[job.agent]
    if recipe.model == "train_value":  # saved whole by its stage
        return shutil.copytree(job.inputs[recipe.model] / "agent", job.out / "agent")
    if recipe.model is None or recipe.planner is None:
        return job.agent
    planner = getattr(job.params, recipe.planner).model_dump()
    behaviour = Behaviour(
        jump_decisions=planner.pop("jump_decisions", 1),
        planner=planner,
        action_repeat=job.params.arena.action_repeat,
        train_steps=job.record_of(recipe.model)["train_steps"],
    )
    model = load_model(job.inputs[recipe.model])
    PlanningAgent(model, behaviour, np.random.default_rng(job.seed)).save(job.out / "agent")
    return job.out / "agent"


def _own_task(job: Job, seed: int) -> dict[str, Any]:
    """Empty unless the agent learned a Gymnasium environment in place of the arena."""
    if "train_value" not in job.inputs:
        return {}
    task = TaskSettings.model_validate(job.record_of("train_value")["task"])
    return score_on_gymnasium(job.out / "agent", task, job.params.evaluate.steps, seed)


def _random_suite(agent: Agent, job: Job, run: Run, seed: int, player: Path | None) -> dict[str, Any]:
    started = time.perf_counter()
    played = play_steps(agent, suites.random_arena(), job.params.evaluate.steps, seed, player, job.name)
    seconds = time.perf_counter() - started
    rows = np.unique(np.linspace(0, len(played.steps) - 1, CURVE_POINTS + 1).round().astype(int))
    columns = {
        "steps": played.steps,
        "reward": played.reward,
        **dict(zip(COLOURS, played.eaten.T, strict=True)),
    }
    curve = {name: column.cumsum()[rows].tolist() for name, column in columns.items()}
    for point, steps in enumerate(curve["steps"]):
        run.log_metrics({name: curve[name][point] for name in ("reward", *COLOURS)}, steps)
    imagined = agent.imagined_steps / job.params.evaluate.steps
    run.log_metrics(
        {"imagined_steps_per_step": imagined, "seconds": seconds, "train_steps": agent.train_steps}
    )
    return {**played.totals(), "imagined_steps": agent.imagined_steps, "seconds": seconds, "curve": curve}


def _maps(agent: Agent, job: Job, run: Run, seed: int, player: Path | None) -> dict[str, Any]:
    maps, trials = suites.configuration_maps(), job.params.evaluate.map_trials
    played = play_trials(agent, maps, trials, seed, suites.MAP_STEPS, player, f"{job.name} maps")
    pass_rate = played.passed.mean().item()
    run.log_metrics({"maps_pass_rate": pass_rate})
    return {**played.totals(), "pass_rate": pass_rate, "maps": played.pass_rates(played.names)}
