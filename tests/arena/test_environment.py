import copy
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.errors import UserError

NAME = "episodic_aif.arena:AnimalAI-v0"
RAMP = Path(__file__).parent / "solvable" / "ramp.yaml"
SENSES = [{}, {"grayscale": True, "resolution": 36}, {"rays": 3}, {"rays": 15, "camera": False}]


def standing_at(folder, *places):
    """A file for each x, whose agent starts there."""
    folder.mkdir(exist_ok=True)
    for x in places:
        (folder / f"{x}.yaml").write_text(
            f"arenas: {{0: {{items: {{name: Agent, positions: {{x: {x}, z: 5}}}}}}}}"
        )
    return folder


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [*SENSES, {"arena": str(RAMP), "actions": "basic", "rules": 2019}])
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


def test_reset_takes_the_next_arena_only_once_the_last_has_had_a_step(item):
    config = ArenaConfig(tuple(Arena((item("Agent", x, 0, 5),)) for x in (1, 2, 3)))
    env = gymnasium.make(NAME, arena=config, max_steps=2)
    seen = [env.reset(seed=0), env.reset(), env.step(0), env.step(0), env.reset(), env.reset()]
    seen += [env.step(0), env.reset(), env.reset(seed=0)]
    assert [info["position"][0] for *_, info in seen] == [1, 1, 1, 1, 2, 2, 2, 3, 1]


def test_a_second_reset_draws_the_random_parts_anew():
    env = gymnasium.make(NAME)
    assert (env.reset(seed=0)[1]["position"] != env.reset()[1]["position"]).any()


def test_the_vector_env_is_batched_and_restarts_within_the_step():
    envs, env = gymnasium.make_vec(NAME, num_envs=4, max_steps=3), gymnasium.make(NAME, max_steps=3)
    assert not isinstance(envs, SyncVectorEnv)
    assert envs.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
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
    envs = wrappers.vector.DictInfoToList(wrappers.vector.RecordEpisodeStatistics(envs))
    envs.reset()
    frames, *_, infos = [envs.step([0, 0]) for _ in range(2)][-1]
    assert [info["episode"]["l"] for info in infos] == [2, 2]
    np.testing.assert_array_equal(envs.render(), frames)


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
@pytest.mark.parametrize(("longest", "length"), [(3, 3), (8, 5)])
def test_max_episode_steps_only_shortens_the_cut(mode, longest, length):
    envs = gymnasium.make_vec(NAME, 1, mode, max_episode_steps=longest, max_steps=5)
    envs.reset(seed=0)
    assert [envs.step(np.zeros(1, int))[3][0] for _ in range(length)] == [False] * (length - 1) + [True]


def test_episode_statistics_count_every_step_of_every_episode():
    envs = wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec(NAME, max_steps=5))
    envs.reset(seed=0)
    infos = [envs.step([0])[-1] for _ in range(15)]
    assert [info["episode"]["l"][0] for info in infos if "episode" in info] == [5, 5, 5]


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("copies", [2, 4, 6])
def test_copies_start_at_different_arenas_and_each_plays_them_all(item, shuffled, copies):
    config = ArenaConfig(tuple(Arena((item("Agent", x, 0, 5),)) for x in (1, 2, 3, 4)), shuffled)
    envs = gymnasium.make_vec(NAME, copies, arena=config, max_steps=1)
    rounds = [envs.reset(seed=0)[1]["arena_id"]]
    assert len(set(rounds[0])) == min(copies, 4)
    for _ in range(3):
        envs.step(np.zeros(copies, int))
        rounds.append(envs.reset()[1]["arena_id"])  # each has just begun an episode by itself
    assert [len(set(own)) for own in zip(*rounds, strict=True)] == [4] * copies


def test_a_copy_of_an_environment_with_threads_plays_on_as_the_original():
    envs = gymnasium.make_vec(NAME, num_envs=4, threads=2)
    envs.reset(seed=0)
    twin = copy.deepcopy(envs)
    assert data_equivalence(twin.step([3] * 4), envs.step([3] * 4), exact=True)


@pytest.mark.parametrize("count", [2.5, 0, "2", True])
def test_the_number_of_copies_is_a_whole_one(count):
    with pytest.raises(UserError, match="num_envs"):
        gymnasium.make_vec(NAME, num_envs=count)


def test_max_steps_lifts_the_random_suites_cut():
    env = gymnasium.make(NAME, max_steps=502, resolution=4)
    env.reset(seed=0)
    assert [env.step(0)[3] for _ in range(502)] == [False] * 501 + [True]


def test_the_rules_set_the_clock():
    def cost(rules):
        env = gymnasium.make(NAME, arena=ArenaConfig((Arena(time_limit=100),)), rules=rules)
        env.reset(seed=0)
        return -env.step(0)[1]

    assert [cost("current"), cost("2020"), cost(2019)] == pytest.approx([0.006, 0.01, 0.01])


