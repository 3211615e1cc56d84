"""The smoke preset through a real `dvc repro`, once, in a folder whose name has spaces and an accent."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from episodic_aif.stages.catalogue import STAGES
from episodic_aif.stages.digests import PACKAGE
from episodic_aif.stages.params import DEFAULT_AGENTS as AGENTS

ACTIVATED = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]


def shell(folder, *command, check=True, **variables):
    environment = os.environ | ACTIVATED | variables
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0 or not check, result.stderr
    return result


def stages_run(result):
    return re.findall(r"Running stage '(\w+)'", result.stdout)


def without_seconds(file):
    return file[0], re.sub(rb'"seconds": .*', b"", file[1]) if file[0].endswith(".json") else file[1]


def rows(project):
    with (project.folder / "outputs/report/scores.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def smoke(tmp_path_factory, project_in):
    folder = tmp_path_factory.mktemp("smoke") / "my études"
    shell(folder.parent, "eaif", "init", folder, "--preset", "smoke")
    shell(folder, "git", "add", ".")
    shell(folder, "git", *IDENTITY, "commit", "--message", "Start")
    assert sorted(stages_run(shell(folder, "dvc", "repro"))) == sorted(["plan", *STAGES])
    return project_in(folder)


@pytest.fixture
def copy(smoke, tmp_path, project_in):
    return project_in(shutil.copytree(smoke.folder, tmp_path / "copy"))


def test_every_agent_has_its_scores(smoke):
    columns = ["agent", "suite", "seed", "train_steps", "steps", "reward", "green", "yellow", "red"]
    assert list(rows(smoke)[0])[: len(columns)] == columns
    found = {(row["agent"], row["suite"]) for row in rows(smoke)}
    assert found >= {(agent, suite) for agent in AGENTS for suite in ("random", "maps")}
    saved = {folder.name for folder in (smoke.folder / "outputs/agents").iterdir()}
    assert saved == {f"{agent}-0" for agent in AGENTS if agent not in ("random", "follower")}
    assert shell(smoke.folder, "git", "status", "--porcelain").stdout == "?? dvc.lock\n"


def test_the_scores_are_the_sums_over_the_episodes(smoke):
    with (smoke.folder / "outputs/report/episodes.csv").open() as file:
        episodes = list(csv.DictReader(file))
    for row in rows(smoke):
        own = [each for each in episodes if all(each[key] == row[key] for key in ("agent", "suite", "seed"))]
        for name in ("steps", "reward", "green", "yellow", "red"):
            assert sum(float(each[name]) for each in own) == pytest.approx(float(row[name]), abs=1e-3)


def test_mlflow_has_the_settings_the_commit_the_terms_and_the_images(smoke):
    (run,) = smoke.runs("pretrain_prb")
    assert run.data.params["replay.alpha"] == "0.6"
    commit = shell(smoke.folder, "git", "rev-parse", "HEAD").stdout.strip()
    assert run.data.tags["mlflow.source.git.commit"] == commit
    for term in ("variational", "reconstruction", "transition", "habit"):
        curve = smoke.mlflow.get_metric_history(run.info.run_id, f"training_free_energy/{term}")
        assert sorted(point.step for point in curve) == list(range(10, 61, 10))
    for images in ("reconstructions", "rollouts"):
        assert len(smoke.mlflow.list_artifacts(run.info.run_id, images)) == 4


def test_every_agents_curves_share_their_names_and_end_at_its_score(smoke):
    runs = {run.data.tags["agent"]: run for run in smoke.runs("evaluate")}
    for row in rows(smoke):
        if row["suite"] == "random":
            for name in ("reward", "green", "yellow", "red"):
                assert runs[row["agent"]].data.metrics[name] == pytest.approx(float(row[name]), abs=1e-3)
    assert len({run.data.tags["mlflow.runColor"] for run in runs.values()}) == len(AGENTS)
    assert {run.data.tags["seed"] for run in runs.values()} == {"0"}
    assert len(smoke.mlflow.get_metric_history(runs["follower"].info.run_id, "reward")) > 50


def test_dvc_shows_metrics_and_plots(smoke):
    metrics = json.loads(shell(smoke.folder, "dvc", "metrics", "show", "--json").stdout)[""]["data"]
    assert set(metrics["outputs/report/metrics.json"]["data"]["reward"]) >= set(AGENTS)
    plots = shell(smoke.folder, "dvc", "plots", "show")
    assert "WARNING" not in plots.stderr
    page = (smoke.folder / "dvc_plots/index.html").read_text()
    assert "tem-mcts" in page
    assert ".png" in page


def test_the_evaluate_command_repeats_a_row(smoke):
    (row,) = [row for row in rows(smoke) if (row["agent"], row["suite"]) == ("tem-mcts", "maps")]
    options = ["--suite", "maps", "--trials", "1", "--json"]
    result = json.loads(shell(smoke.folder, "eaif", "evaluate", "outputs/agents/tem-mcts-0", *options).stdout)
    for name in ("steps", "reward", "green", "yellow", "red"):
        assert result[name] == pytest.approx(float(row[name]), abs=1e-3)


def test_one_seed_gives_the_same_scores_twice(smoke, copy):
    for folder in ("outputs", "checkpoints"):
        shutil.rmtree(copy.folder / folder)
    first, second = smoke.outputs("evaluate"), copy.score().outputs("evaluate")
    assert list(map(without_seconds, sorted(first.items()))) == list(
        map(without_seconds, sorted(second.items()))
    )
    assert copy.outputs("agents") == smoke.outputs("agents")


def test_a_changed_setting_reruns_only_what_depends_on_it(smoke, copy):
    def outdated(changes):
        shutil.copy(smoke.folder / "params.yaml", copy.folder)
        plans = copy.change(changes).run("plan").outputs("plan")
        return [
            name.removesuffix(".json") for name, plan in smoke.outputs("plan").items() if plans[name] != plan
        ]

    assert outdated({"runtime.checkpoint_seconds": 9, "tune.trials": 9}) == []
    assert outdated({"replay.alpha": 0.3}) == ["pretrain_prb"]
    assert outdated({"mcts.loops": 2}) == ["evaluate"]
    assert stages_run(shell(copy.folder, "eaif", "run", "evaluate")) == ["plan", "evaluate"]
    before = {run.info.run_id for run in smoke.runs("evaluate")}
    assert [run.info.run_name for run in copy.runs("evaluate") if run.info.run_id not in before] == [
        "prb-mcts-0"
    ]


def test_a_wrong_setting_stops_before_any_work_and_loses_nothing(smoke, copy):
    params = copy.folder / "params.yaml"
    right = params.read_text()
    params.write_text(right.replace("warm_up_steps:", "warmup_steps:"))
    line = 1 + right[: right.index("warm_up_steps:")].count("\n")
    stopped = shell(copy.folder, "eaif", "run", check=False)
    assert stopped.returncode == 2
    assert f"line {line}: collect.warmup_steps: no such setting" in stopped.stderr
    assert copy.outputs("collect") == smoke.outputs("collect")

    stopped = shell(copy.folder, "dvc", "repro", check=False)
    assert "no such setting" in stopped.stderr
    assert "Traceback" not in stopped.stderr
    assert copy.outputs("collect") == smoke.outputs("collect")


def test_a_clone_pulls_its_outputs_and_has_nothing_to_do_with_the_package_elsewhere(smoke, copy, tmp_path):
    shell(copy.folder, "dvc", "remote", "add", "--default", "lab", copy.folder / ".dvc/cache")
    shell(copy.folder, "git", "add", ".")
    shell(copy.folder, "git", *IDENTITY, "commit", "--message", "Run")
    shell(tmp_path, "git", "clone", copy.folder, clone := tmp_path / "clone")
    shell(clone, "dvc", "pull")
    package = shutil.copytree(PACKAGE, tmp_path / "elsewhere" / PACKAGE.name)
    with (package / "seeds.py").open("a") as file:
        file.write("# A comment.\n")
    assert json.loads(shell(clone, "dvc", "status", "--json", PYTHONPATH=package.parent).stdout) == {}
    assert stages_run(shell(clone, "eaif", "run", PYTHONPATH=package.parent)) == []
    assert shell(clone, "git", "status", "--porcelain").stdout == ""

    with (package / "discrete/tmaze.py").open("a") as file:
        file.write("EDITED = True\n")
    shell(clone, "eaif", "run", "plan", PYTHONPATH=package.parent)
    assert set(json.loads(shell(clone, "dvc", "status", "--json").stdout)) == {"discrete"}


def test_a_copy_without_git_runs_even_with_a_torn_lock_and_no_active_environment(copy, eaif):
    shutil.rmtree(copy.folder / ".git")
    (copy.folder / ".dvc/tmp/rwlock").write_text("")
    copy.change({"collect.longest_hold": 2})
    result = eaif("run", "collect", cwd=copy.folder, env=os.environ | {"PATH": os.defpath})
    assert (result.returncode, stages_run(result)) == (0, ["plan", "collect"]), result.stderr
    assert sum("mlflow.source.git.commit" not in run.data.tags for run in copy.runs("collect")) == 1
