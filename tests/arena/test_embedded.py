"""Batches of arenas: seeds, threads, saved states and the suites."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from episodic_aif import storage
from episodic_aif.arena import suites
from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.interface import Rays
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.errors import UserError

RANDOM = suites.random_arena()
NAMES = ("LightBlock", "UBlock", "Ramp", "GoodGoalMultiBounce", "GrowGoal")
CLUTTER = Arena(tuple(Item(name, positions=((-1, 2, -1),) * 3, sizes=((2, 1, 3),) * 3) for name in NAMES))
MIXED = [RANDOM, ArenaConfig((CLUTTER, RANDOM.arenas[0], CLUTTER), randomize=True), suites.dark_arena()] * 2
ACTIONS = np.random.default_rng(0).choice([3, 3, 3, 4, 5, 0, 6], (150, len(MIXED)))


def play(arenas, actions):
    """Every field of every step, each as [T, N, ...]."""
    steps = [arenas.step(row) for row in actions]
    return [
        np.array(field) for field in zip(*((*s.observation, *s.final, *s[2:]) for s in steps), strict=True)
    ]


def started(configs=MIXED, seed=2**63 - 1, **options):
    arenas = EmbeddedArenas(configs, seed=seed, max_steps=40, rays=Rays(), **options)
    arenas.reset()
    return arenas


def same(first, second):
    return all(np.array_equal(a, b) for a, b in zip(first, second, strict=True))


def test_results_depend_on_the_seed_and_the_index_but_not_on_threads_or_neighbours():
    alone = play(started(), ACTIONS)
    threaded = started(threads=4)
    assert same(alone, play(threaded, ACTIONS))
    threaded.close()
    assert same([field[:, :2] for field in alone], play(started(MIXED[:2]), ACTIONS[:, :2]))
    assert same([field[:, 4:] for field in alone], play(started(MIXED[4:], first_index=4), ACTIONS[:, 4:]))
    assert not same(alone, play(started(seed=0), ACTIONS))
    assert len(np.unique(started([RANDOM] * 5).reset().position, axis=0)) == 5


def test_an_inactive_arena_stands_still_and_then_carries_on():
    arenas, active = started(threads=2), np.arange(len(MIXED)) % 2 == 0
    steps = [arenas.step(row, active) for row in ACTIONS[:50]]
    arenas.close()
    assert not any(field[~active].any() for s in steps for field in (*s.observation, *s.final, *s[2:]))
    whole, resumed = play(started(), ACTIONS[:50]), play(arenas, ACTIONS[:50])
    assert np.array_equal([step.observation.frames[active] for step in steps], whole[0][:, active])
    assert same([field[:, ~active] for field in whole], [field[:, ~active] for field in resumed])


def test_without_drawing_only_the_frames_of_endings_and_starts_are_made():
    drawn, undrawn = started(), started()
    for row in ACTIONS[:45]:
        whole, bare = drawn.step(row), undrawn.step(row, draw=False)
        assert same((*whole.final[1:], *whole[2:]), (*bare.final[1:], *bare[2:]))
        for seen, unseen in zip(whole[:2], bare[:2], strict=True):
            assert np.array_equal(seen.frames * whole.ended[:, None, None, None], unseen.frames)


def test_the_step_of_a_single_arena_gives_the_same_episodes():
    batch, single, pairs = started([RANDOM]), started([RANDOM]), []
    for action in ACTIONS[:, 0]:
        step, one = batch.step(action[None]), single.step_one(action)
        pairs.append(
            (
                [
                    field[0]
                    for field in (
                        step.final[0],
                        step.final.rays,
                        *step.final[1:4],
                        *step[2:],
                        step.final.heading,
                    )
                ],
                one,
            )
        )
        if one.terminated or one.truncated:
            assert same(step.observation, single.reset())
    assert all(same(*pair) for pair in pairs)
    with pytest.raises(UserError, match="action"):
        single.step_one(9)
    with pytest.raises(UserError, match="single arena"):
        started().step_one(0)


def test_a_state_saved_by_the_first_release_carries_on_as_it_did_there():
    with np.load(Path(__file__).with_name("first_release_state.npz")) as saved:
        arenas = EmbeddedArenas([RANDOM, ArenaConfig((Arena(CLUTTER.items[:1]),))], seed=0, max_steps=40)
        arenas.load_state_dict(saved)
        positions = [arenas.step(row).final.position for row in ACTIONS[:27, :2]]  # until it meets the fence
        np.testing.assert_allclose(positions, saved["positions"][:27], atol=1e-4)


def test_a_saved_state_resumes_exactly(tmp_path):
    first, second = started(), EmbeddedArenas(MIXED, seed=1, max_steps=40, rays=Rays())
    frames = play(first, ACTIONS[:55])[0][-1]
    state = first.state_dict()
    rest = play(first, ACTIONS[55:])
    storage.save_arrays(tmp_path / "state.npz", "arenas", state)
    assert np.array_equal(
        second.load_state_dict(storage.load_arrays(tmp_path / "state.npz", "arenas")).frames, frames
    )
    assert same(rest, play(second, ACTIONS[55:]))


def test_a_foreign_or_damaged_state_is_refused():
    arenas = started([RANDOM])
    state = arenas.state_dict()
    with pytest.raises(UserError, match="other arenas"):
        started([suites.dark_arena()]).load_state_dict(state)
    with pytest.raises(UserError, match="or rules"):
        started([RANDOM], rules=2020).load_state_dict(started([RANDOM], rules=2019).state_dict())
    with pytest.raises(UserError, match="damaged"):
        arenas.load_state_dict(state | {"bodies": state["bodies"] + 1})
    assert same(arenas.state_dict().values(), state.values())


def test_each_arena_is_cut_at_its_own_step_and_restarts_within_it():
    arenas = open_arenas([RANDOM] * 3, seed=0, max_steps=[2, 3, 0])
    arenas.reset()
    steps = [arenas.step(np.zeros(3, int)) for _ in range(6)]
    assert [step.truncated.tolist().count(True) for step in steps] == [0, 1, 1, 1, 0, 2]
    for step in steps:
        changed = (step.observation.frames != step.final.frames).any(axis=(1, 2, 3))
        assert changed.tolist() == step.ended.tolist() == (step.observation.health == 100).tolist()


def test_the_distance_to_the_nearest_sphere(item):
    layouts = [(item("GoodGoal", 20, 0, 30, 4), item("BadGoal", 20, 0, 11)), (item("Wall", 20, 0, 11),)]
    config = ArenaConfig(tuple(Arena((item("Agent", 20, 0, 5), *things)) for things in layouts))
    arenas = started([config] * 2)
    assert arenas.sphere_distance() == pytest.approx([5.5, 5.5], abs=0.01)
    arenas.reset()
    assert np.isnan(arenas.sphere_distance()).all()


@pytest.mark.parametrize(
    "options",
    [
        {"resolution": 3},
        {"resolution": 10**6},
        {"seed": -1},
        {"threads": 0},
        {"max_steps": [1, 2]},
        {"max_steps": -1},
        {"rules": 2021},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(options):
    with pytest.raises(UserError, match=next(iter(options))):
        EmbeddedArenas([RANDOM], **{"seed": 0} | options)


@pytest.mark.parametrize("actions", [[9], [-1], [1.5], [0, 0]], ids=str)
def test_a_bad_action_is_refused(actions):
    with pytest.raises(UserError, match="action"):
        started([RANDOM]).step(np.array(actions))


def test_stepping_needs_a_reset():
    with pytest.raises(UserError, match="reset"):
        EmbeddedArenas([RANDOM], seed=0).step(np.array([0]))


def test_the_suites_import_without_numba():
    code = (
        "import sys, episodic_aif.arena.suites, episodic_aif.arena.backend; sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("key", "config"), suites.configuration_maps().items())
def test_a_map_is_passed_by_eating_enough_even_when_cut(trial, key, config):
    needed = 2 if key.startswith("multiple") else 1
    for meals in (needed - 1, needed):
        run = trial(config, max_steps=suites.MAP_STEPS)
        in_view = (run.frame[..., 1] > run.frame[..., 2] + 60).any()
        assert in_view != key.startswith("exploration")
        eaten = 0
        while not run.ended:
            agent, *spheres = run.arenas.objects(0)
            x, _, z = min((np.subtract(each.centre, agent.centre) for each in spheres), key=np.linalg.norm)
            bearing = (np.degrees(np.arctan2(x, z)) - agent.yaw + 180) % 360 - 180
            action = 0 if eaten >= meals else 3 if abs(bearing) < 6 else 1 if bearing > 0 else 2
            eaten += run.hold(action, 1 if action else suites.MAP_STEPS).last.eaten.sum()
        assert (eaten, run.last.passed[0]) == (meals, meals == needed)


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_reset_can_name_the_arena_to_open_with_and_the_round_goes_on_from_there(item, shuffled):
    config = ArenaConfig(tuple(Arena((item("Agent", x, 0, 5),)) for x in (1, 2, 3, 4)), shuffled)
    arenas = EmbeddedArenas([config] * 3, seed=0, camera=False)
    assert arenas.reset(np.array([2, 0, 3])).position[:, 0].tolist() == [3, 1, 4]
    assert arenas.reset(arenas.playing()).position[:, 0].tolist() == [3, 1, 4]
    rest = np.array([arenas.reset().position[:, 0] for _ in range(3)]).T.tolist()
    in_order = [[4, 1, 2], [2, 3, 4], [1, 2, 3]]
    assert ([*map(sorted, rest)] == [*map(sorted, in_order)]) if shuffled else (rest == in_order)
