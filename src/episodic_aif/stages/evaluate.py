"""Stage `evaluate`: an agent is put together, saved, and played on each of its suites."""

import pkgutil
import re
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from episodic_aif import storage
from episodic_aif.agents.base import Agent
from episodic_aif.agents.family import Loading
from episodic_aif.agents.own.agent import load_own, save_card
from episodic_aif.agents.store import load_on, motivated
from episodic_aif.evaluation.episodes import Episodes
from episodic_aif.evaluation.settings import folder_name
from episodic_aif.evaluation.suites import play_suite
from episodic_aif.training.job import Journal

if TYPE_CHECKING:
    from episodic_aif.stages.experiment import Entrant
    from episodic_aif.stages.jobs import Job


def evaluate(job: "Job", journal: Journal) -> None:
    """The seeds are those of `eaif evaluate --seed`, so that command repeats a row of scores.csv."""
    agent = job.agent
    assert agent
    source = _assemble(job, agent)
    record = job.record_of(agent.stages[-1]) if agent.stages else {}
    train_steps = []
    for name, part in job.parts.items():
        played = part.once(partial(_play, part, agent, source))
        episodes = Episodes.load(shutil.copytree(played, job.out / folder_name(name)), steps=False)
        _log(journal, name, episodes)
        train_steps.append(episodes.train_steps or (record["train_steps"] if agent.train else 0))
    journal.log_metrics({"train_steps": max(train_steps)})
    about = {"agent": agent.name, "like": agent.like, "seed": job.seed, "train_steps": max(train_steps)}
    about |= {"suites": list(job.parts), "settings": job.all_settings(), "change": agent.change}
    storage.save_json(job.out / "agent.json", "evaluated agent", about | {"curve": record.get("curve", [])})


def _assemble(job: "Job", agent: "Entrant") -> str | Path:
    """Save the agent if it is new, and return what loads it."""
    trained, folder = next(iter(job.inputs.values()), None), job.out / "saved.agent"
    if agent.recipe.assemble and (trained or agent.reassembled):
        pkgutil.resolve_name(agent.recipe.assemble)(job.params, trained or agent.saved, folder)
        return folder
    if not trained:
        return agent.saved or agent.like
    shutil.copytree(trained / "agent", folder)
    if agent.train:
        save_card(folder, agent.like, {key: job.params.settings[key] for key in _given_to_make(agent)})
    return folder


def _given_to_make(agent: "Entrant") -> list[str]:
    return [key for key in (agent.takes or {}).get("evaluate", ()) if key in agent.params.settings]


def _load(
    job: "Job",
    agent: "Entrant",
    source: str | Path,
    prefer: Any,
    goal: str | None,
    seed: int,
    rules: str | None,
) -> Agent:
    if not agent.own:
        return load_on(job.device() if agent.family else "cpu", source, prefer, seed, rules, job.code, goal)
    folder = Path(source) if agent.train else None
    loaded = load_own(agent.like, Loading(seed, rules=rules or "current"), folder, job.params.settings)
    if "torch" in sys.modules:
        job.device()  # for its thread count
    return motivated(loaded, prefer, goal)


def _play(job: "Job", agent: "Entrant", source: str | Path) -> None:
    assert job.suite
    by_chance = agent.task and job.suite != agent.task.gymnasium_id
    play_suite(
        None if by_chance else partial(_load, job, agent, source),
        agent.suites[job.suite],
        job.seed,
        player=Path(job.params.arena.player) if job.params.arena.player else None,
        task=agent.task,
        purpose=job.purpose,
        agent_seed=job.agent_seed,
        paths=job.purpose == "evaluation",
        label=f"{job.name} {job.suite}",
    ).save(job.out)


def _log(journal: Journal, suite: str, episodes: Episodes) -> None:
    """The random suite's metrics have the bare names, and the others' begin with the suite's."""
    prefix = "" if suite == "random" else re.sub(r"[^\w.-]", "_", suite) + "_"
    totals, curve = episodes.totals(), episodes.curve
    for point, steps in enumerate(curve.get("steps", ())):
        journal.log_metrics(
            {prefix + name: curve[name][point] for name in curve if name != "steps"}, int(steps)
        )
    values = {
        "imagined_steps_per_step": episodes.imagined_steps / totals["steps"],
        "seconds": episodes.seconds,
    }
    values |= {name: totals[name] for name in {"reward", "pass_rate"} & totals.keys() - curve.keys()}
    journal.log_metrics({prefix + name: value for name, value in values.items()})
