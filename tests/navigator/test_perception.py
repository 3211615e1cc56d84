from pathlib import Path

import numpy as np
import pytest
import torch

from episodic_aif.agents import navigator
from episodic_aif.agents.navigator.perception import pixels
from episodic_aif.agents.navigator.perception.measures import measure
from episodic_aif.agents.navigator.perception.network import WEIGHTS, Perception
from episodic_aif.agents.navigator.perception.recorded import read_recording
from episodic_aif.agents.navigator.perception.settings import NetworkSettings
from episodic_aif.agents.navigator.perception.sight import Food, Surface, focal_length, true_sight
from episodic_aif.agents.navigator.perception.views import generate, joined
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.rule_sets import rule_set
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.arena.tasks.clutter import Layout
from episodic_aif.errors import UserError

SMALL = NetworkSettings(patch_width=4, column_width=8, column_layers=1, pixel_width=8)


@pytest.fixture(scope="module")
def shipped():
    return Perception.load(Path(navigator.__file__).parent / "pretrained" / WEIGHTS)


@pytest.fixture(scope="module")
def views():
    return joined(generate(np.random.default_rng(1), 256, per_arena=4, vary=False))


def scene(*items, rules="2019"):
    """The agent is at (20, 10), facing +z."""
    agent = Item("Agent", ((20, 0, 10),), (0,))
    arenas = EmbeddedArenas([ArenaConfig((Arena((agent, *items)),))], seed=0, resolution=84, rules=rules)
    return arenas.reset().frames, true_sight(arenas)


def thing(name, z, size, yaw=0):
    return Item(name, ((20, 0, z),), (yaw,), (size,), ((153, 153, 153),) if name == "Wall" else ())


@pytest.mark.parametrize(
    ("item", "row", "surface"),
    [
        (thing("Wall", 16, (4, 2, 2)), 41, Surface.FACE),
        (thing("Wall", 14, (4, 0.2, 4)), 49, Surface.TOP),
        (thing("Ramp", 16, (4, 2, 2), yaw=180), 41, Surface.SLOPE),
        (thing("Ramp", 16, (4, 2, 2)), 41, Surface.FACE),
        (thing("CylinderTunnelTransparent", 16, (4, 4, 4), yaw=90), 41, Surface.GLASS),
        (thing("HeavyBlock", 16, (2, 2, 2)), 41, Surface.PUSHABLE),
        (thing("DeathZone", 16, (4, 1, 4)), 48, Surface.DEATH),
        (thing("HotZone", 16, (4, 1, 4)), 48, Surface.HEAT),
    ],
)
def test_labels_say_what_is_ahead(item, row, surface):
    _, truth = scene(item)
    assert truth.surface[0, [0, row, 83], 42].tolist() == [Surface.SKY, surface, Surface.FLOOR]


def test_glass_is_in_the_way_and_food_shows_through_it():
    _, truth = scene(thing("WallTransparent", 15.5, (4, 2, 1)), thing("GoodGoalMulti", 20, (1, 1, 1)))
    assert (truth.surface[0, 41, 42], truth.food[0, 41, 42]) == (Surface.GLASS, Food.YELLOW)
    assert (truth.depth[0, 41, 42], truth.food_depth[0, 41, 42]) == pytest.approx((5, 9.5), abs=0.02)
    assert truth.height == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("rules", ["2019", "current"])
def test_the_guess_from_a_walls_foot_is_its_depth(rules):
    frames, _ = scene(thing("Wall", 12.5, (4, 2, 1)), rules=rules)
    focal = focal_length(np.array([rule_set(rules).field_of_view]))
    cues = pixels.cues_at(frames, pixels.find_runs(frames), focal, np.array([[0, 35, 42]]))
    assert np.exp(cues[0, 1]) == pytest.approx(2, rel=0.07)


def test_a_lone_pixel_of_another_colour_is_always_asked_about():
    for row, column in np.random.default_rng(0).integers(84, size=(50, 2)).tolist():
        frames = np.zeros((1, 84, 84, 3), np.uint8)
        frames[0, row, column, 1] = pixels.EDGE + 1
        assert [0, row, column] in pixels.key_pixels(pixels.find_runs(frames)).tolist()


def test_food_that_is_a_small_part_of_a_patch_of_colour_is_dropped():
    frames, food = np.zeros((1, 84, 84, 3), np.uint8), np.zeros((1, 84, 84), np.uint8)
    frames[0, 30:40, 10:30] = frames[0, 40:42, 60:62] = 200
    food[0, 30:40, 10:14] = food[0, 40:42, 60:62] = Food.GREEN
    kept = pixels.without_fragments(food, pixels.find_runs(frames))
    assert np.argwhere(kept[0]).tolist() == [[40, 60], [40, 61], [41, 60], [41, 61]]


