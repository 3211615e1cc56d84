"""Clean installs outside the checkout, from a wheel and from a git URL."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]
ROOT = Path(__file__).resolve().parents[2]


def shell(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of what a release is built from, with any uncommitted work."""
    folder = tmp_path / "source"
    shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def wheel(source):
    shell(sys.executable, "-m", "build", source)  # by way of the source distribution
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--message", "Release"]):
        shell("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("requirement", [wheel, git_url])
def test_a_clean_install_evaluates_and_runs_the_smoke_pipeline(requirement, source, tmp_path, environment):
    venv, project = tmp_path / "venv", tmp_path / "my project"
    clean = {name: value for name, value in environment.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    options = {"env": clean | {"PATH": f"{venv / 'bin'}{os.pathsep}{os.defpath}"}, "cwd": tmp_path}
    shell(sys.executable, "-m", "venv", venv)
    try:
        shell("pip", "install", "--upgrade", "pip", **options)
        pinned = ["--no-compile", "--constraint", ROOT / "constraints.txt"]
        shell("pip", "install", *pinned, requirement(source), **options)
        shutil.rmtree(source)
        shell("pip", "check", **options)
        assert shell("python", "-c", "import episodic_aif as e; print(e.__file__)", **options).startswith(
            str(venv)
        )

        assert json.loads(shell("eaif", "evaluate", "follower", "--json", **options))["reward"] > 1000
        shell("eaif", "init", project, "--preset", "smoke", **options)
        shell("dvc", "repro", **options | {"cwd": project})
        assert json.loads(shell("dvc", "status", "--json", **options | {"cwd": project})) == {}
    finally:
        shutil.rmtree(venv)  # about 2 GB
    with (project / "outputs/report/scores.csv").open() as file:
        assert {"tem-mcts", "follower"} <= {row["agent"] for row in csv.DictReader(file)}
