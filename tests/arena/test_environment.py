from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.errors import UserError

NAME = "episodic_aif.arena:AnimalAI-v0"
RAMP = Path(__file__).parent / "solvable" / "ramp.yaml"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{}, {"arena": str(RAMP), "actions": "basic", "resolution": 20}])
def test_it_passes_gymnasiums_checks(settings):
    check_env(gymnasium.make(NAME, render_mode="rgb_array", **settings).unwrapped)


def test_basic_actions_are_forward_left_and_right():
    def frames(script, **settings):
        env = gymnasium.make(NAME, arena=RAMP, **settings)
        assert env.reset(seed=0)[1]["position"] == pytest.approx([20, 0.51, 5])
        return [env.step(action)[0] for action in script]

    np.testing.assert_array_equal(frames([0, 1, 1, 2], actions="basic"), frames([3, 2, 2, 1]))


def test_the_random_suite_is_cut_at_500_steps():
    env = gymnasium.make(NAME)
    env.reset(seed=0)
    assert [env.step(0)[2:4] for _ in range(500)] == [(False, False)] * 499 + [(False, True)]


def test_reset_takes_the_files_next_arena_after_an_ending_or_without_one(item):
    config = ArenaConfig(tuple(Arena((item("Agent", x, 0, 5),)) for x in (1, 2, 3)))
    env = gymnasium.make(NAME, arena=config, max_steps=1)
    seen = [env.reset(seed=0)[1], env.step(0)[4], env.reset()[1], env.reset()[1], env.reset(seed=0)[1]]
    assert [info["position"][0] for info in seen] == [1, 1, 2, 3, 1]


def test_the_vector_env_is_batched_and_restarts_within_the_step():
    envs, env = gymnasium.make_vec(NAME, num_envs=4, max_steps=3), gymnasium.make(NAME, max_steps=3)
    assert not isinstance(envs, gymnasium.vector.SyncVectorEnv)
    assert envs.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.SAME_STEP
    np.testing.assert_array_equal(envs.reset(seed=5)[0][0], env.reset(seed=5)[0])
    for _ in range(3):
        frames, rewards, _, truncated, info = envs.step(np.full(4, 3))
        frame, reward, _, _, last = env.step(3)
    assert frames in envs.observation_space
    assert truncated.all()
    assert info["_final_obs"].all()
    assert rewards[0] == reward
    np.testing.assert_array_equal(info["final_obs"][0], frame)
    np.testing.assert_array_equal(info["final_info"]["position"][0], last["position"])
    np.testing.assert_array_equal(frames[0], env.reset()[0])


def test_gymnasiums_vector_wrappers_accept_it():
    envs = gymnasium.make_vec(NAME, num_envs=2, max_episode_steps=2, render_mode="rgb_array")
    envs = gymnasium.wrappers.vector.DictInfoToList(gymnasium.wrappers.vector.RecordEpisodeStatistics(envs))
    envs.reset()
    frames, *_, infos = [envs.step([0, 0]) for _ in range(2)][-1]
    assert [info["episode"]["l"] for info in infos] == [2, 2]
    np.testing.assert_array_equal(envs.render(), frames)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"actions": "few"}, "actions"),
        ({"resolution": 100_000}, "resolution"),
        ({"arena": "missing.yaml"}, "missing.yaml"),
        ({"arena": ArenaConfig((Arena((Item("SignBoard"),)),))}, "SignBoard"),
    ],
)
def test_a_bad_setting_stops_make(settings, message):
    with pytest.raises(UserError, match=message):
        gymnasium.make(NAME, **settings)


@pytest.mark.parametrize("action", [3, -1, 0.5])
def test_an_action_outside_the_space_is_refused(action):
    env = gymnasium.make(NAME, actions="basic")
    env.reset()
    with pytest.raises(UserError, match="from 0 to 2"):
        env.step(action)


def test_a_player_is_not_ignored(tmp_path):
    with pytest.raises(UserError, match=r"player|animalai"):
        gymnasium.make(NAME, player=tmp_path / "absent").reset()
