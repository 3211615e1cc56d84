"""Each arena is passed by a script that uses its object, and failed by running straight at the food."""

from dataclasses import replace
from pathlib import Path

import pytest

from episodic_aif.arena.files import load_arena_file

ACTIONS = {"wait": 0, "right": 1, "left": 2, "forward": 3}
SIDESTEP = "right 15, forward 10, wait 6, left 15, "
SCRIPTS = {
    "ramp": SIDESTEP + "forward 20, wait 8, left 15, forward 20",
    "tunnel": SIDESTEP + "forward 23, wait 8, left 15, forward 20",
    "block": SIDESTEP + "forward 28, wait 8, left 15, forward 20",
    "stick": SIDESTEP
    + "forward 28, wait 10, left 15, forward 18, wait 8, right 15, forward 20, right 15, forward 30",
    "death_zone": SIDESTEP + "forward 23, wait 8, left 15, forward 20",
    "rolling_sphere": "wait 200",
}


def load(name):
    return load_arena_file(Path(__file__).parent / "solvable" / f"{name}.yaml")


def passes(run, script):
    for move in f"{script}, wait 500".split(", "):
        action, steps = move.split()
        if run.hold(ACTIONS[action], int(steps)).ended:
            break
    assert run.ended
    return run.last.passed[0]


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_script_passes_and_the_straight_run_fails(trial, name):
    assert passes(trial(load(name)), SCRIPTS[name])
    assert not passes(trial(load(name)), "forward 500")


@pytest.mark.parametrize(
    ("name", "tool"),
    [("ramp", "Ramp"), ("tunnel", "CylinderTunnel"), ("block", "LightBlock"), ("stick", "UBlock")],
)
def test_the_script_fails_without_its_tool(trial, name, tool):
    config = load(name)
    items = tuple(
        replace(each, name="Wall") if each.name == tool else each for each in config.arenas[0].items
    )
    if name == "stick":  # a wall of the stick's size would cover other ground
        items = tuple(each for each in items if each.name != "Wall")
    assert not passes(trial(replace(config, arenas=(replace(config.arenas[0], items=items),))), SCRIPTS[name])