def test_true_answers_at_the_keys_rebuild_the_whole_frame(views):
    keys = pixels.key_pixels(pixels.find_runs(views.frames))
    surface, depth = views.truth.surface[*keys.T], views.truth.depth[*keys.T]
    source, filled = pixels.interpolate(keys, surface, depth)
    assert len(keys) < 0.25 * source.size
    assert (surface[source] == views.truth.surface).mean() > 0.99
    assert (abs(filled / views.truth.depth - 1) < 0.01).mean() > 0.97


def test_generated_views_show_everything_from_the_floor_and_from_above(views):
    assert set(np.unique(views.truth.surface)) == set(Surface)
    assert set(np.unique(views.truth.food)) == set(Food)
    assert 0.2 < (views.truth.height > 0.55).mean() < 0.6
    assert (views.field_of_view == 60).mean() == 0.5
    assert (views.truth.depth[views.truth.surface == Surface.FACE] < 0.15).mean() < 0.01  # not inside walls


@pytest.mark.filterwarnings("ignore::episodic_aif.arena.embedded.CrowdedArenaWarning")
def test_the_arena_finds_room_for_what_the_generator_placed():
    layouts = [Layout(np.random.default_rng(seed)) for seed in range(20)]
    arenas = EmbeddedArenas([layout.config() for layout in layouts], seed=0)
    arenas.reset()
    assert [len(arenas.objects(k)) - 1 for k in range(20)] == [len(layout.items) for layout in layouts]


def test_a_saved_network_sees_the_same_in_a_batch_of_any_size(views, tmp_path):
    torch.manual_seed(0)
    network = Perception(SMALL)
    network.save(tmp_path / WEIGHTS)
    together = network.see(views.frames[:40], views.field_of_view[:40])
    alone = Perception.load(tmp_path / WEIGHTS).see(views.frames[39:40], views.field_of_view[39])
    for many, one in zip(together, alone, strict=True):
        np.testing.assert_allclose(many[39:], one, rtol=1e-4)


def test_other_frames_and_damaged_weights_are_refused(tmp_path):
    with pytest.raises(UserError, match=r"84, 84, 3\], not uint8 \[1, 32, 32, 3\]"):
        Perception(SMALL).see(np.zeros((1, 32, 32, 3), np.uint8), 60)
    (tmp_path / WEIGHTS).write_bytes(b"not weights")
    with pytest.raises(UserError, match="damaged"):
        Perception.load(tmp_path / WEIGHTS)


def test_a_measure_counts_a_missed_colour_and_a_false_one():
    _, truth = scene(thing("GoodGoal", 20, (1, 1, 1)))
    wrong = truth._replace(food=truth.food * Food.RED, food_depth=2 * truth.food_depth)
    figures = [measure(seen, truth) for seen in (truth, wrong)]
    assert [(each["food_found"], each["frames_with_false_food"]) for each in figures] == [(1, 0), (0, 1)]
    assert [each["food_error"] for each in figures] == pytest.approx([0, np.log(2)])


@pytest.mark.parametrize(
    "name", ["GoodGoal", "GoodGoalMulti", "BadGoal", "Wall", "WallTransparent", "DeathZone"]
)
def test_the_shipped_network_reads_the_real_players_frames(shipped, public_files, name):
    seen, true = read_recording(shipped, public_files / "reference" / "frames" / f"v4_{name}.png")
    print(name, seen, true)
    assert seen.name == true.name
    if name != "WallTransparent":  # whose distance it doubles: see the limits in its page
        assert seen.depth == pytest.approx(true.depth, rel=0.2)


def chequered_and_shifted(views):
    """Squares of 2 units, light and dark, on the floor; and each kind of surface moved by up to 20 of 255."""
    truth, rng = views.truth, np.random.default_rng(0)
    right = (np.arange(84) - 41.5) / focal_length(views.field_of_view)[:, None, None]
    turn = np.exp(2j * np.pi * rng.random((len(right), 1, 1)))
    place = truth.food_depth * (right + 1j) * turn / 2
    light = (np.floor(place.real) + np.floor(place.imag)) % 2
    floor = np.array([110, 105, 90]) + 60 * light[..., None]
    frames = np.where((truth.surface == Surface.FLOOR)[..., None], floor, views.frames)
    shifts = rng.integers(-20, 21, (len(frames), len(Surface), 3))
    frames += shifts[np.arange(len(frames))[:, None, None], truth.surface]
    return frames.clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("paint", [lambda views: views.frames, chequered_and_shifted], ids=["plain", "other"])
def test_the_shipped_network_sees_new_arenas_in_any_look(shipped, views, paint):
    figures = measure(shipped.see(paint(views), views.field_of_view), views.truth)
    print(figures)
    assert figures["surface_right"] > (0.88 if paint is chequered_and_shifted else 0.95)
    assert figures["food_found"] > 0.95
    assert figures["near_face_error"] < 0.3
    # On a floor that it never saw, it is a little too sure of itself.
    assert (0.85 if paint is chequered_and_shifted else 0.88) < figures["depth_within_2_spreads"] < 0.99
