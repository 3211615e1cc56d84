import gymnasium
import numpy as np
import pytest
import torch

from episodic_aif.agents.thesis.accumulation import Trace
from episodic_aif.agents.thesis.report import measures
from episodic_aif.agents.thesis.report.detector import NOTHING, Detector
from episodic_aif.agents.thesis.report.rollouts import Rollouts, roll_out
from episodic_aif.agents.thesis.report.training_run import BufferSample, jumps_in
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.interface import SPHERE_RGB
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.training.settings import ArenaSettings


def test_each_free_energy_sorts_the_buffer_its_own_way(painted):
    pixels = np.random.default_rng(0).permutation(np.arange(2000) // 20)  # more than is matched at once
    energies = np.column_stack([-pixels, pixels, np.abs(pixels - 49.5)])
    shares, whole = measures.shares_by_tenth(BufferSample(painted(pixels), energies), "current")
    assert 32**2 * shares[1] == pytest.approx(np.arange(4.5, 100, 10))
    assert 32**2 * shares[:, -1] == pytest.approx([4.5, 94.5, 49.5])
    assert 32**2 * whole == pytest.approx(49.5)


@pytest.mark.parametrize("pixels", [[5] * 9, [0] * 50])
def test_a_buffer_that_is_tiny_or_has_no_sphere_has_no_shares(painted, pixels):
    assert measures.shares_by_tenth(BufferSample(painted(pixels), np.ones((len(pixels), 3))), "current") == (
        None,
        None,
    )


def test_no_gap_reaches_across_the_end_of_an_episode_or_into_another_arena():
    first = np.array([[1, 0, 0, 0, 0, 0, 1, 0, 0], [1, 0, 0, 0, 0, 0, 0, 0, 0]], bool).T
    is_memory = np.array([[1, 1, 0, 0, 1, 0, 1, 0, 1], [1, 0, 0, 0, 1, 0, 0, 0, 0]], bool).T
    gaps, distances = jumps_in(Trace(first, None, is_memory, np.arange(18.0).reshape(2, 9).T, None))
    assert gaps.tolist() == [1, 3, 2, 4]
    assert distances.tolist() == [0, 1, 6, 9]


@pytest.fixture(scope="module")
def detector(painted):
    return Detector(painted([0, 20]), "current")


def test_the_detector_takes_a_blurred_sphere_but_no_haze_or_stray_pixel(painted, detector):
    sphere, empty = painted(20).astype(float), painted(0)
    frames = [0.75 * sphere + 0.25 * empty, 0.4 * sphere + 0.6 * empty, painted(1)]
    assert detector.shows_sphere(np.array(frames, np.uint8)).tolist() == [True, False, False]


def test_a_faint_blob_keeps_its_own_colour_before_the_sky_and_the_floor():
    view = EmbeddedArenas([ArenaConfig((Arena(()),))] * 20, seed=0, resolution=32).reset().frames
    detector, frames = Detector(view, "current"), view[:1].repeat(6, axis=0)
    assert (detector.colours(view) == NOTHING).all()
    for frame, colour, top in zip(frames, [0, 1, 2] * 2, [2] * 3 + [24] * 3, strict=True):
        blob = frame[top : top + 3, 10:13]
        blob[:] = 0.62 * SPHERE_RGB[colour] + 0.38 * blob
    np.testing.assert_array_equal(detector.columns(frames), np.tile(np.where(np.eye(3), 11, np.nan), (2, 1)))


def rollouts_of(true, imagined, lasted=True):
    rows, columns = true.shape[:2]
    steps = np.tile(np.arange(columns), (rows, 1))
    return Rollouts(steps[:, 1:] * 0, steps, imagined, true, imagined, np.broadcast_to(lasted, steps.shape))


def test_models_are_compared_from_the_same_empty_views(painted, detector):
    """The fourth view is not empty, and in the third a sphere comes only with the next episode."""
    true = painted([[0, 0, 20], [0, 0, 0], [0, 0, 20], [20, 20, 20]])
    lasted = np.arange(12).reshape(4, 3) != 8
    never, twice = painted([[0, 0, 0]] * 3 + [[0, 20, 20]]), painted([[0, 20, 0]] * 2 + [[0, 0, 0]] * 2)
    models = {"PRB": rollouts_of(true, never, lasted), "TEM": rollouts_of(true, twice, lasted)}
    rates = measures.gain_rates(measures.from_empty_views(models, detector), detector)
    assert rates == pytest.approx({"one-step": 0, "TEM": 2 / 3, "true, one-step": 1 / 3, "true, TEM": 1 / 3})


def test_a_sphere_that_the_autoencoder_invents_is_not_gained(painted, detector):
    invented = rollouts_of(painted([[0, 0], [20, 20]]), painted([[20, 20]] * 2))
    assert measures.from_empty_views({"PRB": invented, "TEM": invented}, detector) == {}
    assert measures.check_detector(invented, detector) == {"with": 1, "without": 1}


def test_a_sphere_is_tracked_if_it_stays_in_view_and_is_put_within_two_pixels(painted, detector):
    def frames(*paths):
        return np.array([[np.roll(painted(4 * (at >= 0)), at, axis=1) for at in path] for path in paths])

    true = frames([0, 3, 6, 9], [0, 3, 6, 9], [5, 5, 5, 5], [0, -1, 6, 9])
    imagined = frames([0, 0, 0, 11], [0, 3, 6, 12], [5, 5, 5, -1], [0, -1, 6, 9])
    tracked = {name: each.tolist() for name, each in rollouts_of(true, imagined).tracked(detector).items()}
    assert tracked == {"imagined": [True, False, False], "no change": [False, False, True]}


class Clock(gymnasium.Env):
    """Its red channel counts the steps, and its green one adds up the actions."""

    observation_space = gymnasium.spaces.Box(0, 255, (8, 8, 3), np.uint8)
    action_space = gymnasium.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        self.frame = np.zeros((8, 8, 3), np.uint8)
        return self.frame, {}

    def step(self, action):
        self.frame = self.frame + np.uint8([1, action, 0])
        return self.frame, 0.0, False, self.frame[0, 0, 0] == 32 + 15, {}


def test_a_true_frame_is_from_the_step_at_which_its_jump_is_imagined_to_end(thesis_model, monkeypatch):
    monkeypatch.setitem(
        gymnasium.registry, "Clock-v0", gymnasium.envs.registration.EnvSpec("Clock-v0", Clock)
    )
    model = thesis_model(8, timescale="subjective")
    expect = model.expect  # a jump of action a lasts a + 1 decisions
    model.expect = lambda *given: expect(*given)._replace(decisions=given[2].to(torch.float32) + 1)
    settings = ArenaSettings(gymnasium_id="Clock-v0", resolution=8, action_repeat=2)
    rollouts = roll_out(model, settings, 12, 4, seed=0)
    held = np.pad(2 * (rollouts.actions + 1), ((0, 0), (1, 0)))
    assert np.array_equal(rollouts.steps, held.cumsum(1))
    assert np.array_equal(rollouts.lasted, rollouts.steps < 15)
    assert not rollouts.lasted.all()
    expected = np.stack([held, held * np.pad(rollouts.actions, ((0, 0), (1, 0)))], axis=2).cumsum(1)
    counted = (rollouts.true - rollouts.true[:, :1])[:, :, 0, 0, :2]
    assert np.array_equal(counted[rollouts.lasted], expected[rollouts.lasted])


@pytest.mark.parametrize("rules", ["current", "2020", "2019"])
def test_spheres_are_found_in_the_colours_of_the_rules_that_drew_them(rules):
    def view(*items):
        config = ArenaConfig((Arena((Item("Agent", ((20, 0, 10),), (0,)), *items)),))
        return EmbeddedArenas([config], seed=0, resolution=32, rules=rules).reset().frames

    names = ("GoodGoal", "GoodGoalMulti", "BadGoal")
    frames = np.stack([view(), *(view(Item(name, ((20, 0, 15),), (0,), ((2, 2, 2),))) for name in names)])
    unchanged = measures.check_detector(rollouts_of(frames, frames), Detector(frames[:, 0], rules))
    assert unchanged == {"with": 1, "without": 0}
    assert (measures.sphere_share(frames[:, 0], rules) > 0).tolist() == [False, True, True, True]
