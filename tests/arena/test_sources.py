"""What `arena=` takes besides a file: a suite's name, a function, or a list."""

import copy
from contextlib import nullcontext
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from episodic_aif.arena import suites, tasks
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.replaceable import ReplaceableArenas
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.errors import UserError
from episodic_aif.evaluation import evaluate
from episodic_aif.training.arena_task import ArenaTask
from episodic_aif.training.task_settings import TaskSettings

NAME = "episodic_aif.arena:AnimalAI-v0"


def starts(arena, episodes, seed=0):
    """Each episode's name and first frame."""
    env, seen = gymnasium.make(NAME, arena=arena), []
    for episode in range(episodes):
        frame, info = env.reset(seed=None if episode else seed)
        assert env.step(0)[4]["arena"] == info["arena"]
        seen.append((info["arena"], frame.tobytes()))
    return seen


def names(arena, episodes):
    return [name for name, _ in starts(arena, episodes)]


def test_every_built_in_suite_is_known():
    assert names("dark", 1) == ["dark"]
    assert names("maps", 21) == list(suites.configuration_maps())
    assert set(names("memory", 2)) <= set(tasks.MEMORY_KINDS)


def test_generated_is_a_new_task_in_each_episode_and_follows_the_seed():
    first = starts("generated", 8)
    assert first == starts("generated", 8) != starts("generated", 8, seed=1)
    assert len({frame for _, frame in first}) == 8
    assert {name for name, _ in first} <= set(tasks.KINDS)


def test_each_copy_draws_its_own_tasks_and_a_copy_of_all_draws_the_same():
    envs = gymnasium.make_vec(NAME, 4, arena="generated", max_steps=1)
    assert len({frame.tobytes() for frame in envs.reset(seed=0)[0]}) == 4
    twin = copy.deepcopy(envs)
    np.testing.assert_array_equal(twin.step([0] * 4)[0], envs.step([0] * 4)[0])


def test_a_list_is_played_in_turn_whatever_it_holds(tmp_path):
    (tmp_path / "deep").mkdir()
    (two := tmp_path / "deep" / "two.yaml").write_text("arenas: {0: {mergeNextArena: true}, 1: {}, 2: {}}")
    mine = ArenaConfig((Arena(),), source="mine")
    assert names([two, mine], 4) == ["two#0", "two#2", "mine", "two#0"]
    assert names(["dark", lambda rng: mine, two], 5) == ["dark", "mine", "two#0", "two#2", "dark"]
    (tmp_path / "one.yml").write_text("arenas: {0: {}}")
    envs = gymnasium.make_vec(NAME, 3, arena=tmp_path, recursive=True)
    assert envs.reset()[1]["arena_id"].tolist() == [0, 1, 2]
    assert envs.arena_names == ["deep/two#0", "deep/two#2", "one"]


def test_each_suite_in_a_list_keeps_its_cut():
    envs = gymnasium.make_vec(NAME, 2, arena=["dark", "maps"], resolution=4)
    envs.reset(seed=0)
    assert envs.arena_names == ["dark", "variations-2/b"]
    cuts = np.array([envs.step([0, 0])[3] for _ in range(suites.EPISODE_STEPS)]).argmax(0) + 1
    assert cuts.tolist() == [suites.EPISODE_STEPS, suites.MAP_STEPS]


@pytest.mark.parametrize("written", ["maps", "./maps", Path("maps")])
def test_a_name_means_the_same_to_gymnasium_evaluation_and_training(tmp_path, monkeypatch, written):
    monkeypatch.chdir(tmp_path)
    Path("maps").mkdir()
    Path("maps/mine.yaml").write_text(
        "arenas: {0: {t: 5, items: [{name: Agent, positions: [{x: 7, z: 7}]}]}}"
    )
    is_mine = written != "maps"

    def warned():
        return nullcontext() if is_mine else pytest.warns(UserWarning, match=r"write \./maps for the folder")

    with warned():
        assert (names(written, 1) == ["mine"]) == is_mine
    with warned():
        assert len(evaluate("random", written, trials=1)) == (1 if is_mine else 21)
    if isinstance(written, str):
        with warned():
            task = ArenaTask(TaskSettings(arenas=written), 2, 0, None)
        assert (task.arenas.look().position[:, 0] == 7).all() == is_mine


@pytest.mark.filterwarnings("ignore::episodic_aif.arena.embedded.CrowdedArenaWarning")
def test_a_replaced_arena_plays_as_it_would_alone_while_the_others_slots_grow():
    rng = np.random.default_rng(0)
    lively = Arena(
        (Item("SignBoard", options={"symbolNames": ("star",)}), Item("SpawnerTree")), blackouts=(9, 12)
    )
    configs = [ArenaConfig((lively,)), *(tasks.draw_any(rng, tasks.KINDS) for _ in range(8))] * 2
    together, alone = ReplaceableArenas(3), {}
    for seed, config in enumerate(configs):
        alone[seed % 3] = EmbeddedArenas([config], seed=seed, max_steps=20)
        start = together.begin(seed % 3, config, seed, 20)
        np.testing.assert_equal(start, alone[seed % 3].reset())
        for actions in rng.integers(9, size=(8, 3)):
            step = together.step(actions)
            for index, arenas in alone.items():
                own = arenas.step(actions[index, None])
                np.testing.assert_array_equal(step.final.frames[index], own.final.frames[0])
                assert (step.reward[index], step.ended[index]) == (own.reward[0], own.ended[0])


def test_copies_under_different_rules_each_follow_their_own(tmp_path):
    for name in ("01-01-01", "mine"):
        (tmp_path / f"{name}.yaml").write_text("arenas: {0: {t: 5}}")
    envs = gymnasium.make_vec(NAME, 2, arena=tmp_path)
    envs.reset(seed=0)
    ends = np.array([envs.step([0, 0])[2] for _ in range(14)])
    assert [np.flatnonzero(own).tolist() for own in ends.T] == [[4, 13], [8, 13]]  # 3 or 5 ticks a unit


def test_a_function_that_gives_no_arena_is_named():
    with pytest.raises(UserError, match="must return an ArenaConfig"):
        gymnasium.make(NAME, arena=lambda rng: None).reset()
