import csv
import json
import statistics

import pytest

from episodic_aif import UserError
from episodic_aif.agents.thesis import stages
from episodic_aif.seeds import derive
from episodic_aif.stages import evaluate
from episodic_aif.stages.params import Params, load_params
from episodic_aif.stages.tuning.changes import apply_changes
from episodic_aif.stages.tuning.compare import compare
from episodic_aif.stages.tuning.search import Search, Trial
from episodic_aif.stages.tuning.study import tune
from episodic_aif.stages.workers import Workers

SERIAL = Workers()
SPACE = {"replay.alpha": {"low": 0, "high": 1}, "accumulate.memory.decay": {"low": 0.4, "high": 0.7}}
PLANNER_ONLY = {
    "tune.space": {"tem_mcts.loops": {"low": 1, "high": 4}, "tem_mcts.sharpness": {"low": 1, "high": 8}},
    "tune.batch": 2,
    "tune.random_trials": 2,
}


def table(project):
    with (project.folder / "outputs/tune/trials.csv").open() as file:
        return list(csv.DictReader(file))


def calls_of(monkeypatch, module, name, fail_at=None, error=None):
    """The jobs that a stage's function gets."""
    jobs, original = [], getattr(module, name)

    def watched(job, run):
        jobs.append(job)
        if len(jobs) == fail_at:
            raise error
        original(job, run)

    monkeypatch.setattr(module, name, watched)
    return jobs


@pytest.fixture(scope="module")
def studied(new_project):
    project = new_project({"tune.batch": 2, "tune.random_trials": 2, "tune.space": SPACE})
    return project, tune(project.folder, 3, SERIAL)


def test_trial_0_has_the_projects_settings_and_without_a_final_they_stand(studied):
    project, result = studied
    own = {"replay.alpha": 0.6, "accumulate.memory.decay": 0.55}
    assert [{key: float(row[key]) for key in SPACE} == own for row in table(project)] == [True, False, False]
    assert (result["trials"], result["improved"], result["best_params"]) == (3, False, own)
    assert apply_changes(project.folder / "outputs/tune/best.yaml", project.folder / "params.yaml") == {}
    assert [folder.name for folder in (project.folder / "checkpoints/tune").iterdir()] == ["shared"]


def test_trials_are_runs_inside_the_studys(studied):
    project, _ = studied
    (study,) = project.runs("tune")
    files = {file.path for file in project.mlflow.list_artifacts(study.info.run_id)}
    assert {"history.png", "importance.png", "best.yaml"} <= files
    for run, row in zip(project.runs("trial"), table(project), strict=True):
        assert run.data.tags["mlflow.parentRunId"] == study.info.run_id
        assert run.data.params == {key: row[key] for key in SPACE}
        assert run.data.metrics["validation_reward"] == pytest.approx(float(row["reward"]), abs=1e-3)
        assert "pretrain_prb-1000/training_free_energy/transition" in run.data.metrics


def test_what_the_space_leaves_alone_is_done_once_and_no_evaluation_seed_is_played(new_project, monkeypatch):
    pretrained = calls_of(monkeypatch, stages, "pretrain_prb")
    played = calls_of(monkeypatch, evaluate, "evaluate")
    final = {"tune.finalists": 1, "tune.rounds": 1, "pretrain.updates": 12, "train_tem.updates": 6}
    project = new_project(PLANNER_ONLY | final | {"tune.fixed": {"tem_mcts.habit_shortcut": True}})
    tune(project.folder, 3, SERIAL)
    trained = [(job.seed, job.params.pretrain.updates) for job in pretrained]
    assert trained == [(1000, 10), (2000, 12), (2001, 12)]
    assert {job.purpose for job in played} == {"validation"}
    assert [job.seed for job in played] == [derive(seed, 1) for seed in [1000] * 3 + [2000, 2001] * 2]
    with_fixed = [job.params.tem_mcts.habit_shortcut for job in played]
    assert with_fixed == [False, True, True, False, False, True, True]


