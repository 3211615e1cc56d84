"""`dvc exp`, on a project that lists one agent and leaves most keys out."""

import json
import subprocess

import pytest

pytestmark = pytest.mark.slow
PARAMS = "agents: [follower]\nsuites: [random]\nevaluate: {steps: 50}\ndiscrete: {mdp: {steps: 20}}\n"
IDENTITY = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def test_experiments_run_in_place_apart_and_from_the_queue(tmp_path, environment):
    (tmp_path / "params.yaml").write_text(PARAMS)
    script = """
        eaif init . && git add . && git -c commit.gpgsign=false commit --message Start
        dvc exp run -S evaluate.steps=60
        dvc exp run --temp -S evaluate.steps=70
        dvc exp run --queue -S evaluate.steps=80
        dvc exp run --run-all
        dvc exp show --json > shown.json
    """
    command = ["bash", "-euc", script]
    result = subprocess.run(command, cwd=tmp_path, env=environment | IDENTITY, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    shown = json.loads((tmp_path / "shown.json").read_text())[-1]["experiments"]
    runs = [each["revs"][0]["data"] for each in shown]
    assert sorted(run["params"]["params.yaml"]["data"]["evaluate"]["steps"] for run in runs) == [60, 70, 80]
    assert all("follower" in run["metrics"]["outputs/report/metrics.json"]["data"]["reward"] for run in runs)
