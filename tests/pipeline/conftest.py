import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from episodic_aif.stages.catalogue import TRAINING
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.params import load_params, render_params
from episodic_aif.stages.presets import preset
from episodic_aif.stages.runner import run_stage
from episodic_aif.stages.tracking import Tracker, tracking_uri
from episodic_aif.stages.workers import Workers

TINY = {
    "arena.resolution": 16,
    "collect.warm_up_steps": 200,
    "collect.held_out_steps": 100,
    "model.hidden_size": 16,
    "expected_free_energy.fit": {"interval": 20, "samples": 10, "updates": 2, "final_rounds": 1},
    "pretrain.updates": 40,
    "replay.capacity": 250,
    "accumulate.steps": 400,
    "accumulate.memory.threshold": 0.0,
    "train_tem": {"updates": 20, "steps_per_update": 10},
    "train_value": {"steps": 40, "validation_steps": 0},
    "evaluate": {"steps": 40, "map_trials": 0},
    "runtime.checkpoint_seconds": 0,
    "tune.finalists": 0,
    "tune.budget": {"pretrain.updates": 10, "train_tem.updates": 5},
}


class Project:
    """A project's folder without DVC. Its stages run in this process, which spares their imports."""

    def __init__(self, folder):
        self.folder = folder

    def change(self, changes):
        changed = load_params(self.folder / "params.yaml").changed(changes)
        (self.folder / "params.yaml").write_text(render_params(changed))
        return self

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        return self

    def score(self, **workers):
        return self.run(*TRAINING, "evaluate", **workers)

    def read(self, path):
        return json.loads((self.folder / "outputs" / path).read_text())

    def run(self, *stages, **workers):
        for stage in stages:
            run_stage(stage, self.folder, Workers(**workers))
        return self

    def outputs(self, stage):
        folder = self.folder / "outputs" / stage
        found = {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*.*")}
        assert found
        return found

    @property
    def mlflow(self):
        from mlflow import MlflowClient

        return MlflowClient(tracking_uri(self.folder))

    def runs(self, stage):
        name = load_params(self.folder / "params.yaml").runtime.experiment
        experiment = self.mlflow.get_experiment_by_name(name).experiment_id
        return self.mlflow.search_runs([experiment], f"tags.stage = '{stage}'", order_by=["run_name"])

    def points(self, run):
        history = [self.mlflow.get_metric_history(run.info.run_id, key) for key in run.data.metrics]
        return sorted((point.key, point.step, point.value) for curve in history for point in curve)


@pytest.fixture(scope="session", autouse=True)
def _none_of_the_users_servers():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("MLFLOW_TRACKING_URI", "EAIF_WORKERS", "EAIF_SCHEDULER"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def project_in():
    return Project


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    """Makes tiny projects. Each gets a copy of one empty database, as making one takes seconds."""
    template = tmp_path_factory.mktemp("template")
    (template / "params.yaml").write_text(render_params(preset("smoke").changed(TINY)))
    Tracker.connect(template, "episodic-aif")

    def make(changes=None):
        folder = shutil.copytree(template, tmp_path_factory.mktemp("tiny") / "project")
        return Project(folder).change(changes or {})

    return make


@pytest.fixture
def done(monkeypatch):
    """The jobs that are worked out in this process. `done.take()` gives their names, and forgets them."""

    class Done(list):
        def take(self):
            names = [f"{job.name}/{job.suite}" if job.suite else job.name for job in self if not job.parts]
            self.clear()
            return names

    jobs, once = Done(), Job.once
    monkeypatch.setattr(Job, "once", lambda job, work: once(job, lambda: (jobs.append(job), work())))
    return jobs


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 600
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return result

    return wait


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as server:
            return server.getsockname()[1]

    return find


@pytest.fixture
def start():
    """Starts a command of this environment in a process group of its own, which ends with the test."""
    processes = []

    def launch(command, *arguments, through=(), **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "text": True} | options
        line = [*through, Path(sys.executable).with_name(command), *map(str, arguments)]
        # Children inherit an ignored SIGINT, as in a background job, or after Lightning has seen Ctrl-C.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        processes.append(subprocess.Popen(line, process_group=0, **options))
        return processes[-1]

    yield launch
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
