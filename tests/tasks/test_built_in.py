"""The suites `generated` and `memory`, `eaif arena generate`, and the warning about pass marks."""

import json

import gymnasium
import pytest

from episodic_aif import UserError
from episodic_aif.arena import tasks
from episodic_aif.arena.attainable import marks_out_of_reach
from episodic_aif.arena.files import load_arena_file
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.arena.tasks import built_in
from episodic_aif.evaluation.scoring import checked_suite
from episodic_aif.training.arena_task import ArenaTask
from episodic_aif.training.task_settings import TaskSettings


def test_more_trials_add_to_the_same_tasks_which_no_seed_generates():
    few, more = (built_in.for_evaluation("generated:maze", count) for count in (2, 4))
    assert few == more[:2]
    assert [task.name for task in few] == ["maze/001", "maze/002"]
    assert few[0].config != tasks.generate("maze", 0, 1)


def test_a_suite_refuses_a_kind_that_it_lacks():
    with pytest.raises(UserError, match="the nearest is water-maze"):
        checked_suite("memory:watermaze")


def test_evaluate_reports_by_kind(eaif):
    result = eaif("evaluate", "follower", "--suite", "generated:fetch,fork", "--trials", "2", "--json")
    report = json.loads(result.stdout)
    assert (report["episodes"], list(report["categories"])) == (4, ["fetch", "fork"])


def test_agents_can_learn_in_chosen_kinds(monkeypatch):
    with gymnasium.make("episodic_aif.arena:AnimalAI-v0", arena="generated:topple") as env:
        assert env.reset(seed=0)[1]["arena"] == "topple"
    monkeypatch.setattr(built_in, "POOL_ARENAS", 5)
    task = ArenaTask(TaskSettings(arenas="generated:topple"), 2, 0, None)
    assert any("Block" in thing.name for thing in task.arenas.objects(0))


@pytest.mark.parametrize("kind", ["rake", "water-maze"])
def test_generate_writes_the_tasks_that_python_gives(eaif, tmp_path, kind):
    assert eaif("arena", "generate", kind, "--count", "2", "--seed", "7", "--out", tmp_path).returncode == 0
    written = [load_arena_file(file) for file in sorted(tmp_path.iterdir())]
    for config, seed in zip(written, (7, 8), strict=True):
        for read, made in zip(config.arenas, tasks.generate(kind, seed).arenas, strict=True):
            assert (read.pass_mark, read.merge_next) == (made.pass_mark, made.merge_next)
            assert [(*vars(item).values(),)[:6] for item in read.items] == [
                (*vars(item).values(),)[:6] for item in made.items
            ]


def test_generate_overwrites_nothing(eaif, tmp_path):
    (tmp_path / "fetch-00001.yaml").write_text("mine")
    result = eaif("arena", "generate", "fetch", "--count", "2", "--out", tmp_path)
    assert (result.returncode, [file.read_text() for file in tmp_path.iterdir()]) == (2, ["mine"])


def food(name, *sizes):
    return Item(name, sizes=tuple((size,) * 3 for size in sizes))


@pytest.mark.parametrize(
    ("items", "reachable", "too_high"),
    [
        ((), -1, 0),
        ((food("GoodGoal", 2, 3),), 2.9, 3),  # one green ends the episode
        ((food("GoodGoalMultiBounce", 1, 2), food("GoodGoal", 1), food("BadGoal", 5)), 3.9, 4),
        ((food("GoodGoal"),), 4.9, 5),  # its size is left to chance
        ((food("GoodGoal", 9),), 4.9, 5),
        ((Item("RipenGoal", options={"finalValues": (4,)}),), 3.9, 4.1),
    ],
)
def test_a_mark_is_out_of_reach_just_above_all_the_food(items, reachable, too_high):
    assert not marks_out_of_reach(ArenaConfig((Arena(items, 100, reachable),)))
    assert marks_out_of_reach(ArenaConfig((Arena(items, 100, too_high),)))


def test_earlier_visits_and_spawners_count_towards_a_mark():
    meal = (food("GoodGoal", 2),)
    assert not marks_out_of_reach(ArenaConfig((Arena(meal, 100, merge_next=True), Arena(meal, 100, 3))))
    assert marks_out_of_reach(ArenaConfig((Arena(meal, 100), Arena(meal, 100, 3))))
    assert not marks_out_of_reach(ArenaConfig((Arena((Item("SpawnerTree"),), 100, 8),)))
