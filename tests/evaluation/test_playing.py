"""The episode table, and what an agent is given and asked while it plays."""

import csv
import json
import re
from functools import partial

import numpy as np
import pytest

from episodic_aif.agents.base import Agent
from episodic_aif.agents.store import load
from episodic_aif.arena import suites
from episodic_aif.arena.embedded import SURFACES, EmbeddedArenas
from episodic_aif.errors import UserError
from episodic_aif.evaluation import evaluate
from episodic_aif.evaluation.episodes import Episodes
from episodic_aif.evaluation.report.paths import gallery
from episodic_aif.evaluation.settings import SuiteSettings
from episodic_aif.evaluation.shift import Shift, on_another_floor
from episodic_aif.evaluation.suites import play_suite
from episodic_aif.seeds import derive
from episodic_aif.training.task_settings import TaskSettings
from episodic_aif.training.tasks import play_task

GAMBLER = """
import numpy as np

class Gambler:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        print("chatter")

    def act(self, frames, velocity, first):
        self.speed = velocity[:, 2]
        return self.rng.choice(3, len(frames), p=[0.8, 0.1, 0.1])

    def beliefs(self):
        return {"speed": self.speed}
"""


class Forwards(Agent):
    actions, senses = "full", ("reward", "health", "rays")

    def __init__(self, **_):
        self.sensed, self.retired = [], []

    def _act(self, frames, velocity, first, **senses):
        self.sensed.append(senses | {"frames": frames})
        return np.full(len(frames), 3)

    def retire(self, done):
        self.retired.append(done.tolist())


def test_arenas_are_named_by_their_path_and_sub_folders_are_categories(write, tmp_path):
    write(tmp_path / "top.v2.yaml", "GoodGoal")
    write(tmp_path / "a/b/two.yaml", "GoodGoal", "BadGoal")
    write(tmp_path / "a/twin.yaml", "GoodGoal")
    write(tmp_path / "a/twin.yml", "GoodGoal")
    played = evaluate("follower", tmp_path, recursive=True)
    expected = {"top.v2": 1, "a/b/two#0": 1, "a/b/two#1": 0, "a/twin.yaml": 1, "a/twin.yml": 1}
    assert played.pass_rates("arena") == expected
    assert played.pass_rates() == {"a": 1, "a/b": 0.5}
    assert evaluate("follower", tmp_path).table["arena"].tolist() == ["top.v2"]


def test_the_tasks_set_aside_are_neither_opened_for_design_nor_drawn(write, tmp_path):
    write(tmp_path / "01-02-03.yaml", "GoodGoal")
    (tmp_path / "01-03-01.yaml").write_text("not an arena")
    assert evaluate("follower", tmp_path, tasks="design").table["arena"].tolist() == ["01-02-03"]
    write(tmp_path / "01-03-01.yaml", "GoodGoal")
    assert evaluate("follower", tmp_path, tasks="set-aside", rules=2019).table["arena"].tolist() == [
        "01-03-01"
    ]
    drawn = gallery("", evaluate("follower", tmp_path, record=True), 10)
    assert [card.arena for cards in drawn.shelves.values() for card in cards] == ["01-02-03"]


def test_an_agent_gets_its_senses_and_finished_arenas_stop(write, tmp_path):
    write(tmp_path / "a.yaml", "GoodGoal")
    write(tmp_path / "b.yaml", "GoodGoal", x=5)
    agent = Forwards()
    played = play_suite(lambda **_: agent, SuiteSettings(arenas=str(tmp_path)), 0, paths=True)
    assert played.table["passed"].tolist() == [True, False]
    assert agent.retired == [[True, False], [True, True]]
    start, second, last = agent.sensed[0], agent.sensed[1], agent.sensed[-1]
    assert (start["reward"].tolist(), start["health"].tolist(), start["rays"].shape) == (
        [0, 0],
        [100, 100],
        (2, 70),
    )
    assert second["reward"][0] == played.steps["reward"][0] < 0
    assert last["frames"].any((1, 2, 3)).tolist() == [False, True]


def test_a_suite_played_by_steps_is_cut_into_episodes_that_add_up(tmp_path):
    evaluate("follower", "random", steps=4001, record=True).save(tmp_path)
    played = Episodes.load(tmp_path)
    table, steps = played.table, played.steps
    assert "passed" not in table
    assert table["steps"].sum() == played.curve["steps"][-1] == 4001
    assert table["reward"].sum() == pytest.approx(played.curve["reward"][-1])
    assert np.bincount(steps["episode"], steps["reward"]) == pytest.approx(table["reward"], abs=1e-4)
    assert (steps["step"][table["steps"].cumsum() - 1] == table["steps"] - 1).all()
    assert (table["green"] + table["red"]).max() == 1  # either ends an episode
    assert np.linalg.norm(np.diff(played.path(3), axis=0), axis=1).max() < 2  # no jump to the next start


def test_a_gymnasium_task_is_cut_into_episodes_that_add_up_to_what_training_measures():
    class Straight(Forwards):
        def decide(self, frames, velocity, first):
            return np.full(len(frames), 3)

        def policy_in(self, task):
            return self.decide

    task = TaskSettings(gymnasium_id="episodic_aif.arena:AnimalAI-v0", gymnasium_options={"max_steps": 100})
    played = play_suite(Straight, SuiteSettings(arenas="random", steps=999), 0, task=task)
    expected = play_task(Straight().decide, task, 999, derive(0, "evaluation", "arenas"))
    assert played.totals() == pytest.approx(expected | {"episodes": len(played)})
    assert played.table["steps"].max() == 100
    assert play_suite(None, SuiteSettings(arenas="random", steps=10), 0, task=task).totals()["steps"] == 10


