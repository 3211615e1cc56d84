"""Running one stage of a project: its jobs, and then their outputs into `outputs/`."""

import os
import shutil
import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

from episodic_aif import storage
from episodic_aif.agents.families import find_saved
from episodic_aif.errors import UserError
from episodic_aif.evaluation.published_results import check_published
from episodic_aif.stages import plan
from episodic_aif.stages.catalogue import PLAN, STAGES
from episodic_aif.stages.experiment import unread_tasks, warn_of_cpu
from episodic_aif.stages.jobs import Job, Jobs, all_jobs, perform
from episodic_aif.stages.locks import exclusive
from episodic_aif.stages.params import load_params
from episodic_aif.stages.workers import Workers


def run_stage(stage: str, project: Path, workers: Workers) -> None:
    """Finished jobs stay in `checkpoints/`, so a new seed or one agent's new setting repeats no other."""
    if stage != PLAN and stage not in STAGES:
        raise UserError(f"no stage {stage!r}: choose from {', '.join(STAGES)}")
    params = load_params(project / "params.yaml")
    project = project.resolve()
    if stage == PLAN:
        for warning in unread_tasks(params, project):
            print(f"eaif: warning: {warning}.", file=sys.stderr)
        plan.write_plans(params, project)
        with chdir(project):
            for name, suite in params.suites.items():
                check_published(suite.named(name))
        return
    jobs = all_jobs(params, project)[stage]
    # A stage outlives a DVC that is killed alone, and the next DVC starts it again.
    with exclusive(project / "checkpoints" / f"{stage}.lock", f"another run of {stage}"):
        done = _perform(jobs, workers)
        _publish(stage, done, project / "outputs")
        rewritten = plan.note_done(stage, jobs, done, project)
        if wanted := {each.folder for job in done.values() for each in (job, *job.parts.values())}:
            for outdated in set((project / "checkpoints" / stage).iterdir()) - wanted:
                shutil.rmtree(outdated, ignore_errors=True)
    if "DVC_STAGE" in os.environ:
        plan.update_lock(project, rewritten)


def _perform(jobs: Jobs, workers: Workers) -> Jobs:
    """In waves: a job that carries on from another of this stage waits for it."""
    done: Jobs = {}
    while len(done) < len(jobs):
        wave = {
            folder: _after(job, done[job.start_from]) if job.start_from in done else job
            for folder, job in jobs.items()
            if folder not in done and (job.start_from in done or job.start_from not in jobs)
        }
        if waiting := [job for job in wave.values() if not job.finished()]:
            from episodic_aif.stages.tracking import Tracker

            warn_of_cpu((job.agent, job.stage) for job in waiting if job.agent)
            project = waiting[0].project
            tracker = Tracker.connect(project, waiting[0].params.runtime.experiment)
            workers.map(perform, [(job, tracker) for job in waiting], project)
        done |= wave
    return done


def _after(job: Job, earlier: Job) -> Job:
    if not (found := find_saved(earlier.out)):
        raise UserError(f"{job.name} cannot start from {earlier.name}, which saves no agent")
    return replace(job, start_from=found[1])


def _publish(stage: str, jobs: Jobs, outputs: Path) -> None:
    """Copied, not moved, so that a kill half-way leaves the finished jobs whole."""
    folders = [outputs / name for name in ((stage, "agents") if stage == "evaluate" else (stage,))]
    with storage.writing(outputs):
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        for folder, job in jobs.items():
            shutil.copytree(job.out, folder)
            if stage == "evaluate" and (folder / "saved.agent").exists():
                storage.make_folder(outputs / "agents")
                (folder / "saved.agent").rename(outputs / "agents" / job.name)
        for folder in folders:
            if not folder.exists():  # DVC needs every output
                storage.write_text(folder / "none.txt", "No agent in params.yaml needs anything here.\n")
