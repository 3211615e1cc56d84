"""The memory battery: its protocols, what is read from a path, and the measures in the report."""

import csv
import math
import warnings
from dataclasses import replace

import numpy as np
import pytest

from episodic_aif.arena import tasks
from episodic_aif.arena.attainable import marks_out_of_reach
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.arena.tasks.memory.protocol import Place, Visit
from episodic_aif.evaluation import evaluate
from episodic_aif.evaluation.episodes import VISIT, VISIT_COLUMNS, Episodes
from episodic_aif.evaluation.memory_choices import TESTS, choice, entered, with_choices
from episodic_aif.evaluation.report.findings import findings
from episodic_aif.evaluation.report.memory import memory_summary, memory_tables, results
from episodic_aif.evaluation.report.scores import Entry, Scores
from episodic_aif.evaluation.settings import SuiteSettings


def protocol(kind, seed=0):
    return tasks.draw_protocol(kind, tasks.stream(kind, seed))


def furniture(visit):
    return visit.arena.items[1:]


@pytest.mark.parametrize("kind", tasks.MEMORY_KINDS)
def test_every_visit_spawns_whole_and_merges_into_the_next(kind):
    config = tasks.generate(kind)
    assert [arena.merge_next for arena in config.arenas] == [True] * (len(config.arenas) - 1) + [False]
    assert not marks_out_of_reach(config)
    alone = [ArenaConfig((replace(arena, merge_next=False),)) for arena in config.arenas]
    with warnings.catch_warnings(action="error"):
        EmbeddedArenas(alone, seed=0, rules="2019", camera=False).reset()
    assert {measure.role for measure in TESTS[kind].measures} <= {
        visit.role for visit in protocol(kind).visits
    }


def test_a_return_is_to_the_same_room_from_another_start():
    visits = protocol("many-rooms").visits
    studied = {visit.room: visit for visit in visits if visit.role == "study"}
    assert sorted(visit.role for visit in visits[4:]) == ["new"] * 2 + ["return"] * 4
    for visit in visits[4:]:
        assert (visit.room in studied) == (visit.role == "return")
        if first := studied.get(visit.room):
            assert furniture(first) == furniture(visit)
            assert math.dist(*(each.arena.items[0].positions[0] for each in (first, visit))) > 12


@pytest.mark.parametrize(
    ("kind", "first_test"), [("second-visit", 1), ("many-rooms-grey", 4), ("water-maze", 1)]
)
def test_a_control_has_the_same_test_after_other_rooms(kind, first_test):
    test, control = protocol(kind).visits, protocol(f"{kind}-control").visits
    assert test[first_test] == control[first_test]
    assert test[-1] == control[-1]
    assert not {visit.room for visit in control[:first_test]} & {visit.room for visit in test}
    assert furniture(test[0]) != furniture(control[0])


@pytest.mark.parametrize("rules", ["2019", "current"])
def test_the_better_food_pays_only_after_the_short_delay(rules):
    for visit in protocol("what-where-when").visits:
        if visit.role in ("short", "long"):
            config = ArenaConfig((replace(visit.arena, merge_next=False),))
            arenas = EmbeddedArenas([config], seed=0, rules=rules, camera=False)
            arenas.reset()
            for _ in range(5):
                arenas.step_one(0)
            arenas.place([(visit.places["better"].x, 0.5, visit.places["better"].z)], [0])
            step = arenas.step_one(0)
            assert step.terminated
            assert step.reward == pytest.approx(3 * (visit.role == "short"), abs=0.01)


