import numpy as np
import pytest

from episodic_aif.agents.navigator.perception.measures import measure
from episodic_aif.agents.navigator.perception.sight import Surface, true_sight
from episodic_aif.agents.navigator.perception.simulated import SimulatedSight
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.tasks.clutter import Layout

pytestmark = pytest.mark.filterwarnings("ignore::episodic_aif.arena.embedded.CrowdedArenaWarning")
COUNT = 48
GOING_ON = np.zeros(COUNT, bool)


@pytest.fixture(scope="module")
def scene():
    rng = np.random.default_rng(0)
    arenas = EmbeddedArenas([Layout(rng).config() for _ in range(COUNT)], seed=0, resolution=84, rules="2019")
    return arenas, arenas.reset().position


def test_without_severity_it_is_the_truth(scene):
    seen, truth = SimulatedSight(COUNT, 0, (0, 0)).see(*scene, GOING_ON), true_sight(scene[0])
    for field in ("surface", "depth", "food", "height"):
        np.testing.assert_array_equal(getattr(seen, field), getattr(truth, field))
    np.testing.assert_array_equal(seen.food_depth[truth.food > 0], truth.food_depth[truth.food > 0])


@pytest.mark.parametrize("rows", [slice(5, 9), slice(44, 60), slice(None, None, -7), slice(3, 3)])
def test_the_truth_of_some_arenas_is_their_part_of_the_whole(scene, rows):
    np.testing.assert_array_equal(scene[0].truth(rows), np.array(scene[0].truth())[:, :, rows])


def test_its_errors_are_as_large_as_its_spreads_say(scene):
    figures = measure(SimulatedSight(COUNT, 0, (1, 1)).see(*scene, GOING_ON), true_sight(scene[0]))
    assert 0.03 < figures["near_face_error"] < 0.3
    assert 0.05 < figures["food_error"] < 0.3
    assert 0.85 < figures["depth_within_2_spreads"] < 0.99


def test_an_error_lasts_until_the_episode_ends(scene):
    sight, truth = SimulatedSight(COUNT, 0, (1, 1)), true_sight(scene[0])
    fence = truth.surface == Surface.FENCE
    errors = [
        np.log(sight.see(*scene, first).depth / truth.depth)[fence]
        for first in (GOING_ON, GOING_ON, ~GOING_ON)
    ]
    _, next_glance, next_episode = np.corrcoef(errors)[0]
    assert next_glance > 0.7
    assert abs(next_episode) < 0.4