def test_a_folder_is_played_file_by_file_and_an_option_changes_it(tmp_path):
    env = gymnasium.make(NAME, arena=standing_at(tmp_path / "a", 1, 2))

    def start(**keywords):
        env.reset(**keywords)
        return env.step(0)[3:]

    starts = [start(seed=0), start(), start(options={"arena": standing_at(tmp_path / "b", 7, 8)})]
    with pytest.raises(UserError, match="absent"):
        env.reset(options={"arena": "absent"})
    starts += [start(), start(seed=0)]
    assert [info["position"][0] for _, info in starts] == [1, 2, 7, 8, 7]
    assert [info["arena"] for _, info in starts] == list("12787")
    with pytest.warns(UserWarning, match="'arenas'"):
        env.reset(options={"arenas": tmp_path})


def test_competition_files_follow_the_rules_of_2019_unless_others_are_asked_for(tmp_path):
    def costs(**settings):
        envs = gymnasium.make_vec(NAME, 2, arena=tmp_path, **settings)
        envs.reset(seed=0)
        return -envs.step([0, 0])[1]

    (tmp_path / "01-01-01.yaml").write_text("arenas: {0: {t: 100}}")
    assert costs() == pytest.approx([0.01, 0.01])
    assert costs(rules="current") == pytest.approx([0.006, 0.006])
    (tmp_path / "mine.yaml").write_text("arenas: {0: {t: 100}}")
    assert costs() == pytest.approx([0.01, 0.006])


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_numpy_integer_is_a_seed(make):
    np.testing.assert_array_equal(make(NAME).reset(seed=np.int32(7))[0], make(NAME).reset(seed=7)[0])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("senses", [{}, {"rays": 3}])
@pytest.mark.parametrize("drawn", [False, True])
def test_the_vector_env_restarts_as_gymnasiums_own_does(item, mode, senses, drawn):
    def course(z):
        return Arena((item("Agent", 20, 0, 5), item("GoodGoal", 20, 0, z)), time_limit=100)

    near, far = (ArenaConfig((course(z),), source=str(z)) for z in (7, 8))
    settings = {"max_steps": 9, **senses}
    arena = [near, (lambda rng: far) if drawn else far]
    ours = gymnasium.make_vec(NAME, num_envs=3, autoreset_mode=mode, arena=arena, **settings)
    orders = ([near, far], [far, near], [near, far])
    copies = [partial(gymnasium.make, NAME, arena=order, **settings) for order in orders]
    theirs = SyncVectorEnv(copies, autoreset_mode=mode)
    assert data_equivalence(ours.reset(seed=0)[0], theirs.reset(seed=0)[0], exact=True)
    endings = np.zeros((2, 3), int)
    for actions in np.random.default_rng(0).choice([3, 3, 4, 0], (40, 3)):
        (*step, info), (*expected, expected_info) = ours.step(actions), theirs.step(actions)
        assert data_equivalence(step, expected, exact=True)
        for each in (info, *filter(None, [info.get("final_info")])):
            each["arena"] = np.array(ours.arena_names)[each["arena_id"]]
        for key in ("position", "heading", "arena"):
            np.testing.assert_array_equal(info[key], expected_info[key])
        if "final_info" in info:
            ended, own, other = info["_final_info"], info["final_info"], expected_info["final_info"]
            for key in ("arena", "heading", "is_success"):
                np.testing.assert_array_equal(own[key][ended], other[key][ended])
            for k in np.flatnonzero(ended):
                assert data_equivalence(info["final_obs"][k], expected_info["final_obs"][k], exact=True)
        assert ("final_obs" in info) == ("final_obs" in expected_info)
        endings += step[2:]
    assert endings.sum(1).min() > 0


def test_gymnasiums_vector_observation_wrappers_take_next_step_autoreset():
    envs = gymnasium.make_vec(NAME, num_envs=2, max_steps=2, autoreset_mode=AutoresetMode.NEXT_STEP)
    for wrapper in (
        "RecordEpisodeStatistics",
        "GrayscaleObservation",
        "FlattenObservation",
        "NormalizeObservation",
    ):
        envs = getattr(wrappers.vector, wrapper)(envs)
    envs.reset(seed=0)
    steps = [envs.step([0, 0]) for _ in range(5)]
    assert steps[-1][0].shape == (2, 32 * 32)
    assert [step[3].all() for step in steps] == [False, True, False, False, True]
    assert steps[-1][4]["episode"]["l"].tolist() == [2, 2]


@pytest.mark.parametrize("senses", SENSES)
def test_every_choice_of_senses_renders_in_colour(senses):
    env = gymnasium.make(NAME, render_mode="rgb_array", **senses)
    env.reset(seed=0)
    picture = env.render()
    assert (picture.dtype, picture.shape[-1]) == (np.uint8, 3)
    assert picture.std() > 0


