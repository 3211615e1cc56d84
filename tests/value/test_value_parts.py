import numpy as np
import pytest
from scipy.special import digamma, gammaln

from episodic_aif.agents.value.model_settings import ValueModelSettings
from episodic_aif.arena.interface import SPHERE_RGB
from episodic_aif.memory.gate import Gate
from episodic_aif.memory.jumps import JumpSettings, find_jumps
from episodic_aif.networks.palette import Palette
from episodic_aif.planning.jump_search import search
from episodic_aif.planning.remainder import Choices, targets
from episodic_aif.planning.world import best_action

SKY, FLOOR, BALL = (100, 130, 170), (130, 125, 98), SPHERE_RGB[0]


def scene(ball_columns=0, size=32):
    frame = np.full((1, size, size, 3), SKY, np.uint8)
    frame[:, size // 2 :] = FLOOR
    frame[:, : size // 2, :ball_columns] = BALL
    return frame


def test_the_palette_grows_only_for_colours_that_it_cannot_explain():
    palette = Palette(ValueModelSettings())
    assert [palette.learn(frame) for frame in (scene(), scene() + 10, scene(4))] == [True, False, True]
    assert palette.size == 3
    assert np.abs(palette.colours[2].numpy() - BALL).max() <= 4


def test_a_tally_counts_pixels_by_column_whatever_the_resolution_or_tint():
    palette = Palette(ValueModelSettings())
    palette.learn(scene(4))
    tally = palette.tally(scene(4))
    assert tally[0, :, 0, 2].tolist() == [32, 32] + [0] * 14
    assert np.array_equal(tally, palette.tally(scene(8, size=64)))
    assert np.array_equal(tally, palette.tally(scene(4) + 10))
    assert np.array_equal(tally[:, ::-1], palette.tally(scene(4)[:, :, ::-1]))


def test_novelty_follows_the_kl_between_dirichlets():
    palette = Palette(ValueModelSettings())
    palette.learn(np.concatenate([scene()] * 60 + [scene(20)] * 4))
    tallies = palette.tally(np.concatenate([scene(4), scene(8), scene(12)]))
    before = palette.frequency().numpy()[:3].astype(float) * 1e6
    after = before + tallies.sum((1, 2))[:, :3]
    total = after.sum(1, keepdims=True)
    kl = gammaln(total[:, 0]) - gammaln(before.sum()) + (gammaln(before) - gammaln(after)).sum(1)
    kl += ((after - before) * (digamma(after) - digamma(total))).sum(1)
    assert np.exp(palette.novelty(tallies)) - 1 == pytest.approx(kl * 2e6 / 1024**2, rel=0.03)


def jumps_of(surprise, breaks=(), **settings):
    surprise = np.array(surprise, float)[:, None]
    marked = np.isin(np.arange(len(surprise)), breaks)[:, None]
    return find_jumps(
        surprise,
        marked,
        np.ones((len(surprise), 1, 1)),
        np.full(surprise.shape, 0.5),
        JumpSettings(**settings).open_rule(),
    )


def test_jumps_chain_through_the_episodic_memories():
    surprise = np.random.default_rng(0).exponential(20, 200)
    length = jumps_of(surprise, longest=100).length[:, 0]
    gate = Gate(JumpSettings().surprises, 1)
    times = np.flatnonzero([True, *(gate.tick(np.array([nats]), np.array([False]))[0] for nats in surprise)])
    assert len(set(np.diff(times))) > 3
    assert np.array_equal(length[times[:-1]], np.diff(times))


def test_a_jump_ends_at_a_break_and_discounts_its_evidence():
    jumps = jumps_of([0] * 6, breaks=[2], longest=4)
    assert jumps.length[:, 0].tolist() == [3, 2, 1, 3, 2, 1]
    assert (jumps.evidence[0, 0, 0], jumps.discount[0, 0]) == (1.75, 0.125)


def test_fixed_jumps_ignore_surprise():
    assert jumps_of([1e6] * 5, fixed_length=3).length[:, 0].tolist() == [3, 3, 3, 2, 1]


@pytest.mark.parametrize(
    ("trace", "cut", "expected"), [(0, None, 11), (1, None, 7.75), (0.5, None, 9.8125), (1, 1, 11)]
)
def test_returns_mix_what_followed_with_what_should(trace, cut, expected):
    evidence, value = np.array([1.0, 2, 3]).reshape(3, 1, 1), np.array([10.0, 20, 30, 40]).reshape(4, 1, 1, 1)
    half, cuts = np.full((3, 1), 0.5), (np.arange(3) == cut)[:, None]
    as_expected = Choices(None, value, value[:-1])
    returns = targets(as_expected, evidence, half, np.full((3, 1, 1), trace), cuts, gap=0.7)
    assert returns[0].item() == pytest.approx(expected)


class Corridor:
    """Action 1 moves on and costs 1; arriving at 2 pays 10. The remainder knows nothing."""

    num_actions = 2

    def __init__(self, blocked=None):
        self.blocked = blocked

    def step(self, latent, action):
        following = latent + action[:, None]
        return following, action[:, None] * (1 - 10.0 * (following == 2)), np.full(len(action), 0.5)

    def remainder(self, latent):
        return np.zeros((len(latent), 2, 1))

    def forbidden(self, latent):
        return (latent == self.blocked) & np.array([False, True])


@pytest.mark.parametrize(
    ("jumps", "trust", "blocked", "expected"),
    [(0, 1, None, 0), (1, 1, None, 1), (2, 1, None, -3.5), (2, 0.5, None, -0.625), (2, 1, 1, 1)],
)
def test_the_search_sees_as_far_as_its_jumps(jumps, trust, blocked, expected):
    assert search(Corridor(blocked), np.zeros((1, 1)), jumps, trust)[0, :, 0].tolist() == [0, expected]


def test_a_forbidden_action_is_never_best():
    assert best_action(np.array([[[-9.0], [2], [1]]]), np.array([[True, False, False]])).tolist() == [2]
