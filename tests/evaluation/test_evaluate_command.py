import json
import os
import subprocess
import sys
import warnings

import pytest

from episodic_aif.cli import main
from episodic_aif.evaluation import evaluate


def score(agent, suite, steps=None, trials=None, seed=0):
    played = evaluate(agent, suite, steps=steps, trials=trials, seed=seed)
    return played.totals() | ({"categories": played.pass_rates()} if played.pass_rates() else {})


def test_the_json_is_one_document_whose_reward_adds_up_and_needs_no_heavy_import(eaif):
    run = eaif(
        "evaluate", "follower", "--steps", 4001, "--json", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert imported & {"numba", "torch", "pandas", "matplotlib", "scipy.stats"} == {"numba"}
    result = json.loads(run.stdout)
    assert set(result) == {"steps", "episodes", "reward", "green", "yellow", "red", "seconds"}
    assert result["steps"] == 4001
    meals = 4.995 * (result["green"] + result["yellow"] - result["red"])
    assert result["reward"] == pytest.approx(meals - 4001 * 0.6 / 500, abs=0.1)
    assert result["reward"] > 250


def test_one_seed_gives_one_score():
    assert (
        score("follower", "random", 3000)
        == score("follower", "random", 3000)
        != score("follower", "random", 3000, seed=1)
    )


def test_a_folder_is_scored_by_competition_category(write, tmp_path):
    write(tmp_path / "01-01-01.yaml", "GoodGoal")
    write(tmp_path / "04-02-01.yml", "GoodGoal")
    write(tmp_path / "04-02-02.yaml", "BadGoal")
    write(tmp_path / "mine.yaml", "GoodGoal")
    result = score("follower", str(tmp_path), trials=2)
    assert (result["episodes"], result["green"], result["pass_rate"]) == (8, 6, 0.75)
    assert result["categories"] == {"01 food retrieval": 1, "04 avoidance": 0.5}


def test_every_arena_of_a_file_is_played(write, tmp_path):
    result = score("follower", write(tmp_path / "two.yaml", "GoodGoal", "BadGoal"))
    assert (result["episodes"], result["pass_rate"]) == (2, 0.5)
    assert "categories" not in result


@pytest.mark.parametrize(("limit", "steps"), [(0, 1000), (900, 1500)])
def test_only_a_file_without_a_time_limit_is_cut(write, tmp_path, limit, steps):
    played = score("follower", write(tmp_path / "idle.yaml", "BadGoal", limit=limit))
    assert played["steps"] == pytest.approx(steps, abs=1)


def test_the_maps_tell_the_follower_from_random_actions():
    follower, random = (score(agent, "maps", trials=2) for agent in ("follower", "random"))
    assert (follower["episodes"], len(follower["categories"])) == (42, 7)
    assert follower["pass_rate"] > 0.8 > 0.5 > random["pass_rate"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nobody"], "no agent at nobody"),
        (["random", "--suite", "nowhere"], "no suite nowhere"),
        (["random", "--suite", "maps", "--steps", 5], "played by --trials"),
        (["random", "--trials", 5], "played by --steps"),
        (["random", "--steps", 0], "--steps"),
        (["random", "--rules", "2021"], "rules: Input should be 'current', '2020' or '2019'"),
        (["random", "--tasks", "design"], "random has none"),
        (["random", "--prefer", "green"], "pairs such as"),
        (["random", "--prefer", "green=1"], "no preferences"),
    ],
)
def test_a_mistake_exits_with_2_and_a_short_message(monkeypatch, capsys, arguments, message):
    monkeypatch.setattr(sys, "argv", ["eaif", "evaluate", *map(str, arguments), "--json"])
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)  # to put it back afterwards
    with pytest.raises(SystemExit, match="2"):
        main()
    printed = capsys.readouterr()
    assert not printed.out
    assert message in printed.err


def test_the_command_line_and_the_settings_import_nothing_heavy():
    def imported(module):
        code = f"import sys, {module}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())

    heavy = {"torch", "numba", "mlflow", "scipy", "matplotlib"}
    assert not imported("episodic_aif.cli") & (heavy | {"numpy"})
    assert not imported("episodic_aif.stages.params") & heavy
