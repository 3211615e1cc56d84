"""A job is one stage's work for one seed and agent. It is known by what it reads, and never done twice."""

import pkgutil
import shutil
import sys
import uuid
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from episodic_aif import storage
from episodic_aif.agents.store import BASELINES
from episodic_aif.errors import UserError
from episodic_aif.stages import declared_inputs, observed_inputs
from episodic_aif.stages.catalogue import STAGES, TRAIN_OWN, TRAINING
from episodic_aif.stages.digests import digest_of, package_digest, paths_read
from episodic_aif.stages.experiment import Entrant, entrants
from episodic_aif.stages.locks import exclusive
from episodic_aif.stages.params import Params, flatten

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
    agent_seed: int | None = None  # a user's agent is told the seed that it was trained with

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
        if self.stage == TRAIN_OWN:
            settings["train"] = self.agent.train
        return settings

    @cached_property
    def code(self) -> tuple[str, ...]:
        """The names of the user's code that it may run."""
        return tuple(declared_inputs.named_code(self.stage, self.agent).values()) if self.agent else ()

    @cached_property
    def content(self) -> dict[str, Any]:
        """Its settings, with the content of the files that they name in place of their paths."""
        return self._content_now()

    @cached_property
    def description(self) -> dict[str, Any]:
        """All that it is known to read, besides the outputs of other jobs."""
        ours = [declared_inputs.our_code(self.stage, self.agent, self.params, self.project)]
        if self.code:
            ours.append(package_digest())
        return {"seed": [self.seed, self.agent_seed], "our code": ours, **self.content}

    @property
    def earlier(self) -> list[Path]:
        return [*self.inputs.values(), *([self.start_from] if self.start_from else [])]

    @cached_property
    def fingerprint(self) -> str:
        """What can be known beforehand. For a user's code, `read` holds the rest."""
        return digest_of([self.stage, self.purpose, self.description], self.earlier)

    def read(self) -> observed_inputs.Reads:
        """What the user's code has read so far."""
        return observed_inputs.read_back(self._log)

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
        whole = receipt.exists() and self.out.exists() and receipt.read_bytes() == self._receipt().encode()
        return whole and not self._edited()

    def once(self, work: Callable[[], object]) -> Path:
        """Do the work unless it is finished, and return the folder with its outputs."""
        with exclusive(self.folder / "lock"):  # a second copy of the job waits, then finds it finished
            if not self.finished():
                self._do(work)
        observed_inputs.pass_on(self.read())
        return self.out

    def attempt(self) -> str:
        """Names its MLflow run, which goes on after an interruption, but not after an edit."""
        if not self.code:
            return self.fingerprint
        if not (file := self.folder / "attempt").exists():
            storage.write_text(file, uuid.uuid4().hex[:8])
        return f"{self.fingerprint}-{file.read_text()}"

    def _do(self, work: Callable[[], object]) -> None:
        if edited := self._edited():
            print(f"{self.name}: starting again, since {edited[0]} has changed", file=sys.stderr)
            self._clear()
        # The outputs so far last as long as the checkpoint, to whose name a library may have added a suffix.
        if any(self.folder.glob(f"{self.checkpoint.stem}*")) and not (self.folder / "finished").exists():
            print(f"{self.name}: carrying on from its checkpoint", file=sys.stderr)
            for leftover in list(self.folder.rglob(".partial-*")):
                leftover.unlink()
        else:
            self._clear(but=(self._log.name, "attempt"))
        storage.make_folder(self.out)
        with paths_read() as known:
            self._content_now()
        with observed_inputs.recording(
            self._log if self.code else None, self.project, {*known, *self.earlier}
        ):
            work()
        # Anything else that has changed meanwhile leaves the job out of date, and the run goes on.
        edited = observed_inputs.changed(observed_inputs.opened(self.read()), self.project)
        if edited or self._content_now() != self.content:
            self._clear()
            file = edited[0] if edited else "a file"
            raise UserError(f"{file} that {self.name} reads was changed meanwhile: repeat the command")
        storage.write_text(self.folder / "finished", self._receipt())
        self._clear(but=(self.out.name, self._log.name, "attempt", "finished"))

    def _content_now(self) -> dict[str, Any]:
        agent, project = self.agent, self.project
        if not agent:
            return self.settings() | (
                declared_inputs.reporting(self.params, project) if self.stage == "report" else {}
            )
        if self.stage in TRAINING:
            return declared_inputs.training(self.stage, agent, project)
        if self.suite:
            return declared_inputs.playing(agent, project) | declared_inputs.suite(agent, self.suite, project)
        # The names are written into its outputs. Each suite is kept apart, so a new name replays none.
        names = {"names": [agent.name, agent.like], "change": agent.change, **self.settings()}
        suites = [[name, declared_inputs.suite(agent, name, project)] for name in agent.suites]
        return names | declared_inputs.playing(agent, project) | {"suites": suites}

    @property
    def _log(self) -> Path:
        return self.folder / "read.jsonl"

    def _edited(self) -> list[str]:
        return observed_inputs.changed(self.read(), self.project)

    def _clear(self, but: Collection[str] = ()) -> None:
        """A user's `train` may have made a folder of its checkpoint, or put files beside it."""
        for path in self.folder.iterdir():
            if path.name not in ("lock", *but):
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _receipt(self) -> str:
        return digest_of([self.fingerprint, self.read()], [self.out])


Jobs = dict[Path, Job]  # by the folder in outputs/ that each fills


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
    told = None if agent.family or agent.like in BASELINES else seed
    return Job(
        "evaluate", agent.params, project, last, seed, agent, name=f"{agent.name}-{seed}", agent_seed=told
    )


def all_jobs(params: Params, project: Path) -> dict[str, Jobs]:
    """By stage. Agents that differ in nothing that a stage reads share its job."""
    outputs = project / "outputs"
    jobs: dict[str, Jobs] = {stage: {} for stage in STAGES}
    folders: dict[str, Path] = {}

    def place(job: Job) -> Path:
        assert job.agent
        users = (job.code, job.agent.reads) if job.code else ()
        identity = repr((job.stage, job.seed, job.settings(), job.earlier, users))
        if identity not in folders:
            own_inputs = job.start_from or any(path.name != str(job.seed) for path in job.inputs.values())
            variant = (
                own_inputs
                or (users and job.agent.reads)
                or job.settings() != params.within(STAGES[job.stage].sections)
            )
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


def perform(job: Job, tracker: "Tracker") -> Path:
    """Do what is left of the job, and return the folder with its outputs."""

    def work() -> None:
        settings = job.all_settings() | {"seed": job.seed}
        with tracker.run(job.name, job.attempt(), settings, _tags(job)) as run:
            pkgutil.resolve_name(STAGES[job.stage].function)(job, run)

    return job.once(work)


def _tags(job: Job) -> dict[str, str]:
    if not job.agent:
        return {"stage": job.stage}
    from episodic_aif.evaluation.colours import agent_colours

    # The report's colours. MLflow's own are random, and often alike.
    colour = agent_colours(list(dict.fromkeys([*job.params.agents, job.agent.name])))[job.agent.name]
    return {"stage": job.stage, "agent": job.agent.name, "seed": str(job.seed), "mlflow.runColor": colour}