def test_a_study_that_is_stopped_and_extended_equals_an_unbroken_one(new_project, monkeypatch):
    unbroken, project = new_project(PLANNER_ONLY), new_project(PLANNER_ONLY)
    expected = tune(unbroken.folder, 5, SERIAL)
    played = calls_of(monkeypatch, evaluate, "evaluate", fail_at=6, error=KeyboardInterrupt())
    tune(project.folder, 1, SERIAL)
    with pytest.raises(KeyboardInterrupt):
        tune(project.folder, 5, SERIAL)
    assert tune(project.folder, 5, SERIAL) == expected
    assert table(project) == table(unbroken)
    assert len(played) == 1 + sum(int(row["rounds"]) for row in table(project))
    assert [run.info.status for run in project.runs("trial") + project.runs("tune")] == ["FINISHED"] * 6


def test_a_failed_trial_does_not_end_the_study_but_a_full_disk_does(new_project, monkeypatch):
    project = new_project({"tune.space": {"train_tem.learning_rate": {"low": 0.001, "high": 0.01}}})
    calls_of(monkeypatch, stages, "train_tem", fail_at=1, error=RuntimeError("a fault"))
    with pytest.raises(UserError, match="every trial failed, the last with: RuntimeError: a fault"):
        tune(project.folder, 1, SERIAL)
    full = UserError("cannot write")
    full.__cause__ = OSError()
    calls_of(monkeypatch, stages, "train_tem", fail_at=1, error=full)
    with pytest.raises(UserError, match="cannot write"):
        tune(project.folder, 2, SERIAL)
    tune(project.folder, 2, SERIAL)
    assert [row["state"] for row in table(project)] == ["failed", "complete"]
    assert [run.info.status for run in project.runs("trial")] == ["FAILED", "FINISHED"]


def test_a_trial_below_the_median_plays_no_second_round(new_project):
    changes = {"tune.agent": "follower", "tune.space": {"evaluate.steps": {"low": 500, "high": 1500}}}
    project = new_project(changes | {"tune.batch": 3, "evaluate.steps": 1000})
    tune(project.folder, 9, SERIAL)
    (file,) = project.folder.glob("studies/*.json")
    trials = json.loads(file.read_text())["trials"]
    assert {trial["state"] for trial in trials[3:]} == {"pruned", "complete"}
    for number, trial in enumerate(trials[3:], start=3):
        firsts = [each["means"][0] for each in trials[: number // 3 * 3] if each["state"] == "complete"]
        below = trial["means"][0] < statistics.median(firsts)
        assert (trial["state"], len(trial["means"])) == (("pruned", 1) if below else ("complete", 2))


def test_tpe_closes_in_on_a_known_optimum():
    def late_misses(random_trials):
        space = {"replay.alpha": {"low": 0, "high": 8}}
        search = Search(Params().changed({"tune.space": space, "tune.random_trials": random_trials}))
        trials = []
        for _ in range(15):
            for settings in search.propose(trials):
                trials.append(Trial(len(trials), settings, "complete", [-abs(settings["replay.alpha"] - 2)]))
        assert len({trial.means[0] for trial in trials}) == len(trials)
        return statistics.fmean(-trial.means[0] for trial in trials[20:])

    assert late_misses(8) < 0.6 * late_misses(60)


def test_another_space_or_budget_is_another_study_and_applying_the_best_is_not():
    def study(changes):
        return Search(Params().changed(changes)).fingerprint

    assert study({}) == study({"tune.trials": 50, "replay.alpha": 1.0, "tune.final_seeds": 9})
    others = [{}, {"tune.budget": {}}, {"tune.space": SPACE}, {"tune.batch": 2}, {"model.dropout": 0.2}]
    assert len(set(map(study, others))) == len(others)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tune.space": {"replay.alfa": {"low": 0, "high": 1}}}, "did you mean replay.alpha"),
        ({"tune.space": {"replay.beta": {"low": 0, "high": 2}}}, "replay.beta: .*less than or equal to 1"),
        ({"tune.space": {"replay.beta": {"low": 1, "high": 0}}}, "low must be less than high"),
        ({"tune.space": {"replay.beta": {"low": 0, "high": 1, "log": True}}}, "above 0"),
        ({"tune.space": {"replay.priority": {"choices": ["habit", "luck"]}}}, "replay.priority"),
        ({"tune.space": {"mcts.loops": {"low": 1, "high": 9}}}, "no effect on tem-mcts"),
        ({"tune.budget": {"pretrain.updates": 0}}, "tune.budget: pretrain.updates"),
        ({"tune.seeds": [0]}, "may not use evaluation seeds"),
        ({"tune.agent": "nobody"}, "no agent 'nobody'"),
        ({"tune.suite": "mazes"}, "no suite 'mazes'"),
        ({"tune.suite": "maps"}, "map_trials is 0"),
    ],
)
def test_a_wrong_study_stops_before_any_work(new_project, changes, message):
    project = new_project()
    with pytest.raises(UserError, match=message):
        tune(project.change(changes).folder, 1, SERIAL)
    assert not (project.folder / "checkpoints").exists()


