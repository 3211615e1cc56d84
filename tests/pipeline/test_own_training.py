"""`train:` and `settings:`."""

import json
import os
import re
from pathlib import Path
from unittest import mock

import pytest
import yaml

import episodic_aif
from episodic_aif import UserError
from episodic_aif.stages.experiment import entrants, warn_of_cpu
from episodic_aif.stages.params import load_params
from episodic_aif.stages.tuning.changes import apply_changes
from episodic_aif.stages.tuning.compare import compare
from episodic_aif.stages.tuning.study import tune
from episodic_aif.stages.workers import Workers

MINE = """
import json
from pathlib import Path
from typing import Literal

def note(*words):
    with open("calls", "a") as file:
        print(json.dumps(words), file=file)

def train(job, learning_rate: float = 1e-3, steps: int = 20, sizes: tuple[int, int] = (1, 2)):
    assert not list(job.out.iterdir()) and type(steps) is int and type(sizes) is tuple
    done = int(job.checkpoint.read_text()) if job.checkpoint.exists() else 0
    note("train", job.seed, learning_rate, done)
    gain = float(Path("gain").read_text())
    for step in range(done + 10, steps + 1, 10):
        job.log_metrics({"loss [nats]": gain / step, "validation/reward": step, "validation/steps": 50}, step)
        job.checkpoint.write_text(str(step))
        if Path("../stop").exists():
            raise KeyboardInterrupt
    (job.out / "rate").write_text(str(learning_rate * gain))

class make:
    def __init__(self, seed, folder, rules, temperature: float = 1.0, mode: Literal["a", "b"] = "a"):
        note("make", seed, rules, temperature)
        self.rate = float((folder / "rate").read_text())

    def act(self, frames, velocity, first):
        return [0 if self.rate > 0.01 else 1] * len(frames)
"""
PARAMS = """\
seeds: [0, 3]
agents:
  mine: {like: "mine.py:make", train: "mine.py:train", settings: {learning_rate: 0.001}}  # slow
  hotter: {like: mine, settings: {temperature: 2.000}}
suites:
  random: {steps: 4}
  old: {arenas: ahead.yaml, rules: 2019}
tune:
  agent: mine
  suite: old
  rounds: 1
  finalists: 1
  final_seeds: 5
  budget: {settings.steps: 10}
  space: {settings.learning_rate: {low: 0.02, high: 0.1, log: true}}
"""
AHEAD = """!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 20
    items:
    - !Item {name: Agent, positions: [!Vector3 {x: 20, y: 0, z: 20}], rotations: [0]}
    - !Item {name: GoodGoal, positions: [!Vector3 {x: 20, y: 0, z: 23}], sizes: [!Vector3 {x: 2, y: 2, z: 2}]}
"""
FILES = {"mine.py": MINE, "params.yaml": PARAMS, "ahead.yaml": AHEAD, "gain": "1"}


@pytest.fixture
def project(new_project):
    return new_project().write(FILES)


