"""What differs between the three sets of rules. The figures are worked out from each player's constants."""

from dataclasses import replace

import numpy as np
import pydantic
import pytest

from episodic_aif.arena.embedded import SURFACES
from episodic_aif.arena.palette import sphere_colours, sphere_pixels
from episodic_aif.arena.rule_sets import CURRENT, RULE_SETS, rule_set
from episodic_aif.arena.spec import Item
from episodic_aif.settings import RulesName

WAIT, FORWARD = 0, 3
EARLY = ("2019", "2020")


@pytest.fixture
def agent(item):
    return item("Agent", 20, 0, 5)


def test_a_number_and_its_text_name_the_same_rules():
    assert rule_set(2019) is rule_set("2019") is rule_set(RULE_SETS["2019"])
    assert pydantic.TypeAdapter(RulesName).json_schema()["enum"] == list(RULE_SETS)


@pytest.mark.parametrize(
    ("rules", "first_five", "after_10_and_20", "terminal_speed", "terminal_step", "coast", "coast_ticks"),
    [
        ("2019", (0.10, 0.23, 0.35, 0.46, 0.55), (5.5, 16.1), 21.17, 1.27, 7.2, 53),
        ("2020", (0.05, 0.13, 0.19, 0.25, 0.30), (3.0, 8.8), 11.57, 0.69, 3.3, 40),
        ("current", (0.10, 0.24, 0.37, 0.48, 0.59), (6.0, 18.2), 26.69, 1.60, 3.2, 25),
    ],
)
def test_motion(
    trial, agent, rules, first_five, after_10_and_20, terminal_speed, terminal_step, coast, coast_ticks
):
    run = trial.of(agent, rules=rules).hold(WAIT, 10)

    def distance(action, ticks=3):
        run.arenas._tables.bodies["position"][0, 2] = 5  # a treadmill: the arena is too short
        return run.hold(action, 1, ticks).position[2] - 5

    steps = [distance(FORWARD) for _ in range(100)]
    assert steps[:5] == pytest.approx(first_five, abs=0.005)
    assert (sum(steps[:10]), sum(steps[:20])) == pytest.approx(after_10_and_20, abs=0.05)
    assert (run.seen.velocity[0, 2], steps[-1]) == pytest.approx((terminal_speed, terminal_step), abs=0.005)
    coasting = [distance(WAIT, ticks=1) for _ in range(70)]
    assert sum(coasting) == pytest.approx(coast, abs=0.05)
    assert np.argmax(np.less(coasting, 1e-6)) + 1 == coast_ticks


@pytest.mark.parametrize("rules", EARLY)
def test_the_early_clock_costs_one_in_all_whatever_is_eaten(trial, item, agent, rules):
    spheres = item("GoodGoalMulti", 20, 0, 20, 2), item("GoodGoal", 3, 0, 3)
    run = trial.of(agent, *spheres, time_limit=250, rules=rules).hold(FORWARD, 1000)
    assert (run.steps, run.total, run.seen.health[0]) == (250, pytest.approx(1.998 - 1), 100)
    assert (run.last.terminated[0], run.last.truncated[0], run.last.passed[0]) == (True, False, True)
    assert not trial.of(agent, rules=rules).hold(WAIT, 300).ended


def test_early_blackouts_count_in_steps(trial, agent):
    run = trial.of(agent, blackouts=(3, 6), rules=2019)
    assert [step for step in range(1, 12) if not run.hold(WAIT, 1).frame.any()] == [3, 4, 5]


@pytest.mark.parametrize(("time_limit", "cost"), [(100, 0.11), (0, 0.00003)])
def test_an_early_hot_zone_takes_no_health(trial, item, agent, time_limit, cost):
    run = trial.of(agent, item("HotZone", 20, 0, 5, (4, 0, 4)), time_limit=time_limit, rules=2020)
    assert run.hold(WAIT, 20).last.reward[0] == pytest.approx(-cost)
    assert run.steps == 20


