"""Episodes of merged arenas, counted by visit; and episodes kept as demonstrations."""

import csv
import gzip

import gymnasium
import numpy as np
import pytest

from episodic_aif.evaluation import evaluate
from episodic_aif.evaluation.episodes import Episodes
from episodic_aif.evaluation.report.publishing import publish
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.report.visits import visit_curves
from episodic_aif.evaluation.report.writing import write_run
from episodic_aif.evaluation.settings import ReportSettings


class Forward:
    def act(self, frames, velocity, first):
        return np.zeros(len(frames), int)


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def test_each_visit_takes_what_its_arena_alone_would(tmp_path, merged):
    for far in (3, 9, 20):
        merged(tmp_path / "alone" / f"{far:02}.yaml", far)
    near, middle, far = evaluate(Forward(), tmp_path / "alone").table["steps"].tolist()
    merged(tmp_path / "suite" / "a.yaml", 20, 3, 9)
    merged(tmp_path / "suite" / "b.yaml", 9)
    merged(tmp_path / "suite" / "c.yaml", 3, -3, 3)  # the second sphere is behind, so the third is never met
    episodes = evaluate(Forward(), tmp_path / "suite", trials=2, seed=7, out=tmp_path / "out")

    text = (tmp_path / "out" / "visits.csv").read_text()
    assert text.startswith("agent,suite,seed,arena,trial,visit,reward,steps,")
    rows = [row for row in rows_of(text) if row["trial"] == "1"]
    assert [row["arena"] + row["visit"] for row in rows] == ["a1", "a2", "a3", "b1", "c1", "c2"]
    assert [int(row["steps"]) for row in rows[:5]] == [far, near, middle, middle, near]
    assert [row["visits"] for row in rows] == list("333133")
    assert len(episodes.first_path(0)) == far
    assert [row["green"] for row in rows] == list("111110")
    for name in ("steps", "reward"):
        sums = np.bincount(episodes.visits["episode"], episodes.visits[name])
        np.testing.assert_allclose(sums, episodes.table[name])
    assert np.bincount(episodes.steps["visit"][episodes.steps["episode"] == 0]).tolist() == [
        0,
        far,
        near,
        middle,
    ]
    assert "Steps, by visit" in (tmp_path / "out" / "report.html").read_text()

    evaluate(Forward(), tmp_path / "alone", out=tmp_path / "out")
    assert not (tmp_path / "out" / "visits.csv").exists()


def test_visits_are_kept_reported_and_published_beside_earlier_agents(tmp_path, merged, monkeypatch):
    for module in ("suite_figure", "visits"):
        monkeypatch.setattr(f"episodic_aif.evaluation.report.{module}.files_of", lambda *_: {"png": b"drawn"})
    merged(tmp_path / "suite" / "rooms" / "a.yaml", 20, 3)
    merged(tmp_path / "suite" / "rooms" / "b.yaml", 10, 3)
    merged(tmp_path / "suite" / "rooms" / "c.yaml", 30)  # one arena, which is no part of the curve
    played = evaluate(Forward(), tmp_path / "suite", recursive=True)
    played.save(tmp_path / "saved")
    for agent in ("first", "second"):
        scores = Scores(ReportSettings())
        scores.add(agent, "test", 0, Episodes.load(tmp_path / "saved"), 0)
        write_run(tmp_path / agent, scores, {}, [])
        publish(tmp_path / agent, tmp_path / "results")

    rows = rows_of(gzip.decompress((tmp_path / "results" / "visits.csv.gz").read_bytes()).decode())
    assert rows[5:] == rows_of((tmp_path / "second" / "visits.csv").read_text())
    assert [row["agent"] for row in rows] == ["first"] * 5 + ["second"] * 5
    curve = visit_curves(scores, "test")["rooms"]["second"]
    first_visits = played.visits["steps"][[0, 2]]
    assert (curve[1].episodes, curve[1].steps.value) == (2, first_visits.mean())
    assert curve[1].steps.interval[1] == pytest.approx(
        first_visits.mean() + 12.706 * np.ptp(first_visits) / 2, 1e-3
    )
    assert len(rows_of((tmp_path / "second" / "tables" / "visits_test.csv").read_text())) == 2


def test_a_demonstration_replays_in_the_gymnasium_environment(tmp_path, write):
    file = write(tmp_path / "a.yaml", "GoodGoal", x=24)
    evaluate("follower", file, trials=2, frames=True, out=tmp_path / "out")
    steps = np.load(tmp_path / "out" / "steps.npz")
    second = {name: steps[name][steps["episode"] == 1] for name in steps.files if name != "_header"}
    assert len(set(second["full_action"].tolist())) > 1

    env = gymnasium.make("episodic_aif.arena:AnimalAI-v0", arena=file)
    frame, info = env.reset(seed=0)
    for row, action in enumerate(second["full_action"]):
        np.testing.assert_array_equal(second["frames"][row], frame)
        np.testing.assert_array_equal(second["velocity"][row], info["velocity"])
        frame, reward, terminated, _, info = env.step(action)
        assert (second["reward"][row], second["terminated"][row]) == (pytest.approx(reward), terminated)
    assert terminated
