"""What a study recommends, on objectives whose truth is known, and which arenas it scores."""

import csv
import json
from contextlib import contextmanager
from unittest.mock import Mock

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

from episodic_aif.cli import app
from episodic_aif.seeds import derive
from episodic_aif.stages.params import Params, load_params
from episodic_aif.stages.tuning import duration, objective, study
from episodic_aif.stages.tuning.changes import apply_changes
from episodic_aif.stages.tuning.final import Arm, final_seeds, judge
from episodic_aif.stages.workers import Workers

RATE = "train_value.learning_rate"
STUDY = {
    "tune.agent": "tem-value",
    "tune.space": {RATE: {"low": 1e-5, "high": 1e-2, "log": True}},
    "tune.budget": {"train_value.steps": 20},
    "tune.finalists": 2,
    "tune.final_seeds": 5,
    "tune.rounds": 1,
}
ARENA = """!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 10
    passMark: %s
    items:
    - !Item {name: Wall}
"""


@pytest.fixture
def simulate(monkeypatch):
    """Puts `truth(rate, at_the_full_budget)` and noise in place of training, and logs nothing."""

    @contextmanager
    def run(*_):
        yield Mock()

    monkeypatch.setattr(study.Tracker, "connect", lambda project, _: Mock(project=project, run=run))

    def use(truth, world=0):
        def values(self, agent, seed, scratch, run, read):
            settings = agent.params.train_value
            noise = np.random.default_rng(derive(world, seed, repr(settings.learning_rate))).normal()
            yield truth(settings.learning_rate, settings.steps > 20) + noise + seed % 7 * 10

        monkeypatch.setattr(study._Study, "_values", values)

    return use


def test_a_planted_fault_is_found_and_mended(new_project, simulate, monkeypatch):
    simulate(lambda rate, _: -5 * abs(np.log10(rate) + 3))
    project = new_project(STUDY | {RATE: 1e-5})
    monkeypatch.chdir(project.folder)
    said = CliRunner().invoke(app, ["tune", "--trials", "8", "--json"])
    result = json.loads(said.stdout)
    assert "This will take roughly" in said.stderr
    assert result["improved"]
    assert 2e-4 < result["best_params"][RATE] < 5e-3
    rows = {
        row["settings"]: row for row in csv.DictReader(project.outputs("tune")["final.csv"].decode().split())
    }
    for name, value in {"defaults": "default_value", f"trial-{result['best_trial']}": "best_value"}.items():
        by_seed = [float(rows[name][f"seed_{seed}"]) for seed in range(2000, 2005)]
        assert result[value] == pytest.approx(np.mean(by_seed), abs=1e-3)

    apply_changes(project.folder / "outputs/tune/best.yaml", project.folder / "params.yaml")
    assert (
        load_params(project.folder / "params.yaml").train_value.learning_rate == result["best_params"][RATE]
    )
    assert "The defaults stand" in CliRunner().invoke(app, ["tune", "--trials", "8"]).stdout
    first, *others = csv.DictReader(project.outputs("tune")["trials.csv"].decode().split())
    assert (float(first[RATE]), len(others)) == (result["best_params"][RATE], 7)


def test_what_wins_only_at_a_small_budget_is_not_recommended(new_project, simulate):
    simulate(lambda rate, full: (-5 if full else 5) * np.log10(rate))
    project = new_project(STUDY | {RATE: 1e-5})
    result = study.tune(project.folder, 6, Workers())
    assert (result["improved"], result["best_params"]) == (False, {RATE: 1e-5})
    assert result["best_value"] == result["default_value"]
    assert all(finalist["lead"]["high"] < 0 for finalist in result["finalists"])
    assert yaml.safe_load(project.outputs("tune")["best.yaml"]) == {RATE: 1e-5}


def test_noise_alone_improves_at_most_one_study_in_ten(new_project, simulate, monkeypatch):
    monkeypatch.setattr(study.summary, "write", lambda *_: [])  # the figures take longer than the study
    improved = []
    for world in range(10):
        simulate(lambda *_: 0, world)
        improved.append(study.tune(new_project(STUDY).folder, 6, Workers())["improved"])
    assert sum(improved) <= 1


