"""The jobs that one agent needs, from `collect` to its scores, run one after another."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.stages.catalogue import AGENTS, STAGES
from episodic_aif.stages.jobs import Job, sections_of
from episodic_aif.stages.params import Params, is_within

Perform = Callable[[Job], Path]


def stages_of(agent: str) -> list[str]:
    """In the order in which they run."""
    if agent not in AGENTS:
        raise UserError(f"tune.agent: no agent {agent!r}: choose from {', '.join(AGENTS)}")
    needed = {"evaluate"}
    for stage in reversed(STAGES):
        if stage in needed:
            needed.update(_inputs(stage, agent))
    return [stage for stage in STAGES if stage in needed]


def sections_read(stage: str, agent: str) -> set[str]:
    return sections_of(stage, agent if stage == "evaluate" else None)


def stages_touched(agent: str, keys: Collection[str]) -> set[str]:
    """Those whose outputs change with these settings."""
    touched = set[str]()
    for stage in stages_of(agent):
        read = any(is_within(key, sections_read(stage, agent)) for key in keys)
        if read or touched.intersection(_inputs(stage, agent)):
            touched.add(stage)
    return touched


def train(agent: str, params: Params, seed: int, perform: Perform) -> Job:
    """Train the agent, and return the job that would evaluate it. `perform` chooses each job's scratch."""
    outputs: dict[str, Path] = {}
    for stage in stages_of(agent):
        inputs = {name: outputs[name] for name in _inputs(stage, agent)}
        job = Job(stage, params, inputs, Path(), seed, name=f"{stage}-{seed}")
        if stage != "evaluate":
            outputs[stage] = perform(job)
    return replace(job, agent=agent, name=f"{agent}-{seed}")


def evaluation_in(folder: Path) -> dict[str, Any]:
    return storage.load_json(folder / "result.json", "evaluation")


def _inputs(stage: str, agent: str) -> tuple[str, ...]:
    if stage != "evaluate":
        return STAGES[stage].inputs
    model = AGENTS[agent].model
    return (model,) if model else ()
