"""Running one stage of a project: its jobs, and then their outputs into `outputs/`."""

import shutil
from pathlib import Path

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.stages.catalogue import AGENTS, ONCE_FOR_ALL_SEEDS, STAGES
from episodic_aif.stages.jobs import Job, perform
from episodic_aif.stages.locks import exclusive
from episodic_aif.stages.params import Params, load_params
from episodic_aif.stages.tracking import Tracker
from episodic_aif.stages.workers import Workers


def jobs_of(stage: str, params: Params, project: Path) -> list[Job]:
    outputs, scratch = project / "outputs", project / "checkpoints" / stage
    if stage in ONCE_FOR_ALL_SEEDS:
        return [
            Job(stage, params, {name: outputs / name for name in STAGES[stage].inputs}, scratch, name=stage)
        ]
    jobs = []
    for seed in params.seeds:
        if stage == "evaluate":
            for agent, recipe in AGENTS.items():
                inputs = {recipe.model: outputs / recipe.model / str(seed)} if recipe.model else {}
                jobs.append(Job(stage, params, inputs, scratch, seed, agent, name=f"{agent}-{seed}"))
        else:
            inputs = {name: outputs / name / str(seed) for name in STAGES[stage].inputs}
            jobs.append(Job(stage, params, inputs, scratch, seed, name=f"{stage}-{seed}"))
    return jobs


def run_stage(stage: str, project: Path, workers: Workers) -> None:
    """Finished jobs stay in `checkpoints/`, so a new seed or one agent's new setting repeats no other."""
    if stage not in STAGES:
        raise UserError(f"no stage {stage!r}: choose from {', '.join(STAGES)}")
    params = load_params(project / "params.yaml")
    project = project.resolve()
    jobs = jobs_of(stage, params, project)
    # A stage outlives a DVC that is killed alone, and the next DVC starts it again.
    with exclusive(project / "checkpoints" / f"{stage}.lock", f"another run of {stage}"):
        wanted = {job.folder for job in jobs}
        tracker = Tracker.connect(project, params.runtime.experiment)
        workers.map(perform, [(job, tracker) for job in jobs], project)
        _publish(stage, jobs, project / "outputs")
        for outdated in set(jobs[0].scratch.iterdir()) - wanted:
            shutil.rmtree(outdated, ignore_errors=True)


def _publish(stage: str, jobs: list[Job], outputs: Path) -> None:
    """Copied, not moved, so that a kill half-way leaves the finished jobs whole."""
    with storage.writing(outputs):
        for folder in (stage, "agents") if stage == "evaluate" else (stage,):
            shutil.rmtree(outputs / folder, ignore_errors=True)
        for job in jobs:
            if stage == "evaluate":
                shutil.copytree(job.out, outputs / stage / job.name, ignore=shutil.ignore_patterns("agent"))
                if (job.out / "agent").exists():
                    shutil.copytree(job.out / "agent", outputs / "agents" / job.name)
            else:
                shutil.copytree(
                    job.out, outputs / stage / ("" if stage in ONCE_FOR_ALL_SEEDS else str(job.seed))
                )