@pytest.mark.parametrize("rules", ["2019", "current"])
def test_the_water_maze_pays_at_each_visit_s_zone_and_not_at_the_old_one(rules):
    maze = protocol("water-maze")
    arenas = EmbeddedArenas([maze.config], seed=0, rules=rules, camera=False)
    arenas.reset()
    for visit in maze.visits:
        for name in ("old zone", "zone"):
            if place := visit.places.get(name):
                arenas.place([(place.x + 1.7, 0.5, place.z)], [0])  # clear of the marker
                step = arenas.step_one(0)
                assert step.reward == pytest.approx(2 * (name == "zone"), abs=0.01)
    assert step.passed


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["2019", "2020", "current"])
@pytest.mark.parametrize("kind", ["second-visit", "radial-maze", "blocked-path", "what-where-when"])
def test_a_guide_completes_every_visit(guide, kind, rules):
    too_steep = (kind, rules) == ("radial-maze", "2020")  # a limit that docs/memory-battery.md states
    assert guide(tasks.generate(kind), rules)[0] != too_steep


def test_a_place_is_entered_again_only_after_another():
    places = {"a": Place(0, 0, 1), "b": Place(5, 0, 1)}
    path = np.array([(x, 0) for x in (2, 0, 0.5, 2, 0, 3, 5, 3, 0)])
    assert entered(path, places) == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("role", "order", "expected"),
    [
        ("test", "hub 1 hub 2 hub 1 hub 3 4 hub 5 hub 2 hub 6 hub 7", 6),
        ("moved", "zone", 1),
        ("moved", "old zone", 0),
        ("moved", "", 0),
        ("short", "better lesser", 1),
        ("long", "lesser better", 0),
        ("long", "", np.nan),
        ("blocked", "choice shortest block shortest choice longest", 1),
        ("blocked", "choice shortest block middle choice longest", 1),
        ("blocked", "choice shortest block shortest choice middle block middle choice longest", 0),
        ("blocked", "choice shortest block", 0),
        ("blocked", "choice longest", np.nan),
        ("study", "better", np.nan),
    ],
)
def test_choices(role, order, expected):
    np.testing.assert_equal(choice(Visit(None, 0, role), order.split()), expected)


def test_each_visit_is_read_from_its_own_path_and_a_late_time_out_fails():
    places = {"better": Place(0, 0, 1), "lesser": Place(9, 9, 1)}
    visits = np.zeros(4, VISIT)
    visits["episode"], visits["visit"], visits["steps"] = [0, 0, 1, 1], [1, 2, 1, 2], [2, 1, 1, 2]
    visits["reward"] = [1.9, 1.9, 1.9, -1]
    steps = {"position": np.array([(at, 0, at) for at in (9, 0, 0, 0, 9, 0)])}
    played = Episodes({"reward": np.zeros(2), "passed": np.ones(2, bool)}, steps, visits=visits)
    read = with_choices(played, [[Visit(None, 0, "short", places=places)] * 2] * 2)
    assert read.visits["choice"].tolist() == [0, 1, 1, 0]
    assert read.table["passed"].tolist() == [True, False]


def test_what_an_agent_says_it_recalls_is_held_against_the_rooms():
    tried = [
        Visit(None, room, role) for room, role in ((0, "study"), (1, "study"), (1, "return"), (2, "new"))
    ]
    visits = np.zeros(12, VISIT)
    visits["episode"], visits["visit"], visits["steps"] = np.arange(12) // 4, np.arange(12) % 4 + 1, 1
    visits["recalled"] = [0, 0, 2, 0, 0, 0, 1, 3, *[np.nan] * 4]
    played = Episodes({"reward": np.zeros(3)}, {"position": np.zeros((12, 3))}, visits=visits)
    read = with_choices(played, [tried] * 3).visits["choice"].reshape(3, 4)
    np.testing.assert_equal(read[:, 2:], [(1, 0), (0, 1), (np.nan, np.nan)])


def second_visit(agent, task, steps, kind="second-visit", role="return", choice=None):
    """A row of visits.csv."""
    own = {"agent": agent, "suite": "memory", "seed": 0, "arena": f"{kind}/{task}", "category": kind}
    return [
        (own | {"visit": 2, "role": role, "steps": steps, "choice": choice}).get(name)
        for name in VISIT_COLUMNS
    ]


def scores_with(entries, visits):
    rows = [{"agent": agent, "suite": "memory", "seed": 0} for agent in entries]
    return Scores(
        entries=entries, suites={"memory": SuiteSettings(arenas="memory")}, rows=rows, visits=visits
    )


