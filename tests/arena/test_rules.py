"""Rewards, time, placement and the order of arenas, against the player's rules worked by hand."""

import numpy as np
import pytest

from episodic_aif.arena.embedded import CrowdedArenaWarning, EmbeddedArenas, check_supported
from episodic_aif.arena.files import ArenaFileWarning, load_arena_file
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.arena.tasks.memory.protocol import Protocol, Visit
from episodic_aif.errors import UserError

WAIT, FORWARD = 0, 3


@pytest.fixture
def agent(item):
    return item("Agent", 20, 0, 5)


def test_an_idle_episode_lasts_five_thirds_of_the_time_limit(trial, agent):
    run = trial.of(agent, time_limit=250).hold(WAIT, 1000)
    assert (run.steps, run.total, run.seen.health[0]) == (417, pytest.approx(-1), 0)
    assert (run.last.terminated[0], run.last.truncated[0], run.last.passed[0]) == (True, False, False)
    assert run.last.observation.health[0] == 100


@pytest.mark.parametrize(
    ("name", "reward", "eaten", "ends"),
    [
        ("GoodGoal", 0.4995, [1, 0, 0], True),
        ("BadGoal", -0.4995, [0, 0, 1], True),
        ("GoodGoalMulti", 0.4995, [0, 1, 0], False),
        ("BadGoalMulti", -0.4995, [0, 0, 1], False),
        ("DecoyGoal", 0, [0, 0, 0], True),
        ("DecoyGoalMulti", 0, [0, 0, 0], False),
    ],
)
def test_what_a_sphere_does(trial, item, agent, name, reward, eaten, ends):
    run = trial.of(agent, item(name, 20, 0, 10, 0.5), item("GoodGoal", 3, 0, 3))
    meals = 0
    while not run.ended and run.steps < 15:
        meals += run.hold(FORWARD, 1).last.eaten[0]
    assert (run.total, meals.tolist(), run.ended) == (pytest.approx(reward), eaten, ends)
    assert len(run.arenas.objects(0)) == (3 if ends else 2)  # an ending has rebuilt the arena


@pytest.mark.parametrize(
    ("ahead", "aside", "eaten"),
    [
        ("BadGoalMulti GoodGoalMulti BadGoalMulti GoodGoal", "", [1, 1, 2]),
        ("BadGoalMulti GoodGoalMulti GoodGoalMulti", "BadGoalMulti", [0, 2, 1]),
        ("DecoyGoalMulti GoodGoalMulti GoodGoalMulti", "", [0, 2, 0]),
        ("GoodGoalMulti DecayGoal", "", [0, 1, 0]),
    ],
)
def test_only_spheres_that_pay_count_towards_the_ending(trial, item, agent, ahead, aside, eaten):
    spheres = [item(name, 20, 0, 10 + 5 * k, 0.5) for k, name in enumerate(ahead.split())]
    run, meals = trial.of(agent, *spheres, *(item(name, 3, 0, 3) for name in aside.split())), 0
    while not run.ended and run.steps < 40:
        meals += run.hold(FORWARD, 1).last.eaten[0]
    assert (meals.tolist(), run.ended) == (eaten, True)


def test_the_last_yellow_ends_the_episode_and_food_restores_health_up_to_full(trial, item, agent):
    run = trial.of(agent, item("GoodGoalMulti", 20, 0, 10), item("GoodGoalMulti", 20, 0, 30), time_limit=100)
    assert run.hold(FORWARD, 8).seen.health[0] == pytest.approx(100 - 8 * 0.6)
    assert 99 < run.hold(FORWARD, 1).seen.health[0] <= 100
    assert run.hold(FORWARD, 50).last.passed[0]
    assert run.total == pytest.approx(2 * 0.999 - 0.006 * run.steps, abs=0.005)