def calls(project, function):
    """Those since the last time of asking."""
    file = project.folder / "calls"
    made = [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []
    file.write_text("".join(json.dumps(call) + "\n" for call in made if call[0] != function))
    return [tuple(call[1:]) for call in made if call[0] == function]


def edit(project, old, new):
    return project.write({"params.yaml": (project.folder / "params.yaml").read_text().replace(old, new)})


def test_it_trains_once_for_each_seed_and_again_only_for_what_training_reads(project, monkeypatch):
    project.score()
    assert calls(project, "train") == [(0, 0.001, 0), (3, 0.001, 0)]
    played = {(seed, rules, heat) for seed in (0, 3) for rules in ("current", "2019") for heat in (1, 2)}
    assert set(calls(project, "make")) == played

    edit(project, "temperature: 2.000", "temperature: 3").score()
    assert (calls(project, "train"), {call[2] for call in calls(project, "make")}) == ([], {3})
    edit(project, "0.001", "0.5").score()
    assert calls(project, "train") == [(0, 0.5, 0), (3, 0.5, 0)]
    project.write({"gain": "2"}).score()
    assert len(calls(project, "train")) == 2

    monkeypatch.chdir(project.folder)
    assert Path("outputs/agents/hotter-3/rate").read_text() == "1.0"
    with pytest.raises(UserError, match="only if you name it again"):
        episodic_aif.load("outputs/agents/hotter-3")
    calls(project, "make")
    assert episodic_aif.load("outputs/agents/hotter-3", code="mine.py:make", seed=3).theirs.rate == 1
    assert calls(project, "make") == [(3, "current", 3)]


def test_its_settings_and_curves_are_in_mlflow_and_the_report_also_after_a_kill(project):
    project.write({"../stop": ""})
    with pytest.raises(KeyboardInterrupt):
        edit(project, "[0, 3]", "[3]").run("train_own")
    (project.folder / "../stop").unlink()
    project.score().run("report")
    assert calls(project, "train") == [(3, 0.001, 0), (3, 0.001, 10)]
    (run,) = project.runs("train_own")
    assert {"settings.learning_rate": "0.001", "settings.steps": "20"}.items() <= run.data.params.items()
    assert [point[1:] for point in project.points(run) if "loss" in point[0]] == [(10, 0.1), (20, 0.05)]
    assert project.read("evaluate/mine-3/agent.json")["train_steps"] == 20
    report = project.folder / "outputs/report"
    assert "mine,3,20,50" in (report / "curves.csv").read_text()
    assert list(report.glob("figures/learning_curves.*"))


def test_a_checkpoint_is_dropped_if_what_was_read_before_it_has_changed(project):
    with pytest.raises(KeyboardInterrupt):
        edit(project, "[0, 3]", "[3]").write({"../stop": ""}).run("train_own")
    (project.folder / "../stop").unlink()
    project.write({"gain": "2"}).run("train_own")
    assert calls(project, "train") == [(3, 0.001, 0)] * 2
    assert sorted(run.info.status for run in project.runs("train_own")) == ["FINISHED", "KILLED"]


def test_it_is_tuned_compared_and_given_the_winning_settings(project):
    result = tune(project.folder, 2, Workers())
    assert (result["improved"], result["default_value"], result["best_value"]) == (True, 0, 1)
    assert {call[0] for call in calls(project, "make")} == {1000, *range(2000, 2005)}
    best = (project.folder / "outputs/tune/best.yaml").rename(project.folder / "../best.yaml")
    assert compare(project.folder, best, Workers())["pass_rate"]["difference"]["value"] == 1

    calls(project, "train")
    tune(project.folder, 2, Workers())
    assert not calls(project, "train")
    assert not tune(project.write({"gain": "0"}).folder, 2, Workers())["improved"]
    assert len(list(project.folder.glob("studies/*.json"))) == 2

    rate = result["best_params"]["settings.learning_rate"]
    assert apply_changes(best, project.folder / "params.yaml") == {"settings.learning_rate": (0.001, rate)}
    text = (project.folder / "params.yaml").read_text()
    assert (yaml.safe_load(text)["agents"]["mine"]["settings"], "# slow" in text) == (
        {"learning_rate": rate},
        True,
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("temperature: 2.000", "temprature: 2", r"agents\.hotter: settings\.temprature: .*mean temperature"),
        ("temperature: 2.000", "temperature: warm", r"settings\.temperature: .*valid number.*'warm'"),
        ("temperature: 2.000", "temperature: true", "should be a number"),
        ("temperature: 2.000", "steps: 2.5", r"settings\.steps: .*valid integer"),
        ("temperature: 2.000", "steps: 50.000", r"line 4: .*steps: is 50\.000 meant as 50 or as 50,000"),
        ("temperature: 2.000", "sizes: [1, 2.000]", "as 2 or as 2,000"),
        ("settings.steps: 10", "settings.steps: 10.000", "as 10 or as 10,000"),
        ("temperature: 2.000", "mode: c", "'a' or 'b'"),
        ("temperature: 2.000", "seed: 1", "the experiment supplies it"),
        ("mine.py:train", "mine.py:teach", "defines no function or class teach"),
        ("mine.py:train", "mine.py", "give FILE.py:NAME"),
        ("like: mine,", "like: ppo,", "for an agent of your own"),
        ("tune:", "settings: {steps: 1}\ntune:", "line 8: `settings` belong to an agent"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_work(project_in, tmp_path, old, new, message):
    edit(project_in(tmp_path).write(FILES), old, new)
    with pytest.raises(UserError, match=message):
        entrants(load_params(tmp_path / "params.yaml"), tmp_path)


def test_signatures_are_read_once_and_again_after_an_edit_to_a_module_that_they_come_from(
    project_in, tmp_path
):
    files = {"mine.py": "from inner import make, note, train\nnote('import')", "inner.py": MINE}
    project = project_in(tmp_path).write(FILES | files)

    def steps():
        return entrants(load_params(tmp_path / "params.yaml"), tmp_path)[0].params.settings["steps"]

    assert (steps(), bool(calls(project, "import"))) == (20, True)
    assert (steps(), bool(calls(project, "import"))) == (20, False)
    project.write({"inner.py": MINE.replace("= 20", "= 30")})
    assert steps() == 30


def own(new_project, train, **files):
    """A project whose one agent is trained by this text."""
    params = 'agents: {mine: {like: "mine.py:make", train: "mine.py:train"}}\nsuites: [random]\n'
    code = f"from pathlib import Path\ndef make(): ...\n{train}"
    return new_project().write({"params.yaml": params, "mine.py": code} | files)


@pytest.mark.parametrize(("checkpoint", "kept"), [("last.ckpt", 1), ("last.ckpt.npz", 1), ("none", 0)])
def test_its_outputs_last_as_long_as_its_checkpoint(new_project, monkeypatch, checkpoint, kept):
    train = f"""
import os
def train(job):
    if os.environ["KILL"]:
        (job.out / "best").touch()
        job.checkpoint.with_name({checkpoint!r}).touch()
        raise KeyboardInterrupt
"""
    project = own(new_project, train)
    monkeypatch.setenv("KILL", "1")
    with pytest.raises(KeyboardInterrupt):
        project.run("train_own")
    monkeypatch.setenv("KILL", "")
    assert len(list(project.run("train_own").folder.glob("outputs/train_own/*/agent/best"))) == kept


def test_whatever_it_logs_in_the_usual_ways_reaches_its_own_run(new_project, monkeypatch):
    train = """
import mlflow, numpy as np, pytorch_lightning as pl, torch

class Model(pl.LightningModule):
    def __init__(self, width, loss):
        super().__init__()
        self.save_hyperparameters("width")
        self.loss = loss
    def configure_optimizers(self): return torch.optim.SGD([torch.zeros(1)])
    def training_step(self, _): self.log("loss", self.loss)

def train(job):
    for loss in (1.0, 2.0):
        quiet = {"enable_checkpointing": False, "enable_progress_bar": False, "enable_model_summary": False}
        trainer = pl.Trainer(accelerator="cpu", max_epochs=1, logger=job.logger, log_every_n_steps=1, **quiet)
        trainer.fit(Model(7, loss), range(2))
    job.logger.experiment.log_image(job.logger.run_id, np.zeros((2, 2, 3), np.uint8), "view.png")
    mlflow.log_metric("plain", 3)
    mlflow.log_artifact("mine.py")
"""
    slurm = {"NTASKS": "5", "JOB_NAME": "eaif.sh", "PROCID": "1", "LOCALID": "1", "NODEID": "0"}
    for name, value in slurm.items():  # as for a worker that srun started
        monkeypatch.setenv(f"SLURM_{name}", value)
    before = dict(os.environ)
    project = own(new_project, train).run("train_own")
    experiments = [each.experiment_id for each in project.mlflow.search_experiments()]
    (run,) = project.mlflow.search_runs(experiments)
    points = [point for point in project.points(run) if point[0] != "epoch"]
    assert points == [("loss", 0, 1), ("loss", 0, 2), ("loss", 1, 1), ("loss", 1, 2), ("plain", 0, 3)]
    assert (run.data.params["width"], run.info.status) == ("7", "FINISHED")
    assert {file.path for file in project.mlflow.list_artifacts(run.info.run_id)} == {"view.png", "mine.py"}
    assert before.items() <= os.environ.items()
    assert not {"MLFLOW_RUN_ID", "MLFLOW_TRACKING_URI"} & set(os.environ)


def test_a_spawned_process_finds_its_functions(new_project):
    train = """
import multiprocessing
def write(folder): (folder / "child").touch()
def train(job):
    (child := multiprocessing.get_context("spawn").Process(target=write, args=[job.out])).start()
    child.join()
"""
    assert (own(new_project, train).run("train_own").folder / "outputs/train_own/mine-0/agent/child").exists()


def test_with_cuda_the_run_says_which_stages_cannot_use_it(new_project, capsys):
    project = own(new_project, "def train(job): ...").change(
        {"runtime.device": "cuda", "agents.tem-value": {}}
    )
    with pytest.raises(UserError, match="finds no CUDA GPU"), mock.patch("torch.cuda.is_available", bool):
        project.run("train_value")
    assert "but train_value can run tem-value only on the CPU" in capsys.readouterr().err
    listed = load_params(project.folder / "params.yaml").changed({"agents.tem-mcts": {}, "agents.random": {}})
    warn_of_cpu((agent, "evaluate") for agent in entrants(listed, project.folder))
    assert re.findall(r"evaluate (?:runs|can run) (\S+)", capsys.readouterr().err) == ["mine", "tem-value"]
