"""Trials per hour of one study on two local workers, beside the same study in one process."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, NamedTuple

from episodic_aif import storage
from episodic_aif.agents.thesis.experience import Experience
from episodic_aif.errors import UserError
from episodic_aif.stages.params import Params, render_params

BATCH = 4
SPACE = {"replay.alpha": {"low": 0, "high": 1}}  # each trial trains from scratch, and none can fail early
BUDGET = {
    "collect.warm_up_steps": 5000,
    "expected_free_energy.fit.final_rounds": 2,
    "pretrain.updates": 100,
    "accumulate.steps": 10_000,
    "accumulate.memory.threshold": 0.0,
    "train_tem.updates": 150,
    "train_tem.rounds": 1,
    "evaluate.steps": 500,
}


def bench_workers() -> list[dict[str, Any]]:
    """All the trials of `eaif tune`, then its second batch alone, which pays for no imports or start-up."""
    changes = {"tune.budget": BUDGET, "tune.batch": BATCH, "tune.trials": 2 * BATCH, "runtime.device": "cpu"}
    params = Params().changed(changes | {"tune.space": SPACE, "tune.finalists": 0})
    Experience(params.arena, 0).close()  # so that neither pays for compiling
    one, two = (_study(params, workers) for workers in (1, 2))
    if one.table != two.table:
        raise RuntimeError("the trials on two workers differ from those on one")
    return [
        {
            "name": f"workers: {name} on two",
            "ours": 3600 * trials / ours,
            "peer": 3600 * trials / peer,
            "unit": "trials/h",
            "peer_name": "one worker",
        }
        for name, trials, ours, peer in (
            (f"a study of {2 * BATCH} trials", 2 * BATCH, two.seconds, one.seconds),
            ("its second batch", BATCH, two.second_batch_seconds, one.second_batch_seconds),
        )
    ]


class _Timed(NamedTuple):
    seconds: float
    second_batch_seconds: float
    table: str


def _study(params: Params, workers: int) -> _Timed:
    elsewhere = ("MLFLOW_TRACKING_URI", "EAIF_SCHEDULER")
    environment = {name: value for name, value in os.environ.items() if name not in elsewhere}
    command = [sys.executable, "-m", "episodic_aif", "tune", "--workers", str(workers)]
    with tempfile.TemporaryDirectory() as folder:
        storage.write_text(Path(folder) / "params.yaml", render_params(params))
        started, trial_ends, line = time.perf_counter(), [], b""
        with subprocess.Popen(command, cwd=folder, env=environment, stdout=DEVNULL, stderr=PIPE) as study:
            for line in study.stderr or ():
                trial_ends += [time.perf_counter() for _ in re.findall(rb"trial \d+ \w+:", line)]
        seconds = time.perf_counter() - started
        if study.returncode:
            raise UserError(f"the benchmark's study failed: {line.decode(errors='replace').strip()}")
        table = (Path(folder) / "outputs" / "tune" / "trials.csv").read_text(encoding="utf-8")
    return _Timed(seconds, trial_ends[-1] - trial_ends[BATCH - 1], table)