def test_smaller_batches_meet_the_same_arenas(write, tmp_path):
    def played(side_by_side):
        make = type("Smaller", (Forwards,), {"side_by_side": side_by_side})
        return play_suite(
            make, SuiteSettings(arenas=write(tmp_path / "a.yaml", "GoodGoal", x=-1), trials=40), 0, paths=True
        )

    whole, split = played(256), played(16)
    assert len(np.unique(whole.objects["centre"][1::2, 0])) == 40
    assert (whole.objects == split.objects).all()
    assert (whole.steps["episode"] == split.steps["episode"]).all()


def test_trials_that_are_all_one_episode_are_pointed_out(write, tmp_path):
    write(tmp_path / "fixed.yaml", "GoodGoal")
    assert "each arena, the 3 trials" in evaluate("follower", tmp_path, trials=3).repeats()
    assert evaluate("random", tmp_path, trials=3).repeats() is None
    write(tmp_path / "drawn.yaml", "GoodGoal", x=-1)
    assert "1 of the 2 arenas" in evaluate("follower", tmp_path, trials=3).repeats()


@pytest.mark.parametrize("rules", ["current", "2019"])
def test_each_kind_of_surface_is_shifted_by_its_own_colour_under_any_look(rules):
    def opened(rules):
        arenas = EmbeddedArenas([suites.configuration_maps()["green-ahead-1/b"]] * 30, seed=0, rules=rules)
        return arenas, arenas.reset().frames

    (arenas, frames), usual = opened(on_another_floor(rules)), opened(rules)[1]
    kind, shift, first = arenas.truth().solid.kind, Shift(arenas, 20, 0, 0), np.ones(30, bool)
    moved = shift(frames, first).astype(int) - frames
    assert np.abs(moved).max() == 20
    floor, sphere = (moved[0][kind[0] == SURFACES.index(name)] for name in ("Floor", "GoodGoal"))
    assert len(np.unique(floor, axis=0)) == 1
    assert (floor[0] != sphere[0]).any()
    assert (frames != usual)[kind == SURFACES.index("Floor")].mean() > 0.5
    assert (shift(frames, ~first) == moved + frames).all()
    assert not shift(0 * frames, ~first).any()


def test_a_shifted_suite_reaches_the_agent():
    assert (
        evaluate("follower", steps=500, shift=200).totals()["reward"]
        < evaluate("follower", steps=500).totals()["reward"] / 2
    )


@pytest.mark.parametrize(
    ("believed", "message"), [({"reward": [0]}, "taken"), ({"x": 1.0}, r"numbers or text \[1, ")]
)
def test_a_belief_that_cannot_be_recorded_gets_a_message(believed, message):
    make = type("Believer", (Forwards,), {"beliefs": lambda _: believed})
    with pytest.raises(UserError, match=message):
        play_suite(make, SuiteSettings(arenas="random", steps=2), 0, beliefs=True)


def test_a_page_of_paths_is_bounded_and_shows_both_outcomes(write, tmp_path):
    suite = SuiteSettings(
        arenas=write(tmp_path / "a.yaml", "GoodGoal", "BadGoal", x=-1, limit=100), trials=20
    )
    drawn = gallery("", play_suite(partial(load, "follower"), suite, 0, paths=True), 6)
    outcomes = [[path.outcome for card in cards for path in card.paths] for cards in drawn.shelves.values()]
    assert outcomes == [["failed"] * 3, ["passed"] * 3]
    assert drawn.note.startswith("6 of 40 plans")
    assert drawn.shelves["Passed"][0].paths[0].points[0] == (20, 30)  # z is drawn upwards


def test_workers_change_nothing_and_out_holds_episodes_beliefs_and_paths(eaif, write, tmp_path):
    (tmp_path / "policy.py").write_text(GAMBLER)
    write(tmp_path / "arenas/<a>.yaml", "GoodGoal", "BadGoal", limit=15)
    agent = f"{tmp_path / 'policy.py'}:Gambler"
    options = ("--suite", "arenas", "--trials", 130, "--workers", 2, "--out", "out", "--json")
    result = json.loads(eaif("evaluate", agent, *options, cwd=tmp_path).stdout)
    alone = evaluate(agent, tmp_path / "arenas", trials=130, record=True)
    assert {name: result[name] for name in alone.totals()} == alone.totals()

    text = (tmp_path / "out/episodes.csv").read_text()
    assert text.startswith("agent,suite,seed,arena,trial,passed,reward,steps,green,yellow,red")
    rows, (total,) = (
        list(csv.DictReader((tmp_path / f"out/{name}.csv").read_text().splitlines()))
        for name in ("episodes", "scores")
    )
    for column in ("reward", "steps", "green", "red"):
        assert sum(float(row[column]) for row in rows) == pytest.approx(float(total[column]), abs=1e-4)
    assert 0 < np.mean([int(row["passed"]) for row in rows]) == result["pass_rate"] < 0.5
    with np.load(tmp_path / "out/steps.npz") as steps:
        assert all((steps[name] == alone.steps[name]).all() for name in ("episode", "position", "speed"))
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert set(re.findall(r'<g class="(\w+)">', page)) == {"passed", "failed"}
    assert "&lt;a&gt;#1" in page
