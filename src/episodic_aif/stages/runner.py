"""Running one stage of a project: its jobs, and then their outputs into `outputs/`."""

import json
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from episodic_aif import storage
from episodic_aif.agents.families import find_saved
from episodic_aif.errors import UserError
from episodic_aif.stages.catalogue import PLAN, STAGES
from episodic_aif.stages.experiment import entrants
from episodic_aif.stages.jobs import Job, perform, train
from episodic_aif.stages.locks import exclusive
from episodic_aif.stages.params import Params, load_params
from episodic_aif.stages.pipeline_file import bring_up_to_date
from episodic_aif.stages.sources import digest_of, paths_read, steady
from episodic_aif.stages.workers import Workers
from episodic_aif.yaml_source import read_mapping

Jobs = dict[Path, Job]  # by the folder in outputs/ that each fills
OUTDATED = f"outputs/{PLAN}/outdated.txt"  # DVC finds that stage's output modified, and runs it again


def all_jobs(params: Params, project: Path) -> dict[str, Jobs]:
    """By stage. Agents that differ in nothing that a stage reads share its job."""
    outputs = project / "outputs"
    jobs: dict[str, Jobs] = {stage: {} for stage in STAGES}
    folders: dict[str, Path] = {}

    def place(job: Job) -> Path:
        assert job.agent
        identity = repr((job.stage, job.seed, job.settings(), job.inputs, job.start_from))
        if identity not in folders:
            own_inputs = job.start_from or any(path.name != str(job.seed) for path in job.inputs.values())
            variant = own_inputs or job.settings() != params.within(STAGES[job.stage].sections)
            label = f"{job.agent.name}-{job.seed}" if variant else str(job.seed)
            folders[identity] = outputs / job.stage / label
            jobs[job.stage][folders[identity]] = replace(job, name=f"{job.stage}-{label}")
        return folders[identity]

    agents = entrants(params, project)
    for seed in params.seeds:
        for agent in agents:
            job = train(agent, seed, project, place)
            jobs["evaluate"][outputs / "evaluate" / job.name] = job
    for stage in ("report", "discrete"):
        inputs = {name: outputs / name for name in STAGES[stage].inputs if jobs[name]}
        jobs[stage][outputs / stage] = Job(stage, params, project, inputs, name=stage)
    return jobs


def plans(params: Params, project: Path) -> dict[str, str]:
    """By stage: all that its jobs read, as the text of a file. DVC reruns a stage when its file changes."""
    return {stage: _plan(jobs, project) for stage, jobs in all_jobs(params, project).items()}


def review_plan(params: Params, project: Path) -> None:
    """Before DVC starts, tell it of what it cannot see: other code, or a file that it does not watch yet."""
    with paths_read() as read:
        wanted = plans(params, project)
    bring_up_to_date(project / "dvc.yaml", params, read)
    if (project / OUTDATED).parent.exists() and not _is_planned(wanted, project):
        _plan_again(project)


def run_stage(stage: str, project: Path, workers: Workers) -> None:
    """Finished jobs stay in `checkpoints/`, so a new seed or one agent's new setting repeats no other."""
    if stage != PLAN and stage not in STAGES:
        raise UserError(f"no stage {stage!r}: choose from {', '.join(STAGES)}")
    params = load_params(project / "params.yaml")
    project = project.resolve()
    if stage == PLAN:
        _write_plan(params, project)
        return
    jobs = all_jobs(params, project)[stage]
    if "DVC_STAGE" in os.environ:
        _check_plan(stage, jobs, project)
        _record_new_dependencies(project)
    # A stage outlives a DVC that is killed alone, and the next DVC starts it again.
    with exclusive(project / "checkpoints" / f"{stage}.lock", f"another run of {stage}"):
        done = _perform(jobs, workers)
        _publish(stage, done, project / "outputs")
        if wanted := {each.folder for job in done.values() for each in (job, *job.parts.values())}:
            for outdated in set((project / "checkpoints" / stage).iterdir()) - wanted:
                shutil.rmtree(outdated, ignore_errors=True)


def _plan_file(stage: str, project: Path) -> Path:
    return project / "outputs" / PLAN / f"{stage}.json"


def _write_plan(params: Params, project: Path) -> None:
    with paths_read() as read:
        wanted = plans(params, project)
    if (project / "dvc.yaml").exists():
        bring_up_to_date(project / "dvc.yaml", params, read)
    shutil.rmtree((project / OUTDATED).parent, ignore_errors=True)
    for stage, text in wanted.items():
        storage.write_text(_plan_file(stage, project), text)


def _is_planned(wanted: dict[str, str], project: Path) -> bool:
    files = {_plan_file(stage, project): text for stage, text in wanted.items()}
    return all(file.is_file() and file.read_bytes() == text.encode() for file, text in files.items())


def _plan_again(project: Path) -> None:
    """The plans are left alone, since a DVC that is running would file old work under new ones."""
    storage.write_text(project / OUTDATED, "What the stages read has changed. `dvc repro` plans them anew.\n")


def _record_new_dependencies(project: Path) -> None:
    """DVC read dvc.yaml before `plan` added to it, so a finished run would not count as up to date."""

    def listed(name: str) -> list[Any]:
        stages = read_mapping(project / name)[0].get("stages") if (project / name).exists() else None
        return ((stages or {}).get(PLAN) or {}).get("deps", [])

    added = set(listed("dvc.yaml")) - {"params.yaml"}
    if not added or not (locked := listed("dvc.lock")) or added <= {entry["path"] for entry in locked}:
        return
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    # If it fails, `plan` merely runs once more. `dvc commit` would wait for the DVC that runs this.
    with suppress(DvcException, OSError), Repo(str(project)) as repository:
        stage = repository.stage.load_one(str(project / "dvc.yaml"), PLAN)
        stage.save_deps()
        if _is_planned(plans(load_params(project / "params.yaml"), project), project):  # no edit meanwhile
            stage.dump(update_pipeline=False)


def _check_plan(stage: str, jobs: Jobs, project: Path) -> None:
    """DVC files a stage's outputs under the plan as it was written."""
    if (file := _plan_file(stage, project)).exists():
        with storage.reading(file):
            planned = json.loads(file.read_bytes())
        if steady(planned) != steady(json.loads(_plan(jobs, project))):
            _plan_again(project)
            raise UserError(f"what {stage} reads has changed since the stage `plan` ran: repeat `dvc repro`")


def _plan(jobs: Jobs, project: Path) -> str:
    def place(path: Path) -> str:
        """Another job's outputs are named, since they may not exist yet."""
        made_here = path.is_relative_to(project / "outputs")
        return path.relative_to(project).as_posix() if made_here else digest_of(None, [path])

    plan = {
        place(folder): job.description
        | {"after": [*map(place, filter(None, [*job.inputs.values(), job.start_from]))]}
        for folder, job in jobs.items()
    }
    return json.dumps(plan, indent=1, sort_keys=True) + "\n"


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