def test_steps_are_compared_over_the_returns_that_both_reached():
    visits = [second_visit("a", task, steps) for task, steps in enumerate((50, 100, 900))]
    visits += [
        second_visit("a", task, steps, "second-visit-control") for task, steps in enumerate((200, 300))
    ]
    scores = scores_with({"a": Entry()}, visits)
    (result,) = results(scores, "memory")
    assert (result.episodes, result.value.value, result.control.value) == (3, 350, 250)
    assert result.contrast.value == pytest.approx(150 / 500)
    assert result.contrast.interval == pytest.approx((0, 0.3 + 12.706 * 0.04), abs=1e-3)  # Student's, of two


def test_the_report_opens_with_the_first_agent_that_gave_a_measure():
    played = {"lost": ("study", 900, 900), "quick": ("return", 50, 200), "slow": ("return", 190, 210)}
    visits = [
        second_visit(agent, 0, count, kind, role)
        for agent, (role, *steps) in played.items()
        for kind, count in zip(("second-visit", "second-visit-control"), steps, strict=True)
    ]
    scores = scores_with(dict.fromkeys(played, Entry()), visits)
    table, _ = memory_summary(scores)
    assert table.title == "Does quick remember?"
    assert table.rows[0][2:] == [
        "steps on a return: lower",
        "50 against 200 in the control: 0.25",
        "too few to tell",
    ]
    assert findings(scores, {}) == []  # who passed most says nothing of memory


@pytest.mark.parametrize(
    ("short", "long", "verdict"),
    [(18, 2, "shows memory"), (15, 16, "no sign of memory"), (2, 18, "goes the wrong way")],
)
def test_going_to_perished_food_is_no_success(short, long, verdict):
    """Of 20 tasks, those in which it goes to the larger food. In the control it never does."""
    visits = [
        second_visit("a", task, 1, kind, role, int(task < count and kind == "what-where-when"))
        for kind in ("what-where-when", "what-where-when-control")
        for role, count in {"short": short, "long": long}.items()
        for task in range(20)
    ]
    table, ((title, _),) = memory_summary(scores_with({"a": Entry()}, visits))
    assert [row[-1] for row in table.rows] == [verdict]
    assert title == f"a shows memory in {verdict == 'shows memory':d} of 1 memory tests."


def test_the_radial_maze_is_judged_against_chance_and_proves_no_memory():
    visits = [second_visit("a", task, 1, "radial-maze", "test", 7 + task % 2) for task in range(6)]
    (result,) = results(scores_with({"a": Entry()}, visits), "memory")
    assert result.evidence.startswith("7.50 against 5.25 by chance")
    assert result.verdict == "beats chance"


def test_a_variant_is_compared_with_the_agent_that_it_is_like():
    visits = [second_visit("a", task, steps) for task, steps in enumerate((50, 150))]
    visits += [second_visit("b", task, steps) for task, steps in enumerate((200, 400, 900))]
    scores = scores_with({"a": Entry(), "b": Entry(like="a")}, visits)
    ((*_, agent, against, contrast),) = memory_tables(scores, "memory")[1].rows
    assert (agent, against, contrast.value) == ("b", "a", 3)


class Straight:
    resolution = 4
    actions = "full"

    def act(self, frames, velocity, first):
        return np.full(len(frames), 4)  # in a circle


def test_the_report_and_visits_csv_hold_the_measures(tmp_path):
    evaluate(Straight(), "memory:radial-maze", trials=2, rules="2019", out=tmp_path)
    rows = list(csv.DictReader((tmp_path / "visits.csv").read_text().splitlines()))
    assert [row["category"] for row in rows] == ["radial-maze"] * 2 + ["radial-maze-control"] * 2
    assert all(row["role"] == "test" and row["choice"].isdigit() for row in rows)
    page = (tmp_path / "report.html").read_text()
    assert "different arms in the first eight choices" in page
    assert "of 1 memory tests." in page