def test_apply_changes_the_values_and_nothing_else(new_project, eaif):
    project = new_project().write({"new.yaml": "replay.alpha: 0.25\nreplay.beta: 0\nmcts: {loops: 7}\n"})
    params = project.folder / "params.yaml"
    params.write_text(before := "# mine\n" + params.read_text())
    assert eaif("apply", "new.yaml", cwd=project.folder).returncode == 0
    lines = zip(before.splitlines(), params.read_text().splitlines(), strict=True)
    assert [new.strip() for old, new in lines if old != new] == ["alpha: 0.25", "loops: 7"]


def test_apply_reaches_an_agent_that_has_its_own_value(tmp_path):
    params, file = tmp_path / "params.yaml", tmp_path / "new.yaml"
    agents = "agents:\n  mine: {like: prb-mpc, change: {replay: {alpha: 0}}}\n"
    params.write_text(agents + "tune: {agent: mine}\n")
    file.write_text("replay.alpha: 0.9\n")
    assert apply_changes(file, params) == {"replay.alpha": (0, 0.9)}
    assert params.read_text() == agents.replace("0", "0.9") + "tune: {agent: mine}\n"


def test_apply_fills_a_heading_that_was_null(tmp_path):
    params, file = tmp_path / "params.yaml", tmp_path / "new.yaml"
    params.write_text("replay: null\nseeds: [3]\n")
    file.write_text("replay.beta: 0.5\n")
    apply_changes(file, params)
    assert params.read_text() == "replay:\n  beta: 0.5\nseeds: [3]\n"


def test_apply_adds_missing_keys_and_refuses_wrong_ones(tmp_path):
    params, file = tmp_path / "params.yaml", tmp_path / "new.yaml"
    params.write_text("seeds: [3]\n")
    file.write_text("replay:\n  beta: 7\n")
    with pytest.raises(UserError, match=r"new\.yaml: replay\.beta"):
        apply_changes(file, params)
    assert params.read_text() == "seeds: [3]\n"
    file.write_text("replay:\n  beta: 0.00001\n")
    apply_changes(file, params)
    assert load_params(params) == Params().changed({"seeds": [3], "replay.beta": 0.00001})


def test_compare_reuses_the_pipelines_work_and_scores_what_apply_would_give(new_project, monkeypatch):
    project = new_project({"agents": ["tem-mcts"]}).score()

    def reward():
        return project.read("evaluate/tem-mcts-0/random/result.json")["reward"]

    default, file = reward(), project.folder / "new.yaml"
    file.write_text("evaluate.steps: 150\nreplay.alpha: 0.6\n")
    pretrained = calls_of(monkeypatch, stages, "pretrain_prb")
    played = calls_of(monkeypatch, evaluate, "evaluate")
    summary = compare(project.folder, file, SERIAL)["reward"]
    assert (pretrained, [job.name for job in played]) == ([], ["tem-mcts-tuned-0"])

    apply_changes(file, project.folder / "params.yaml")
    project.run("evaluate")
    assert reward() != default
    assert [each["value"] for each in summary.values()] == [default, reward(), reward() - default]
    rows = csv.DictReader(project.outputs("compare")["scores.csv"].decode().splitlines())
    assert {row["agent"]: row["steps"] for row in rows} == {"tem-mcts": "40", "tem-mcts-tuned": "150"}
    file.write_text("mcts.loops: 2\n")
    with pytest.raises(UserError, match="changes nothing"):
        compare(project.folder, file, SERIAL)


def test_an_edited_training_arena_starts_another_study(tmp_path):
    tuned = {"tune.agent": "tem-value", "tune.space": {"train_value.trace": {"low": 0, "high": 1}}}
    params, studies = Params().changed(tuned | {"train_value.task.arenas": "task.yaml"}), set()
    for text in ("GoodGoal", "BadGoal"):
        (tmp_path / "task.yaml").write_text(text)
        studies.add(Search(params, tmp_path).fingerprint)
    assert len(studies) == 2
