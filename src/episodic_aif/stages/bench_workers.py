"""Trials per hour of one study on two local workers, beside the same study in one process."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.stages.params import Params, render_params
from episodic_aif.training.experience import Experience

TRIALS = 8
BUDGET = {
    "collect.warm_up_steps": 5000,
    "expected_free_energy.fit.final_rounds": 2,
    "pretrain.updates": 300,
    "accumulate.steps": 10_000,
    "train_tem.updates": 150,
    "evaluate.steps": 500,
}


def bench_workers(trials: int = TRIALS) -> list[dict[str, Any]]:
    """Each is a whole `eaif tune`, timed with its imports, its new database and its workers' start."""
    params = Params().changed({"tune.budget": BUDGET, "tune.trials": trials, "runtime.device": "cpu"})
    Experience(params.arena, 0).close()  # so that neither pays for compiling
    (one, serial), (two, parallel) = (_study(params, workers) for workers in (1, 2))
    if serial != parallel:
        raise RuntimeError(f"two workers found {parallel}, but one found {serial}")
    rates = {"ours": 3600 * trials / two, "peer": 3600 * trials / one}
    return [
        {"name": f"workers: {trials} trials on two", **rates, "unit": "trials/h", "peer_name": "one worker"}
    ]


def _study(params: Params, workers: int) -> tuple[float, Any]:
    elsewhere = ("MLFLOW_TRACKING_URI", "EAIF_SCHEDULER")
    environment = {name: value for name, value in os.environ.items() if name not in elsewhere}
    command = [sys.executable, "-m", "episodic_aif", "tune", "--json", "--workers", str(workers)]
    with tempfile.TemporaryDirectory() as folder:
        storage.write_text(Path(folder) / "params.yaml", render_params(params))
        started = time.perf_counter()
        result = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=False)
        seconds = time.perf_counter() - started
    if result.returncode:
        raise UserError(f"the benchmark's study failed on {workers} workers")
    return seconds, json.loads(result.stdout)
