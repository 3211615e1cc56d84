"""`dvc exp`, and plain `dvc repro` after edits, on projects that leave most keys out."""

import json
import re
import subprocess

import pytest
from mlflow import MlflowClient

pytestmark = pytest.mark.slow
PARAMS = "agents: [follower]\nsuites: [random]\nevaluate: {steps: 50}\ndiscrete: {mdp: {steps: 20}}\n"
IDENTITY = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
ARENA = "!ArenaConfig\narenas:\n  0: !Arena\n    timeLimit: 10\n    items:\n    - !Item {name: GoodGoal}\n"
STORED = """class Stored:
    def __init__(self, seed): self.action = int(open(f"weights/{seed}.txt").read())
    def act(self, frames, velocity, first): return [self.action] * len(frames)
"""


@pytest.fixture
def shell(tmp_path, environment):
    def run(script):
        options = {"cwd": tmp_path, "env": environment | IDENTITY, "capture_output": True, "text": True}
        result = subprocess.run(["bash", "-euc", script], **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


def test_experiments_run_in_place_apart_and_from_the_queue(tmp_path, shell):
    (tmp_path / "params.yaml").write_text(PARAMS)
    shell("""
        eaif init . && git add . && git -c commit.gpgsign=false commit --message Start
        dvc exp run --name here -S evaluate.steps=60
        dvc exp run --name apart --temp -S evaluate.steps=70
        dvc exp run --name queued --queue -S evaluate.steps=80
        dvc exp run --run-all
    """)
    shown = json.loads(shell("dvc exp show --json"))[-1]["experiments"]
    runs = [each["revs"][0]["data"] for each in shown]
    assert sorted(run["params"]["params.yaml"]["data"]["evaluate"]["steps"] for run in runs) == [60, 70, 80]
    assert all("follower" in run["metrics"]["outputs/report/metrics.json"]["data"]["reward"] for run in runs)

    client = MlflowClient(f"sqlite:///{tmp_path / 'mlflow.db'}")
    experiments = [client.get_experiment_by_name("episodic-aif").experiment_id]
    kept = client.search_runs(experiments, "tags.stage = 'evaluate'")
    steps = {run.data.tags["dvc_experiment"]: run.data.params["evaluate.steps"] for run in kept}
    assert steps == {"here": "60", "apart": "70", "queued": "80"}
    reports = client.search_runs(experiments, "tags.stage = 'report'")
    assert [bool(client.list_artifacts(run.info.run_id)) for run in reports] == [True] * 3


def test_names_that_look_like_numbers_or_paths_go_through_dvc_and_mlflow(tmp_path, shell):
    (tmp_path / "08").mkdir()
    (tmp_path / "08/a.yaml").write_text(ARENA)
    listed = (
        "agents: {1e-3: {like: follower}, random: }\nsuites: {random: {steps: 20}, v1..3: {arenas: 08}}\n"
    )
    (tmp_path / "params.yaml").write_text(listed)
    shell("eaif init . && eaif run report")
    assert "1e-3,v1..3,0," in (tmp_path / "outputs/report/scores.csv").read_text()
    assert json.loads(shell("dvc status --json plan report")) == {}


def test_plain_dvc_follows_the_files_that_params_comes_to_name(tmp_path, shell):
    def stages_after(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        stages = re.findall(r"Running stage '(\w+)'", shell("dvc repro evaluate"))
        watched = "evaluate" if (tmp_path / "policy.py").exists() else "plan evaluate"
        assert json.loads(shell(f"dvc status --json {watched}")) == {}
        return stages

    (tmp_path / "params.yaml").write_text(PARAMS)
    shell("eaif init . && dvc repro evaluate")
    own = PARAMS.replace("[random]", "{mine: {arenas: test}}")
    assert stages_after({"params.yaml": own, "test/a.yaml": ARENA}) == ["plan", "evaluate"]
    assert stages_after({}) == []
    assert stages_after({"test/a.yaml": f"# Mine\n{ARENA}"}) == ["plan"]
    assert stages_after({"test/b.yaml": ARENA}) == ["plan", "evaluate"]
    assert stages_after({"test/a.yaml": ARENA.replace("10", "12")}) == ["plan", "evaluate"]

    own = own.replace("[follower]", '{stored: {like: "policy.py:Stored"}}')
    assert stages_after({"params.yaml": own, "policy.py": STORED, "weights/0.txt": "0"}) == [
        "plan",
        "evaluate",
    ]
    assert stages_after({}) == ["plan"]
    assert stages_after({"weights/0.txt": "1"}) == ["plan", "evaluate"]
    assert stages_after({"extra.txt": ""}) == ["plan", "evaluate"]
