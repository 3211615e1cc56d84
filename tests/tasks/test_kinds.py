"""Generated tasks are valid arenas, repeat with their seed, and have pass marks that mean something."""

import warnings

import numpy as np
import pytest

from episodic_aif import UserError
from episodic_aif.arena import tasks
from episodic_aif.arena.attainable import marks_out_of_reach
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.engine.catalogue import KINDS as OBJECTS
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.arena.tasks.kinds import leap, nudge, poke, rake
from episodic_aif.arena.tasks.parts import Material, fence
from episodic_aif.arena.tasks.scene import GREEN, Frame, NoRoom, Scene, furnished

FORWARD = 3
NEED_A_TRICK = ("leap", "rake", "poke", "stepping-stone", "nudge", "doors")


def spread(kind, count):
    return [tasks.generate(kind, seed, seed / (count - 1)) for seed in range(count)]


@pytest.mark.parametrize("kind", tasks.SINGLE_KINDS)
def test_every_object_spawns_at_the_size_asked_for(kind):
    configs = spread(kind, 6)
    for config in configs:
        (arena,) = config.arenas
        assert arena.time_limit in (250, 500, 1000)
        assert arena.pass_mark > -1, "doing nothing would pass"
        assert not marks_out_of_reach(config)
        for item in arena.items[1:]:
            limits = OBJECTS[item.name]
            assert np.array_equal(np.clip(item.sizes[0], limits.smallest, limits.largest), item.sizes[0])
    for rules in ("2019", "current"):
        with warnings.catch_warnings(action="error"):
            EmbeddedArenas(configs, seed=0, rules=rules, camera=False).reset()


@pytest.mark.parametrize("seed", [1361, 2053], ids=["glass", "bars"])
def test_a_cup_whose_sides_are_shorter_than_they_are_thick_is_drawn_anew(seed):
    (arena,) = tasks.draw("detour", np.random.default_rng(seed), 0).arenas
    assert all(min(item.sizes[0]) > 0 for item in arena.items[1:])


def test_a_moat_may_have_a_side_no_longer_than_it_is_wide():
    scene = Scene(np.random.default_rng(0), 0)
    fence(scene, [(0, 20), (1, 20)], Material("deadly", 0, 1))
    assert [(piece.name, piece.size[2]) for piece in scene.pieces] == [("DeathZone", 1)]


