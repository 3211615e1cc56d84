"""A job is one stage's work for one seed and agent. It is known by what it reads, and never done twice."""

import importlib
import pkgutil
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.stages import reading
from episodic_aif.stages.catalogue import STAGES, TRAINING
from episodic_aif.stages.experiment import Entrant
from episodic_aif.stages.locks import exclusive
from episodic_aif.stages.params import Params, flatten
from episodic_aif.stages.sources import PACKAGE, digest_of, steady

if TYPE_CHECKING:
    from episodic_aif.stages.tracking import Tracker


@dataclass(frozen=True)
class Job:
    stage: str
    params: Params
    project: Path
    inputs: Mapping[str, Path] = field(default_factory=dict)  # by stage: the folder that it wrote
    seed: int = 0
    agent: Entrant | None = None  # the first that needs it
    start_from: Path | None = None
    suite: str | None = None  # if it is one part of an agent's evaluation
    purpose: Literal["evaluation", "validation"] = "evaluation"  # which arenas `evaluate` plays
    name: str = ""  # of its MLflow run
    kept_in: Path | None = None  # in place of checkpoints/STAGE

    def settings(self) -> dict[str, Any]:
        """The settings that shape its outputs, by dotted key."""
        if not self.agent:
            return self.params.within(STAGES[self.stage].sections)
        settings = self.params.within(self.agent.sections(self.stage))
        if self.stage == "evaluate":
            suites = {
                name: suite.model_dump(exclude_defaults=True) for name, suite in self.agent.suites.items()
            }
            settings |= flatten(suites, "suites.")
        return settings

    @cached_property
    def content(self) -> dict[str, Any]:
        """Its settings, with the content of the files that they name in place of their paths."""
        return reading.content(self)

    @cached_property
    def description(self) -> dict[str, Any]:
        """All that it reads, besides the outputs of other jobs."""
        return {"seed": self.seed, "code": reading.code(self), **self.content}

    @cached_property
    def fingerprint(self) -> str:
        earlier = [*self.inputs.values(), *([self.start_from] if self.start_from else [])]
        return digest_of([self.stage, self.purpose, self.description], earlier)

    @cached_property
    def parts(self) -> dict[str, "Job"]:
        """Each suite is kept by itself, so that a change to one repeats no other."""
        if not self.agent or self.stage != "evaluate" or self.suite:
            return {}
        return {suite: replace(self, suite=suite) for suite in self.agent.suites}

    @property
    def scratch(self) -> Path:
        return self.kept_in or self.project / "checkpoints" / self.stage

    @property
    def folder(self) -> Path:
        return self.scratch / f"{self.stage}-{self.fingerprint}"

    @property
    def out(self) -> Path:
        return self.folder / "out"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "last.ckpt"

    def record_of(self, stage: str) -> dict[str, Any]:
        return storage.load_json(self.inputs[stage] / "record.json", "training record")

    def save_record(self, train_steps: int, **more: Any) -> None:
        """How its outputs came about: the steps learned from, and every setting that had a part."""
        content = {"train_steps": train_steps, "settings": self.all_settings(), **more}
        storage.save_json(self.out / "record.json", "training record", content)

    def all_settings(self) -> dict[str, Any]:
        """Those of the jobs before it as well."""
        recorded = [stage for stage, folder in self.inputs.items() if (folder / "record.json").exists()]
        earlier = {
            key: value for stage in recorded for key, value in self.record_of(stage)["settings"].items()
        }
        return earlier | self.settings()

    def device(self) -> str:
        import torch

        torch.set_num_threads(self.params.runtime.threads)
        wanted, found = self.params.runtime.device, torch.cuda.is_available()
        if wanted == "cuda" and not found:
            raise UserError("runtime.device is cuda, but torch finds no CUDA GPU")
        return "cuda" if found and wanted != "cpu" else "cpu"

    def finished(self) -> bool:
        """The receipt is a digest of the outputs, so that damaged ones are made anew."""
        receipt = self.folder / "finished"
        return receipt.exists() and self.out.exists() and receipt.read_bytes() == self._receipt().encode()

    def once(self, work: Callable[[], object]) -> Path:
        """Do the work unless it is finished, and return the folder with its outputs."""
        with exclusive(self.folder / "lock"):  # a second copy of the job waits, then finds it finished
            if self.finished():
                return self.out
            shutil.rmtree(self.out, ignore_errors=True)
            for leftover in self.folder.glob(".partial-*"):
                leftover.unlink()
            storage.make_folder(self.out)
            if self.checkpoint.exists():
                print(f"{self.name}: carrying on from its checkpoint", file=sys.stderr)
            work()
            if steady(reading.content(self)) != steady(self.content):
                self.checkpoint.unlink(missing_ok=True)
                raise UserError(f"a file that {self.name} reads was changed meanwhile: repeat the command")
            storage.write_text(self.folder / "finished", self._receipt())
            self.checkpoint.unlink(missing_ok=True)
        return self.out

    def _receipt(self) -> str:
        return digest_of(self.fingerprint, [self.out])


def train(agent: Entrant, seed: int, project: Path, place: Callable[[Job], Path]) -> Job:
    """Hand each job that trains the agent to `place`, which says where its outputs are or will be.

    Returns the job that evaluates the agent.
    """
    start = agent.start_from
    if isinstance(start, Entrant):
        (start,) = train(start, seed, project, place).inputs.values()
    outputs: dict[str, Path] = {}
    for name in agent.stages:
        stage = TRAINING[name]
        inputs = {other: outputs[other] for other in stage.inputs}
        carried = start if stage.continues else None
        outputs[name] = place(
            Job(name, agent.params, project, inputs, seed, agent, carried, name=f"{name}-{seed}")
        )
    last = dict(list(outputs.items())[-1:])
    return Job("evaluate", agent.params, project, last, seed, agent, name=f"{agent.name}-{seed}")


def perform(job: Job, tracker: "Tracker") -> Path:
    """Do what is left of the job, and return the folder with its outputs."""

    def work() -> None:
        settings = job.all_settings() | {"seed": job.seed}
        with tracker.run(job.name, job.fingerprint, settings, _tags(job)) as run, _inside(job.project):
            pkgutil.resolve_name(STAGES[job.stage].function)(job, run)

    return job.once(work)


def _tags(job: Job) -> dict[str, str]:
    if not job.agent:
        return {"stage": job.stage}
    from episodic_aif.evaluation.colours import agent_colours

    # The report's colours. MLflow's own are random, and often alike.
    colour = agent_colours(list(dict.fromkeys([*job.params.agents, job.agent.name])))[job.agent.name]
    return {"stage": job.stage, "agent": job.agent.name, "seed": str(job.seed), "mlflow.runColor": colour}


@contextmanager
def _inside(project: Path) -> Iterator[None]:
    """The project's modules are forgotten afterwards, since a worker outlives changes to them."""
    before = set(sys.modules)
    sys.path.insert(0, str(project))
    importlib.invalidate_caches()
    try:
        with chdir(project):
            yield
    finally:
        sys.path.remove(str(project))
        for name in set(sys.modules) - before:
            file = Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or PACKAGE)
            if file.is_relative_to(project) and not any(
                map(file.is_relative_to, (PACKAGE, Path(sys.prefix)))
            ):
                del sys.modules[name]