@pytest.mark.parametrize(("mark", "passed"), [(0.999, True), (1, False)])
def test_the_pass_mark(trial, item, agent, mark, passed):
    assert (
        trial.of(agent, item("GoodGoal", 20, 0, 10), pass_mark=mark).hold(FORWARD, 20).last.passed[0]
        == passed
    )


def test_a_death_zone_kills_on_the_floor_but_not_on_a_bridge(trial, item):
    zone = item("DeathZone", 20, 0, 20, (10, 0, 10))
    run = trial.of(item("Agent", 20, 0, 5), zone).hold(FORWARD, 40)
    assert (run.total, run.ended) == (-1, True)
    bridged = trial.of(item("Agent", 20, 0.2, 5), zone, item("Wall", 20, 0, 20, (2, 0.2, 40)))
    assert not bridged.hold(FORWARD, 40).ended


@pytest.mark.parametrize(("time_limit", "cost"), [(100, 3 * 11 / 500), (0, 0.003)])
def test_a_hot_zone_costs_ten_times_what_time_does(trial, item, agent, time_limit, cost):
    run = trial.of(agent, item("HotZone", 20, 0, 5, (4, 0, 4)), time_limit=time_limit)
    assert run.hold(WAIT, 1).total == pytest.approx(-cost)


def test_a_data_zone_does_nothing_and_shows_unless_hidden(trial, item, agent):
    bare, shown = trial.of(agent), trial.of(agent, item("DataZone", 20, 0, 10, 3))
    hidden = trial.of(agent, item("DataZone", 20, 0, 10, 3, zoneVisibility=False))
    assert (hidden.frame == bare.frame).all()
    assert (shown.frame != bare.frame).any()
    assert (shown.hold(FORWARD, 20).position == bare.hold(FORWARD, 20).position).all()


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        *[("DecayGoal", 3, 1), ("DecayGoalEpEnding", 3, 1), ("ShrinkGoal", 3, 1)],
        *[("RipenGoal", 1, 3), ("RipenGoalEpEnding", 1, 3), ("GrowGoal", 1, 3)],
    ],
)
def test_changing_goals_wait_then_change_then_stop(trial, item, agent, name, start, end):
    schedule = {"initialValues": (start,), "finalValues": (end,), "changeRates": (0.005,), "delays": (100,)}
    for wait, share in [(0, 0), (90, 0.5), (300, 1)]:  # the walk takes about 30 ticks more
        run = trial.of(agent, item(name, 20, 0, 12, **schedule), item("GoodGoal", 3, 0, 3)).hold(WAIT, wait)
        value, resized = start + share * (end - start), name in ("GrowGoal", "ShrinkGoal")
        assert run.find(name).size[0] == pytest.approx(value if resized else 3, abs=0.2)
        assert (run.hold(FORWARD, 15).total, run.ended) == (pytest.approx(value, abs=0.02), True)


def test_a_ripening_goal_with_no_values_is_ripe_from_the_start(trial, item, agent):
    assert trial.of(agent, item("RipenGoal", 20, 0, 10)).hold(FORWARD, 15).total == 2.5


def test_a_sphere_stops_growing_between_two_walls(trial, item, agent):
    walls = [item("Wall", x, 0, 20, (1, 5, 10)) for x in (18.5, 21.5)]
    run = trial.of(agent, *walls, item("GrowGoal", 20, 0, 20, finalValues=(5,), changeRates=(0.02,)))
    assert 2 < run.hold(WAIT, 200).find("GrowGoal").size[0] < 2.3


def test_a_frozen_agent_neither_moves_nor_pays(trial, item):
    run = trial.of(item("Agent", 20, 0, 5, frozenAgentDelays=(0.6,)), time_limit=100).hold(FORWARD + 1, 10)
    assert (run.position[2], run.total, run.find("Agent").yaw) == (5, 0, 0)
    assert run.hold(FORWARD, 1).position[2] > 5
    assert run.total == pytest.approx(-0.006)


