import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def environment():
    """As in a shell where this virtual environment is active."""
    ours = ("MLFLOW_TRACKING_URI", "EAIF_WORKERS", "EAIF_SCHEDULER")
    inherited = {name: value for name, value in os.environ.items() if name not in ours}
    return inherited | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory, eaif, environment):
    """The smoke pipeline, run once without interruption, and the seconds that each stage took."""
    folder = tmp_path_factory.mktemp("unbroken") / "project"
    assert eaif("init", folder, "--preset", "smoke").returncode == 0
    assert eaif("evaluate", "random", "--steps", 1).returncode == 0  # so that compiling is no stage's time
    with subprocess.Popen(
        ["dvc", "repro"], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    ) as dvc:
        starts = {line.split("'")[1]: time.monotonic() for line in dvc.stdout if "Running stage" in line}
    assert dvc.returncode == 0
    ends = [*list(starts.values())[1:], time.monotonic()]
    seconds = {stage: end - start for (stage, start), end in zip(starts.items(), ends, strict=True)}
    return SimpleNamespace(folder=folder, seconds=seconds)


@pytest.fixture
def finished_project(unbroken, tmp_path):
    return shutil.copytree(unbroken.folder, tmp_path / "project")
