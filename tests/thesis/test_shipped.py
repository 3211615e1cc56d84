"""The `tem` that ships."""

import numpy as np
import pytest

from episodic_aif import load
from episodic_aif.agents.families import SHIPPED
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.interface import LEFT, RIGHT
from episodic_aif.arena.palette import sphere_pixels
from episodic_aif.arena.suites import configuration_maps
from episodic_aif.evaluation import evaluate
from episodic_aif.stages.params import Params


def test_it_is_small_and_has_the_default_settings():
    agent, defaults = load("tem"), Params()
    assert sum(file.stat().st_size for file in SHIPPED["tem"].iterdir()) < 10**7
    assert (agent.networks.settings, agent.behaviour.memory) == (defaults.model, defaults.accumulate.memory)


def test_it_forages_and_follows_new_preferences():
    assert evaluate("tem", steps=1000).totals()["reward"] > 70
    meals = evaluate("tem", steps=600, prefer={"green": -1, "yellow": -1, "red": 1}).totals()
    assert meals["red"] >= 5 > 2 >= meals["green"] + meals["yellow"]


@pytest.mark.parametrize(("action", "side"), [(LEFT, 1), (RIGHT, -1)])
def test_told_to_turn_it_imagines_the_sphere_sliding_the_other_way(action, side):
    seen = EmbeddedArenas([configuration_maps()["green-ahead-2/a"]], seed=0, resolution=32).reset()
    model = load("tem", actions="basic").model
    future = model.imagine(model.encode(seen.frames, seen.velocity), np.array([[action]]))
    columns = np.nonzero(sphere_pixels(future.frames[0, 0])[0])[1]
    assert side * (columns.mean() - 15.5) > future.steps[0, 0]
