"""Stage `train_own`: a user's function `train(job, ...)`, once for each seed."""

import json
import math
import random
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from episodic_aif import storage
from episodic_aif.agents.own.keywords import TRAIN, keywords_for
from episodic_aif.arena.interface import COLOURS
from episodic_aif.errors import UserError
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.tracking import Run
from episodic_aif.stages.workers import environment
from episodic_aif.user_code import resolve

if TYPE_CHECKING:
    from episodic_aif.stages.lightning_logger import RunLogger

CURVE = "validation/"  # as for the built-in agents
CURVE_STEPS = 100_000  # that a point's reward was earned in, unless it says
# From these Lightning would take independent jobs for the ranks of one training.
_SLURM_RANKS = ("SLURM_NTASKS", "SLURM_NTASKS_PER_NODE", "SLURM_PROCID", "SLURM_LOCALID", "SLURM_NODEID")


def train_own(job: Job, journal: Run) -> None:
    with environment(dict.fromkeys(_SLURM_RANKS)), journal.active():
        _train(job, journal)


def _train(job: Job, journal: Run) -> None:
    assert job.agent
    assert job.agent.train
    function, training = resolve(job.agent.train), Training(job, journal)
    # So that a job's result does not depend on what its process did before.
    random.seed(job.seed)
    np.random.seed(job.seed % 2**32)  # noqa: NPY002  (theirs may use it)
    if torch := sys.modules.get("torch"):
        job.device()
        torch.manual_seed(job.seed % 2**64)
    function(training, **keywords_for(function, TRAIN, job.params.settings, seed=job.seed))
    curve = training.curve()
    job.save_record(curve[-1]["train_steps"] if curve else 0, curve=curve)


class Training:
    """The `job` that a user's `train` is given."""

    def __init__(self, job: Job, journal: Run) -> None:
        self.seed: int = job.seed
        self.out: Path = job.out / "agent"  # `make` later gets it as `folder`
        self.checkpoint: Path = job.checkpoint  # outlasts a kill, and then so does `out`
        self._job, self._journal, self._points = job, journal, job.folder / "curve.jsonl"
        storage.make_folder(self.out)

    @cached_property
    def device(self) -> str:
        """`runtime.device`, as "cpu" or "cuda"."""
        return self._job.device()

    @cached_property
    def logger(self) -> "RunLogger":
        """For a Lightning Trainer."""
        from episodic_aif.stages.lightning_logger import RunLogger

        return RunLogger(self._journal, self.log_metrics, self._job.folder)

    def log_metrics(self, values: Mapping[str, Any], step: int = 0) -> None:
        """`validation/reward`, against the arena steps learned from, is a point of the learning curve."""
        try:
            numbers, step = {str(name): float(value) for name, value in values.items()}, int(step)
        except (TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise UserError(f"job.log_metrics takes a dict of single numbers, and a step: {error}") from None
        self._journal.log_metrics(numbers, step, passes=True)
        names = [name for name in ("steps", "reward", *COLOURS) if CURVE + name in numbers]
        point = {"train_steps": step, "steps": CURVE_STEPS} | {name: numbers[CURVE + name] for name in names}
        if "reward" in point and point["steps"] > 0 and all(map(math.isfinite, point.values())):
            self._journal.flush()
            with storage.writing(self._points), self._points.open("a") as file:  # to outlast a kill too
                file.write(json.dumps(point) + "\n")

    def curve(self) -> list[dict[str, Any]]:
        """A point that was logged again, after a restart, replaces the earlier one."""
        lines = self._points.read_text().splitlines() if self._points.exists() else []
        points = {point["train_steps"]: point for point in map(json.loads, lines)}
        return [points[steps] for steps in sorted(points)]
