"""The lower bounds in pyproject.toml, for the libraries whose older versions are known to fail."""

import os
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]
ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = ("dvc", "gymnasium", "mlflow", "numpy", "typer")
THEIR_TESTS = [
    "tests/arena/test_commands.py",
    "tests/arena/test_environment.py",
    "tests/evaluation/test_evaluate_command.py",
    "tests/formats",
    *(f"tests/pipeline/test_{name}.py" for name in ("project", "smoke_pipeline", "tracking")),
    "tests/slow/test_experiments_in_dvc.py",
]


def test_the_oldest_versions_that_are_allowed_pass(tmp_path, environment):
    def python(*arguments):
        options = {"cwd": ROOT, "env": environment | {"PATH": path}, "capture_output": True, "text": True}
        result = subprocess.run([venv / "bin/python", *arguments], **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest = [each.replace(">=", "==") for each in required if each.partition(">=")[0] in LIBRARIES]
    assert len(oldest) == len(LIBRARIES)

    # It lies over this environment, so that only what differs is installed.
    venv, path = tmp_path / "venv", f"{tmp_path / 'venv/bin'}{os.pathsep}{environment['PATH']}"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    beneath = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n"
    (next(venv.glob("lib/*/site-packages")) / "beneath.pth").write_text(beneath)
    python("-m", "pip", "install", "--no-compile", "--editable", ".", *oldest)
    installed = python("-m", "pip", "freeze").split()
    assert {each.removesuffix(".0") for each in oldest} <= {each.removesuffix(".0") for each in installed}
    python("-m", "pytest", "-m", "slow or not slow", "--basetemp", tmp_path / "inner", *THEIR_TESTS)