@pytest.mark.parametrize(
    ("blackouts", "dark"),
    [((-6,), [*range(10, 20), *range(30, 40)]), ((3, 6, 21), [*range(5, 10), *range(35, 40)])],
)
def test_blackouts_count_in_units_of_five_ticks(trial, agent, blackouts, dark):
    run = trial.of(agent, blackouts=blackouts)
    assert [step for step in range(1, 40) if not run.hold(WAIT, 1).frame.any()] == dark


def numbered(item, number, goal="GoodGoal", **rules):
    """An arena known by the agent's x, with a sphere straight ahead."""
    return Arena((item("Agent", number, 0, 5), item(goal, number, 0, 8, 0.5)), **rules)


def openings(config, episodes, seed=0):
    arenas = EmbeddedArenas([config], seed=seed)
    return [round(arenas.reset().position[0, 0]) for _ in range(episodes)]


def test_arenas_are_played_in_order_and_wrap_round(item):
    assert openings(ArenaConfig(tuple(numbered(item, k) for k in (1, 2, 3))), 7) == [1, 2, 3, 1, 2, 3, 1]


def test_shuffled_arenas_do_not_repeat_within_a_round_nor_open_with_a_merged_one(item):
    config = ArenaConfig(tuple(numbered(item, k, merge_next=k == 3) for k in (1, 2, 3, 4)), randomize=True)
    rounds = np.reshape(openings(config, 300), (100, 3))
    assert (np.sort(rounds) == [1, 2, 3]).all()
    assert len(np.unique(rounds, axis=0)) == 6


@pytest.mark.parametrize(("mark", "total"), [(0, 0.999), (0.4, 0.999), (0.6, 0.4995)])
def test_a_merged_arena_follows_a_pass_and_is_skipped_after_a_failure(trial, item, mark, total):
    first = numbered(item, 1, merge_next=True, pass_mark=mark)
    run = trial(ArenaConfig((first, numbered(item, 2), numbered(item, 3)))).hold(FORWARD, 50)
    assert run.total == pytest.approx(total)
    assert run.last.observation.position[0, 0] == 3


def test_merged_arenas_keep_the_first_ones_cost_of_time(trial, item):
    arenas = [numbered(item, k, time_limit=100 * k, merge_next=k == 1) for k in (1, 2, 3)]
    run, costs = trial(ArenaConfig(tuple(arenas))), {}
    for _ in range(30):
        if run.hold(FORWARD, 1).last.reward[0] < 0:
            costs[round(run.position[0])] = -run.last.reward[0]
    assert costs == pytest.approx({1: 0.006, 2: 0.006, 3: 0.002})


def test_a_random_seed_fixes_the_episodes_after_the_first():
    config = ArenaConfig((Arena(random_seed=5),))
    assert len({*openings(config, 4, seed=1)[1:], *openings(config, 4, seed=2)[1:]}) == 1


def test_random_parts_cover_their_ranges_and_nothing_overlaps():
    config = ArenaConfig(
        (
            Arena(
                (
                    Item("GoodGoal", sizes=((-1, 1, 1),) * 4),
                    Item("LightBlock"),
                    Item("Ramp", sizes=((1, -1, 2),)),
                )
            ),
        )
    )
    arenas = EmbeddedArenas([config] * 300, seed=0, resolution=4)
    arenas.reset()
    things = [arenas.objects(index) for index in range(300)]
    centres, sizes = (
        np.array([[getattr(each, key) for each in row] for row in things]) for key in ("centre", "size")
    )
    np.testing.assert_allclose(np.quantile(sizes[:, 1], [0, 0.5, 1]), [0.5, 2.75, 5], atol=0.3)
    np.testing.assert_allclose(np.quantile(centres[:, 0, ::2], [0, 0.5, 1]), [0.5, 20, 39.5], atol=1.5)
    assert (np.ptp(sizes[:, 1:5], axis=2) == 0).all()
    assert np.ptp(sizes[:, 6], axis=0) == pytest.approx([0, 9.9, 0], abs=0.3)
    assert np.ptp([row[6].colour for row in things], axis=0).min() > 240
    assert np.ptp([row[5].yaw for row in things]) > 350
    apart = np.linalg.norm(centres[:, :5, None] - centres[:, None, :5], axis=-1) + 99 * np.eye(5)
    assert (apart > (sizes[:, :5, None, 0] + sizes[:, None, :5, 0]) / 2 - 0.01).all()