@pytest.mark.filterwarnings("ignore:.*minimal resolution")
@pytest.mark.parametrize("senses", SENSES)
def test_stable_baselines_checks_and_batches_it(senses):
    pytest.importorskip("stable_baselines3")
    from stable_baselines3.common.env_checker import check_env
    from stable_baselines3.common.env_util import make_vec_env

    check_env(gymnasium.make(NAME, **senses))
    envs = make_vec_env(NAME, n_envs=2, seed=0, env_kwargs={"max_steps": 2, **senses})
    envs.reset()
    *_, done, infos = [envs.step(np.zeros(2, int)) for _ in range(2)][-1]
    assert done.all()
    assert infos[0]["TimeLimit.truncated"]
    assert infos[0]["terminal_observation"] in envs.observation_space


def test_the_wrappers_of_cleanrls_scripts_fit():
    atari = pytest.importorskip("stable_baselines3.common.atari_wrappers")

    def pixels():
        env = wrappers.RecordEpisodeStatistics(gymnasium.make(NAME, max_steps=8, render_mode="rgb_array"))
        env = atari.ClipRewardEnv(atari.MaxAndSkipEnv(env, skip=4))
        return wrappers.FrameStackObservation(wrappers.GrayscaleObservation(env), 4)

    def vectors():
        env = wrappers.FlattenObservation(gymnasium.make(NAME, max_steps=2, rays=3, resolution=4))
        return wrappers.NormalizeReward(wrappers.NormalizeObservation(wrappers.RecordEpisodeStatistics(env)))

    for make, shape, length in ((pixels, (4, 32, 32), 8), (vectors, (4 * 4 * 3 + 3 * 14,), 2)):
        envs = SyncVectorEnv([make] * 2, autoreset_mode=AutoresetMode.SAME_STEP)
        envs.reset(seed=1)
        seen, *_, info = [envs.step(np.zeros(2, int)) for _ in range(2)][-1]
        assert seen.shape == (2, *shape)
        assert info["final_info"]["episode"]["l"].tolist() == [length] * 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"actions": "few"}, "actions"),
        ({"resolution": 100_000}, "resolution"),
        ({"rules": "2021"}, "2021"),
        ({"rays": 4}, "odd"),
        ({"rays": True}, "rays=15"),
        ({"rays": 3, "ray_max_degrees": 400}, "180"),
        ({"camera": False}, "nothing to observe"),
        ({"max_steps": -1}, "max_steps"),
        ({"arena": []}, "a list of these"),
        ({"arena": 3}, "a list of these"),
        ({"grayscale": "no"}, "True or False"),
        ({"threads": 1.5}, "threads"),
        ({"max_steps": 2.5}, "max_steps"),
        ({"arena": lambda rng: RAMP, "player": "AAI.x86_64"}, "new task"),
        ({"arena": "missing.yaml"}, "missing.yaml"),
        ({"arena": ArenaConfig((Arena((Item("Signpost"),)),))}, "Signpost"),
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


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_reset_and_step_give_the_same_keys(make):
    env = make(NAME)
    start, later = env.reset(seed=0)[1], env.step(env.action_space.sample())[4]
    assert {key: np.shape(value) for key, value in start.items()} == {
        key: np.shape(value) for key, value in later.items()
    }


def test_the_vector_env_names_its_mode_and_gives_numbers_alone():
    envs = gymnasium.make_vec(NAME, 2, max_steps=1)
    envs.reset(seed=0)
    info = envs.step([0, 0])[4]
    arrays = [*info.pop("final_info").values(), *info.values()]
    assert {array.dtype.kind for array in arrays} <= set("biuf")
    assert envs.autoreset_mode == AutoresetMode.SAME_STEP


@pytest.mark.parametrize("drawn", [False, True])
def test_the_heading_the_objects_the_depth_and_the_view_from_above(item, drawn):
    wall = Item("Wall", ((20, 0, 15.5),), (0,), ((20, 5, 1),), ((255, 0, 0),))
    config = ArenaConfig((Arena((Item("Agent", ((20, 0, 5),), (0,)), wall)),))
    settings = {"arena": (lambda rng: config) if drawn else config}
    env, envs = gymnasium.make(NAME, **settings), gymnasium.make_vec(NAME, 2, **settings)
    assert (env.reset(seed=0)[1]["heading"], *envs.reset(seed=0)[1]["heading"]) == (0, 0, 0)
    own = env.unwrapped
    assert [thing.name for thing in own.objects()] == ["Agent", "Wall"]
    assert (own.depth()[14, 16], own.depth()[0, 0]) == (pytest.approx(10, abs=0.01), np.inf)
    assert own.top_down(80).shape == (80, 80, 3)
    assert envs.step([0, 2])[4]["heading"] == pytest.approx([0, 354])
    assert env.step(2)[4]["heading"] == pytest.approx(354)
    assert envs.objects()[1] == own.objects()
    np.testing.assert_array_equal(envs.depth()[1], own.depth())
    np.testing.assert_array_equal(envs.top_down()[1], own.top_down())
