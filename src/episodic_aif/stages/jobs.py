"""A job is one stage's work for one seed and agent. It resumes only from work with its own fingerprint."""

import hashlib
import json
import pkgutil
import shutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.stages.catalogue import AGENTS, STAGES, code_of
from episodic_aif.stages.locks import exclusive
from episodic_aif.stages.params import Params
from episodic_aif.stages.tracking import Tracker
from episodic_aif.stages.workers import PACKAGE


@dataclass(frozen=True)
class Job:
    stage: str
    params: Params
    inputs: Mapping[str, Path]  # by stage: the folder that it wrote for this seed, or for all seeds
    scratch: Path  # where work in progress is kept
    seed: int = 0
    agent: str | None = None  # for `evaluate`
    purpose: Literal["evaluation", "validation"] = "evaluation"  # which arenas `evaluate` plays
    name: str = field(default="", compare=False)  # of its MLflow run

    def settings(self) -> dict[str, Any]:
        """The settings that shape its outputs, by dotted key."""
        return self.params.within(sections_of(self.stage, self.agent))

    @cached_property
    def fingerprint(self) -> str:
        """Changes with its settings, its code and the content of its inputs."""
        own = [self.stage, self.seed, self.agent, self.purpose, self.settings()]
        return digest_of(own, [*(PACKAGE / path for path in code_of(self.stage)), *self.inputs.values()])

    @property
    def folder(self) -> Path:
        return self.scratch / f"{self.stage}-{self.fingerprint}"

    @property
    def out(self) -> Path:
        """Where it writes its outputs."""
        return self.folder / "out"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "last.ckpt"

    def record_of(self, stage: str) -> dict[str, Any]:
        return storage.load_json(self.inputs[stage] / "record.json", "training record")

    def save_record(self, train_steps: int, **more: Any) -> None:
        """How its outputs came about: the steps learned from, and every setting that had a part."""
        settings = self.inherited_settings() | self.settings()
        content = {"train_steps": train_steps, "settings": settings, **more}
        storage.save_json(self.out / "record.json", "training record", content)

    def inherited_settings(self) -> dict[str, Any]:
        recorded = [stage for stage, folder in self.inputs.items() if (folder / "record.json").exists()]
        return {key: value for stage in recorded for key, value in self.record_of(stage)["settings"].items()}

    def device(self) -> str:
        """Set torch up for this job, and say where its networks go."""
        import torch

        torch.set_num_threads(self.params.runtime.threads)
        wanted, found = self.params.runtime.device, torch.cuda.is_available()
        if wanted == "cuda" and not found:
            raise UserError("runtime.device is cuda, but torch finds no CUDA GPU")
        return "cuda" if found and wanted != "cpu" else "cpu"


def sections_of(stage: str, agent: str | None) -> set[str]:
    """The sections of params.yaml that a job reads. One agent's planner is nothing to another."""
    others = {recipe.planner for recipe in AGENTS.values()} - {AGENTS[agent].planner} if agent else set()
    return set(STAGES[stage].sections) - others


def perform(job: Job, tracker: Tracker) -> Path:
    """Do what is left of the job, and return the folder with its outputs."""
    receipt = job.folder / "finished"  # the digest of the outputs, so that damaged ones are made anew
    with exclusive(job.folder / "lock"):  # a second copy of the job waits, then finds it finished
        if receipt.exists() and job.out.exists() and receipt.read_bytes() == _receipt(job).encode():
            return job.out
        shutil.rmtree(job.out, ignore_errors=True)
        for leftover in job.folder.glob(".partial-*"):
            leftover.unlink()
        storage.make_folder(job.out)
        if job.checkpoint.exists():
            print(f"{job.name}: carrying on from its checkpoint", file=sys.stderr)
        settings = job.inherited_settings() | job.settings() | {"seed": job.seed}
        with tracker.run(job.name, job.fingerprint, settings, _tags(job)) as run:
            pkgutil.resolve_name(f"episodic_aif.stages.{STAGES[job.stage].function}")(job, run)
        storage.write_text(receipt, _receipt(job))
        job.checkpoint.unlink(missing_ok=True)
    return job.out


def digest_of(values: Any, paths: Iterable[Path] = ()) -> str:
    """Of JSON values, and of the content of files and folders."""
    digest = hashlib.sha256(json.dumps(values, sort_keys=True).encode())
    for file in files_in(paths):
        with storage.reading(file), file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:16]


def _receipt(job: Job) -> str:
    return digest_of(job.fingerprint, [job.out])


def _tags(job: Job) -> dict[str, str]:
    if not job.agent:
        return {"stage": job.stage}
    from episodic_aif.evaluation.report.style import agent_colours

    # The report's colours. MLflow's own are random, and often alike.
    return {"stage": job.stage, "agent": job.agent, "mlflow.runColor": agent_colours(list(AGENTS))[job.agent]}


def files_in(paths: Iterable[Path]) -> Iterable[Path]:
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist: run the stages before this one, with `eaif run`")
        found = sorted(path.rglob("*")) if path.is_dir() else [path]
        yield from (file for file in found if file.is_file() and file.parent.name != "__pycache__")