def test_sizes_are_clamped_and_the_longest_list_sets_the_number_of_copies(trial, agent):
    balls = Item("GoodGoal", positions=((5, 0, 5),), sizes=((9, 1, 1), (0.1, 4, 4)), rotations=(0, 0, 0))
    found = trial.of(agent, balls).arenas.objects(0)[1:]
    assert [each.size for each in found[:2]] == [pytest.approx((4.995,) * 3), pytest.approx((0.4995,) * 3)]
    assert len(found) == 3


def test_the_agent_draws_one_of_its_positions_and_avoids_the_very_edge():
    config = ArenaConfig((Arena((Item("Agent", positions=((10, 0, 10), (40, 0, 10))),)),))
    assert set(openings(config, 20)) == {10, 1}


def test_the_agent_takes_its_first_rotation_wherever_it_starts(trial):
    agent = Item("Agent", positions=((10, 0, 10), (30, 0, 10)), rotations=(90, 180))
    starts = [trial.of(agent, seed=seed).find("Agent") for seed in range(10)]
    assert {(start.centre[0], start.yaw) for start in starts} == {(10, 90), (30, 90)}


def test_an_object_without_room_is_left_out_with_a_warning(trial, agent):
    with pytest.warns(CrowdedArenaWarning, match="line 9: Wall overlaps"):
        run = trial.of(Item("Wall", ((20, 0, 5),), sizes=((2, 2, 2),), line=9), agent)
    assert [each.name for each in run.arenas.objects(0)] == ["Agent"]


@pytest.mark.parametrize(
    ("thing", "message"),
    [
        (Item("DataZone", options={"operations": ("any",)}, line=7), "my.yaml, line 7: 'any' is not one of"),
        (Item("GodGoal"), "the nearest is GoodGoal"),
        (Item("Wall", rotations=(float("nan"),)), "not finite"),
    ],
)
def test_what_cannot_be_simulated_is_refused_by_name(thing, message):
    config = ArenaConfig((Arena(), Arena((thing,))), source="my.yaml")
    with pytest.raises(UserError, match=message):
        check_supported(config)
    with pytest.raises(UserError, match=message):
        EmbeddedArenas([config], seed=0)


def test_of_two_agent_items_the_first_counts_with_a_warning(tmp_path):
    (file := tmp_path / "two.yaml").write_text(
        "arenas:\n  0:\n    items:\n"
        "    - {name: Agent, positions: [{x: 10, z: 10}]}\n    - {name: Agent, positions: [{x: 30, z: 10}]}\n"
    )
    with pytest.warns(ArenaFileWarning, match="line 5: .* only its first Agent"):
        config = load_arena_file(file)
    assert EmbeddedArenas([config] * 20, seed=0, camera=False).reset().position[:, 0].tolist() == [10] * 20


@pytest.mark.parametrize("rules", ["current", "2019"])
@pytest.mark.parametrize(("visits", "passed"), [(1, False), (2, False), (3, True)])
def test_a_memory_test_passes_only_if_every_visit_is_completed(item, agent, rules, visits, passed):
    """The first meals would pay for a later time-out."""
    room = Arena((agent, item("GoodGoal", 20, 0, 10, 5)))
    config = Protocol.of("three", [Visit(room, 0, "study")] * 3).config
    arenas, meals, ended = EmbeddedArenas([config], seed=0, rules=rules, camera=False), 0, False
    arenas.reset()
    while not ended:
        step = arenas.step_one(FORWARD if meals < visits else WAIT)
        meals, ended = meals + step.eaten[0], step.terminated
    assert step.passed == passed