@pytest.mark.parametrize(("rules", "safe"), [("2019", True), ("2020", True), ("current", False)])
def test_the_thinnest_bridge_is_safe_where_zones_are_flat(trial, item, agent, rules, safe):
    things = item("DeathZone", 20, 0, 20, (40, 0, 20)), item("GoodGoal", 20, 0, 35)
    bridged = trial.of(agent, *things, item("Wall", 20, 0, 20, (2, 0.1, 22)), rules=rules)
    assert bridged.hold(FORWARD, 100).total == pytest.approx(0.999 if safe else -1)
    assert trial.of(agent, *things, rules=rules).hold(FORWARD, 100).total == -1


@pytest.mark.parametrize(
    ("rules", "name", "bounce"),
    [("2019", "GoodGoal", 0.2), ("2020", "GoodGoalBounce", 0.8), ("current", "GoodGoalBounce", 0)],
)
def test_a_dropped_sphere_rebounds_and_then_settles(trial, item, rules, name, bounce):
    run = trial.of(item("Agent", 2, 0, 2), item(name, 20, 5, 2), rules=rules)
    heights = np.array([run.hold(WAIT, 1).find(name).centre[1] for _ in range(200)]) - 0.49
    assert -0.01 < heights[19:70].max() - 5 * bounce**2 < (0.25 if bounce else 0.01)  # it turns a tick early
    assert heights[-10:].max() < 0.01


def test_an_early_block_is_as_light_as_the_agent(trial, item):
    run = trial.of(item("Agent", 20, 0, 2), item("LightBlock", 20, 0, 4, (6, 1, 3)), rules=2019).hold(
        FORWARD, 20
    )
    force = 0.96 * (50 - 0.6 * 9.81) - 0.6 * 9.81  # the agent's drag is 2 N s / m
    assert run.seen.velocity[0, 2] == pytest.approx(force / 2 * (1 - np.exp(-58 * 0.02)), rel=0.05)


def test_early_players_take_the_first_start_and_draw_each_channel_of_a_colour(trial, item):
    items = Item("Agent", positions=((10, 0, 10), (30, 0, 10))), item("Wall", colour=(7, -1, 9))
    runs = [trial.of(*items, seed=seed, rules=2019) for seed in range(8)]
    assert {run.position[0] for run in runs} == {10}
    assert [len(set(each)) > 1 for each in zip(*(run.find("Wall").colour for run in runs), strict=True)] == [
        0,
        1,
        0,
    ]


@pytest.mark.parametrize(("rules", "degrees"), [("2019", 60), ("2020", 100), ("current", 100)])
def test_a_sphere_is_as_wide_as_the_field_of_view_says(trial, item, agent, rules, degrees):
    run = trial.of(agent, item("GoodGoalMulti", 20, 0, 15, 2), rules=rules, resolution=256)
    width = sphere_pixels(run.seen.frames[0], 5, rules)[1].any(0).sum()
    assert width == pytest.approx(256 * np.tan(np.arcsin(0.1)) / np.tan(np.radians(degrees / 2)), abs=1.5)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_sphere_pixels_are_those_within_the_tolerance(rules):
    colours = sphere_colours(rules).astype(int)[:, None, None]
    frames = (colours + np.random.default_rng(0).integers(-40, 41, (3, 30, 30, 3))).astype(np.uint8)
    expected = (np.abs(frames - colours[:, None]) <= 30).all(-1)
    assert np.array_equal(sphere_pixels(frames, 30, rules), expected)


def test_any_look_can_be_given_and_no_channel_spills_into_the_next(trial, item, agent):
    red, green, blue, yellow = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
    colours = {**CURRENT.look.colours, "GoodGoal": blue}
    look = replace(CURRENT.look, sky=(red,), fence=green, tile=yellow, joint=yellow, side_light=(2, 2, 2))
    things = item("GoodGoalBounce", 18, 0, 9), item("Wall", 22, 0, 9, colour=(200, 0, 200))
    run = trial.of(agent, *things, rules=replace(CURRENT, look=replace(look, colours=colours)), resolution=64)
    kinds = run.arenas.truth().solid.kind[0]
    wanted = {"Sky": red, "Fence": green, "Floor": yellow, "GoodGoalBounce": blue, "Wall": (255, 0, 255)}
    for name, colour in wanted.items():
        assert np.abs(run.frame[kinds == SURFACES.index(name)] - colour).max() < 50, name