@pytest.mark.parametrize("finalists", [2, 6])
def test_more_finalists_make_no_more_false_winners(finalists):
    draws = np.random.default_rng(0).normal(size=(400, 1 + finalists, 5))
    finals = [[Arm(index or None, {}, list(row)) for index, row in enumerate(draw)] for draw in draws]
    assert 0.005 < np.mean([judge(range(5), arms[0], arms[1:], 0.95).improved for arms in finals]) < 0.07


def test_a_finalist_beats_defaults_that_cannot_finish_and_loses_if_it_cannot():
    sound, broken = [1.0, 2.0], [np.nan] * 2
    assert judge([0, 1], Arm(None, {}, broken, "NaN loss"), [Arm(3, {}, sound)], 0.95).winner.trial == 3
    assert not judge([0, 1], Arm(None, {}, sound), [Arm(3, {}, broken, "NaN loss")], 0.95).improved


@pytest.mark.parametrize(("seeds", "lead", "wins"), [(5, 1, True), (4, 1, False), (5, 0, False)])
def test_the_same_lead_on_every_seed_wins_if_there_are_enough(seeds, lead, wins):
    assert (
        judge(range(seeds), Arm(None, {}, [0] * seeds), [Arm(1, {}, [lead] * seeds)], 0.95).improved == wins
    )


def test_the_final_has_seeds_of_its_own():
    params = Params().changed({"seeds": [2001], "tune.seeds": [2000, 2003], "tune.final_seeds": 3})
    assert final_seeds(params) == [2002, 2004, 2005]


def test_a_suite_with_pass_marks_is_tuned_for_its_pass_rate(new_project, capsys):
    suites = {"random": None, "practice": {"arenas": "practice", "report": False}}
    changes = {
        "suites": suites,
        "tune.agent": "tem-value",
        "tune.space": STUDY["tune.space"],
        "tune.rounds": 1,
    }
    files = {f"practice/{mark}.yaml": ARENA % mark for mark in (-5, 5, 6, 7)}
    project = new_project(changes).write(files)
    result = study.tune(project.folder, 1, Workers())
    assert (result["suite"], result["measure"]) == ("practice", "pass_rate")
    (row,) = csv.DictReader(project.outputs("tune")["trials.csv"].decode().split())
    assert float(row["pass_rate"]) == 0.25
    assert "warning" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"tune.suite": "test"}, "its arenas are also reported, in the suite test"),
        ({"tune.suite": "practice"}, "1 of its arena files are also reported, in the suite test"),
        ({"suites": ["random"], "train_value.task.arenas": "test"}, "trains on test but is scored on random"),
        ({"tune.suite": "random"}, ""),
    ],
)
def test_tuning_on_reported_or_unrelated_arenas_gets_a_warning(project_in, tmp_path, changes, warning):
    files = {
        "test/a.yaml": ARENA % 0,
        "practice/copy.yaml": "# Mine\n" + ARENA % 0,
        "practice/b.yaml": ARENA % 1,
    }
    project_in(tmp_path).write(files)
    suites = {"random": None, "test": {"arenas": "test"}, "practice": {"arenas": "practice", "report": False}}
    params = Params().changed({"suites": suites, "tune.agent": "tem-value"} | changes)
    found = list(objective.cautions(objective.tuned_agent(params, tmp_path), params, tmp_path))
    assert [warning in each for each in found] == [True] * bool(warning)


def test_the_estimate_follows_the_work(tmp_path):
    def seconds(changes, stages, rounds):
        agent = objective.tuned_agent(Params().changed({"tune.agent": "tem-value"} | changes), tmp_path)
        return duration.seconds(agent, tmp_path, stages, rounds)

    short, long = (seconds({"train_value.steps": steps}, ["train_value"], 0) for steps in (50_000, 500_000))
    assert long == pytest.approx(10 * short, rel=0.05)
    assert seconds({}, [], 3) == pytest.approx(3 * seconds({}, [], 1))
    assert [duration.in_words(each) for each in (5, 600, 9000)] == ["1 minute", "10 minutes", "2.5 hours"]
