import pytest

from episodic_aif.arena.embedded import PlacedObject
from episodic_aif.arena.engine.catalogue import NAMES
from episodic_aif.arena.plan import FLOOR_RGB, draw_plan
from episodic_aif.arena.plan_sheet import draw_sheet

RED, BLUE = (200, 0, 0), (0, 0, 200)


def colours_at(objects, *places):
    plan = draw_plan(objects, 800)
    return [tuple(plan[round(20 * (40 - z)), round(20 * x)].tolist()) for x, z in places]


def test_a_yaw_turns_from_z_towards_x():
    wall = PlacedObject("Wall", (11, 1, 28), (1, 2, 12), 45, RED)
    assert colours_at([wall], (14, 31), (8, 31)) == [RED, FLOOR_RGB]


def test_the_agent_points_where_it_faces():
    agent = PlacedObject("Agent", (12, 0.5, 12), (1, 1, 1), 90, BLUE)
    assert colours_at([agent], (13, 12), (11, 12), (12, 13)) == [BLUE, FLOOR_RGB, FLOOR_RGB]


@pytest.mark.parametrize(
    ("name", "arms"), [("UBlock", [1, 1, 0]), ("LBlock", [1, 0, 0]), ("JBlock", [0, 0, 1])]
)
def test_sticks_have_their_arms_on_the_right_sides(name, arms):
    stick = PlacedObject(name, (22, 1, 21), (4, 2, 10), 0, RED)
    assert [colour == RED for colour in colours_at([stick], (16.5, 19), (27.5, 19), (16.5, 23))] == arms


def test_a_roof_hides_a_lower_wall_but_not_a_sphere():
    roof = PlacedObject("Wall", (20, 5, 20), (10, 1, 10), 0, RED)
    wall = PlacedObject("Wall", (17, 1, 17), (2, 2, 2), 0, BLUE)
    sphere = PlacedObject("GoodGoal", (22, 1, 22), (2, 2, 2), 0, BLUE)
    assert colours_at([roof, wall, sphere], (17, 17), (22, 22)) == [RED, BLUE]


@pytest.mark.parametrize("size", [4, 320, 1100])
def test_a_sheet_holds_every_kind_of_object_at_any_size(size):
    objects = [PlacedObject(name, (k + 2, 2, 20), (1, 1, 3), 10 * k, RED) for k, name in enumerate(NAMES)]
    assert draw_sheet(objects, size, "arène\n$1$").shape == (size, size, 3)
