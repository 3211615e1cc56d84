"""Stable-Baselines3 over the batched kernel, and through the wrappers of Animal-AI and ML-Agents."""

import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from episodic_aif import arena
from episodic_aif.arena.files import dump_arena
from episodic_aif.arena.spec import Arena, ArenaConfig
from episodic_aif.errors import UserError

sb3 = pytest.importorskip("stable_baselines3")
vec_env = pytest.importorskip("stable_baselines3.common.vec_env")

RAYS_ALONE = {"useCamera": False, "useRayCasts": True}
SHORT = {"n_steps": 64, "batch_size": 64, "n_epochs": 1, "seed": 0}


@pytest.fixture
def four(tmp_path, item):
    """Whatever the agent does, a green sphere falls on it at once, and pays 1, 2, 3 and 4 in turn."""
    arenas = (
        Arena((item("Agent", 20, 0, 20), item("GoodGoal", 20, 1.05, 20, size)), time_limit=500, pass_mark=1.5)
        for size in (1, 2, 3, 4)
    )
    (tmp_path / "four.yaml").write_text(dump_arena(ArenaConfig(tuple(arenas))))
    return str(tmp_path / "four.yaml")


def prizes(model):
    return [round(episode["r"]) for episode in model.ep_info_buffer]


@pytest.mark.parametrize("senses", [{}, {"rays": 3}])
def test_the_vec_env_gives_what_make_vec_gives(four, senses):
    settings = {"arena": [four, Path(__file__).parent / "solvable/ramp.yaml"], "max_steps": 6, **senses}
    ours = arena.AnimalAIVecEnv(3, seed=4, **settings)
    theirs = gymnasium.make_vec("episodic_aif.arena:AnimalAI-v0", 3, **settings)
    assert data_equivalence(ours.reset(), theirs.reset(seed=4)[0], exact=True)
    endings = set()
    for actions in np.random.default_rng(0).integers(9, size=(30, 3)):
        seen, reward, done, infos = ours.step(actions)
        expected, expected_reward, terminated, truncated, info = theirs.step(actions)
        assert data_equivalence(seen, expected, exact=True)
        np.testing.assert_allclose(reward, expected_reward, rtol=1e-6)
        np.testing.assert_array_equal(done, terminated | truncated)
        for copy in np.flatnonzero(done):
            assert data_equivalence(infos[copy]["terminal_observation"], info["final_obs"][copy], exact=True)
            assert infos[copy]["TimeLimit.truncated"] == truncated[copy]
            assert infos[copy]["arena"] == theirs.arena_names[info["final_info"]["arena_id"][copy]]
            assert infos[copy]["heading"] == info["final_info"]["heading"][copy]
            assert ours.reset_infos[copy]["arena"] == theirs.arena_names[info["arena_id"][copy]]
            endings.add((infos[copy]["arena"], infos[copy]["is_success"]))
    assert endings == {("four#0", False), ("ramp", False), *((f"four#{k}", True) for k in (1, 2, 3))}


def test_ppo_trains_on_the_vec_env_and_logs_a_success_rate(four):
    envs = vec_env.VecMonitor(arena.AnimalAIVecEnv(1, arena=four, rays=3, camera=False))
    model = sb3.PPO("MlpPolicy", envs, **SHORT).learn(64)
    assert prizes(model)[:8] == [1, 2, 3, 4] * 2
    assert list(model.ep_success_buffer)[:4] == [False, True, True, True]


def test_the_vec_env_takes_options_wrappers_and_renders(four):
    envs = vec_env.VecFrameStack(arena.AnimalAIVecEnv(4, render_mode="rgb_array"), 2)
    envs.set_options({"arena": four})
    assert envs.reset().shape == (4, 32, 32, 6)
    assert [info["arena"] for info in envs.step(np.zeros(4, int))[3]] == [f"four#{k}" for k in range(4)]
    assert envs.render().shape == (64, 64, 3)
    with pytest.raises(UserError, match="one kernel"):
        envs.set_attr("render_mode", None, indices=0)


def test_the_usual_ways_to_change_a_task_have_an_effect_or_are_refused():
    envs = arena.AnimalAIVecEnv(2, seed=0, arena="generated:fetch")
    envs.reset()
    envs.set_attr("arena", "generated:maze")
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(np.zeros(2, int))
    envs.reset()
    assert (envs.get_attr("arena")[0], envs.reset_infos[1]["arena"]) == ("generated:maze", "maze")
    with pytest.raises(UserError, match="max_steps is fixed"):
        envs.set_attr("max_steps", 5)
    envs.set_options([{"arena": "generated:detour"}, {"arena": "generated:maze"}])
    with pytest.raises(UserError, match="one kernel"):
        envs.reset()
    envs.set_options([{"arena": "generated:detour"}, {"arena": "generated:detour"}])
    envs.reset()
    assert [info["arena"] for info in envs.reset_infos] == ["detour"] * 2


@pytest.mark.parametrize("wrapper", ["AnimalAIGymnasiumWrapper", "UnityToGymnasiumWrapper"])
def test_through_animalais_wrappers_episodes_end_in_the_files_order(four, wrapper):
    wrap = getattr(pytest.importorskip("animalai.wrappers"), wrapper)
    streams = dict.fromkeys(("include_health", "include_velocity", "include_position"), False)
    inner = arena.AnimalAIEnvironment(arenas_configurations=four, **RAYS_ALONE)
    env = wrap(inner, **(streams if wrapper.startswith("AnimalAI") else {}))
    assert prizes(sb3.PPO("MlpPolicy", env, **SHORT).learn(64))[:8] == [1, 2, 3, 4] * 2


@pytest.mark.slow
def test_through_the_gym_wrapper_of_mlagents_episodes_end_in_the_files_order(four, run_with_mlagents):
    program = f"""
import runpy, mlagents_envs
from stable_baselines3 import PPO
from episodic_aif.arena import AnimalAIEnvironment

# By its file, since importing the package around it asks Unity's servers for a list of environments.
UnityToGymWrapper = runpy.run_path(mlagents_envs.__path__[0] + "/envs/unity_gym_env.py")["UnityToGymWrapper"]
inner = AnimalAIEnvironment(arenas_configurations={four!r}, resolution=36)
model = PPO("CnnPolicy", UnityToGymWrapper(inner, uint8_visual=True), **{SHORT}).learn(64)
print([round(episode["r"]) for episode in model.ep_info_buffer][:8])
"""
    assert run_with_mlagents(program).splitlines()[-1] == "[1, 2, 3, 4, 1, 2, 3, 4]"


def test_animalais_vector_factory_spreads_its_copies_over_the_file(four):
    pytest.importorskip("animalai")
    envs = arena.make_animalai_vec_env(
        2, vectorization_mode="sync", arenas_configurations=four, env_kwargs=RAYS_ALONE
    )
    envs.reset()
    rewards = np.array([envs.step(np.zeros((2, 2), int))[1] for _ in range(12)]).round()
    assert [own[own > 0][:2].tolist() for own in rewards.T] == [[1, 2], [3, 4]]


@pytest.fixture
def run_with_mlagents(tmp_path):
    """ML-Agents' own package and animalai's fork of it share a name, so the first lies in a folder apart."""

    def run(program):
        packages = ["mlagents-envs==1.1.0", "gym==0.26.2", "gym-notices", "shimmy"]
        install = [
            "install",
            "--no-deps",
            "--ignore-requires-python",
            "--target",
            tmp_path / "old",
            *packages,
        ]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
        program = f"import sys; sys.path.insert(0, {str(tmp_path / 'old')!r})\n{program}"
        return subprocess.run([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True).stdout

    return run