def test_a_seed_names_one_task():
    for kind in (*tasks.SINGLE_KINDS, "second-visit", "water-maze"):
        assert tasks.generate(kind, 3) == tasks.generate(kind, 3) != tasks.generate(kind, 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("detuor",), "the nearest is detour"),
        (("detour", -1), "seed"),
        (("detour", 0, 1.5), "difficulty"),
        (("water-maze", 0, float("nan")), "difficulty"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(UserError, match=message):
        tasks.generate(*arguments)


def test_a_scene_refuses_what_the_player_would_drop():
    scene = Scene(np.random.default_rng(0), 0)
    scene.wall(0, 20, 10, 1, 2, yaw=45)
    scene.sphere(GREEN, 0, 20, 1, y=2)  # on it
    scene.sphere(GREEN, 3, 23, 1)  # beside it, within its bounding square
    for x, z in ((3, 17), (19.8, 5)):
        with pytest.raises(NoRoom):
            scene.sphere(GREEN, x, z, 1)


def test_easy_tasks_are_passed_by_chance_more_often_than_hard_ones():
    configs = [tasks.generate("fetch", seed, difficulty) for difficulty in (0, 1) for seed in range(40)]
    arenas, rng = EmbeddedArenas(configs, seed=0, rules="2019", camera=False), np.random.default_rng(0)
    arenas.reset()
    playing, passed = np.ones(len(configs), bool), np.zeros(len(configs), bool)
    while playing.any():
        step = arenas.step(rng.integers(9, size=len(configs)), playing)
        passed, playing = passed | step.passed, playing & ~step.ended
    easy, hard = passed.reshape(2, -1).mean(1)
    assert easy > 0.5 > 0.25 > hard


def on_side(config, sign):
    """Of the line that the agent starts on, in a task that divides the arena in two."""
    x, _, z = config.arenas[0].items[0].positions[0]
    axis = 0 if abs(x - 20) < abs(z - 20) else 2
    return lambda food: sign * (food.centre[axis] - 20) > 0


@pytest.mark.parametrize(("kind", "seed"), [("forced-choice", 1), ("hidden-count", 2)])
def test_just_one_side_of_a_forced_choice_passes(guide, kind, seed):
    config = tasks.generate(kind, seed, 0.7)
    assert sorted(guide(config, "2019", on_side(config, sign))[0] for sign in (-1, 1)) == [False, True]


@pytest.mark.slow
@pytest.mark.parametrize("kind", [kind for kind in tasks.SINGLE_KINDS if kind not in NEED_A_TRICK])
def test_a_guide_reaches_most_pass_marks(guide, kind):
    def passes(config, rules):
        ways = [{}, {"pace": 0.5}, *({"side": on_side(config, sign)} for sign in (-1, 1))]
        return any(guide(config, rules, **way)[0] for way in ways)

    assert sum(map(passes, spread(kind, 4), ("2019", "current", "2020", "2019"))) >= 3


def after_a_push(kind, seed, rules, stand, steps):
    """The scene's pieces by name, and the arena's objects once the agent has pushed from `stand`."""
    scene, _ = furnished(np.random.default_rng(seed), 0.8, kind.build)
    scene.quarter_turns, scene.mirrored = 0, False
    pieces = {piece.name.replace("Heavy", "Light"): piece for piece in reversed(scene.pieces)}
    x, z, yaw = scene.in_arena(stand(pieces))
    arenas = EmbeddedArenas([ArenaConfig((scene.arena(),))], seed=0, rules=rules, camera=False)
    arenas.reset()
    arenas.place([(x, 0.5, z)], [yaw])
    for step in range(steps + 40):
        if arenas.step_one(FORWARD * (step < steps)).terminated:
            break
    return pieces, arenas.objects(0)


def behind(piece, gap):
    return Frame(*piece.frame.point(0, -piece.size[2] / 2 - gap), piece.frame.yaw)


def food_of(things):
    return next(thing for thing in things if thing.name == GREEN)


@pytest.mark.parametrize("rules", ["2019", "current"])
@pytest.mark.parametrize("seed", range(3))
class TestEachTrickWorks:
    def test_the_rake_draws_food_out_of_the_zone(self, seed, rules):
        def within_near_hook(pieces):
            (x, z, _), (arm, _, spine) = pieces["UBlock"].frame, pieces["UBlock"].size
            return Frame(x - 0.15 * arm - 0.55, z - spine / 2 + 0.6, 180)

        pieces, things = after_a_push(rake, seed, rules, within_near_hook, 25)
        zone = pieces["DeathZone"]
        assert food_of(things).centre[2] < zone.frame.z - zone.size[2] / 2 + 0.5

    def test_the_plank_knocks_food_away(self, seed, rules):
        pieces, things = after_a_push(poke, seed, rules, lambda pieces: behind(pieces["LightBlock"], 0.6), 12)
        x, z, _ = pieces[GREEN].frame
        assert np.hypot(food_of(things).centre[0] - 20 - x, food_of(things).centre[2] - z) > 5

    def test_the_block_knocks_food_off_its_post(self, seed, rules):
        def in_line(pieces):
            block, food = pieces["LightBlock"], pieces[GREEN].frame
            yaw = np.degrees(np.arctan2(food.x - block.frame.x, food.z - block.frame.z))
            return behind(block._replace(frame=block.frame._replace(yaw=yaw)), 1.2)

        pieces, things = after_a_push(nudge, seed, rules, in_line, 25)
        assert food_of(things).centre[1] < pieces[GREEN].y

    def test_the_ramp_throws_the_agent_over(self, seed, rules):
        def run_up(pieces):
            ramp = pieces["Ramp"]
            return Frame(ramp.frame.x, max(ramp.frame.z - ramp.size[2] / 2 - 6, 4.6), 0)

        pieces, things = after_a_push(leap, seed, rules, run_up, 30)
        obstacle = next(pieces[name] for name in ("DeathZone", "WallTransparent", "Wall") if name in pieces)
        assert things[0].centre[2] > obstacle.frame.z + obstacle.size[2] / 2 + 0.4
