import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from episodic_aif.memory.replay import PrioritisedReplay, ReplaySettings, Transitions
from episodic_aif.memory.sum_tree import SumTree


def transitions(before, after):
    """Frames of one pixel, whose channels spell a number."""
    frames = [np.array(numbers, "<u4").view(np.uint8).reshape(-1, 1, 1, 4) for numbers in (before, after)]
    return Transitions(frames[0], np.array(before) % 3, frames[1], np.full((len(before), 3), 1 / 3))


def numbers(frames):
    return frames.view("<u4").ravel().tolist()


def filled(free_energies, **settings):
    count = len(free_energies)
    buffer = PrioritisedReplay(ReplaySettings(capacity=count, **settings), (1, 1, 4), 3)
    buffer.add(transitions(range(count), range(1, count + 1)), np.array(free_energies, float), arenas=1)
    return buffer


@pytest.mark.parametrize("capacity", [2, 5, 8, 37])
def test_the_sum_tree_draws_in_proportion_to_the_latest_weights(capacity):
    rng, tree = np.random.default_rng(capacity), SumTree(capacity)
    tree[np.arange(capacity)] = rng.random(capacity)
    weights = rng.random(capacity) + 0.1
    tree[np.arange(capacity)] = weights
    counts = np.bincount(tree.sample(50_000, rng), minlength=capacity)
    assert chisquare(counts, 50_000 * weights / weights.sum()).pvalue > 0.001


@given(st.lists(st.sampled_from([0, 0, 1e-12, 1, 1e12]), min_size=1, max_size=30).filter(any))
def test_the_sum_tree_never_draws_a_zero_weight(weights):
    tree = SumTree(len(weights))
    tree[np.arange(len(weights))] = np.array(weights)
    assert (np.array(weights)[tree.sample(200, np.random.default_rng(0))] > 0).all()


@pytest.mark.parametrize(("priority", "column"), [("autoencoder", 0), ("transition", 1), ("habit", 2)])
def test_transitions_are_drawn_by_the_chosen_free_energy_to_the_alpha(priority, column):
    free_energies = np.array([[1, 16, 4], [4, 1, 16], [16, 4, 1]])
    index, _ = filled(free_energies, priority=priority, alpha=0.5).sample(30_000, 0, np.random.default_rng(0))
    assert np.bincount(index) / 30_000 == pytest.approx(np.sqrt(free_energies[:, column]) / 7, abs=0.01)


@pytest.mark.parametrize(
    ("anneal", "progress", "beta"), [(True, 0, 0.4), (True, 0.5, 0.7), (True, 1, 1), (False, 1, 0.4)]
)
def test_importance_weights_follow_equation_28(anneal, progress, beta):
    buffer = filled([[1] * 3, [3] * 3], alpha=1, beta=0.4, anneal_beta=anneal)
    index, weights = buffer.sample(20, progress, np.random.default_rng(0))
    assert weights == pytest.approx((2 * np.array([0.25, 0.75])[index]) ** -beta)


def test_only_the_drawn_transitions_get_new_priorities():
    buffer = filled(np.ones((4, 3)), alpha=1)
    buffer.update(np.array([2, 2]), np.full((2, 3), 7.0))
    index, _ = buffer.sample(20_000, 0, np.random.default_rng(0))
    assert np.bincount(index) / 20_000 == pytest.approx([0.1, 0.1, 0.7, 0.1], abs=0.01)


@given(st.integers(1, 4), st.integers(1, 3), st.integers(0, 20), st.integers(1, 15), st.integers(0, 99))
def test_the_buffer_returns_the_latest_transitions_whole(arenas, decisions, spare, rounds, seed):
    rng, size = np.random.default_rng(seed), arenas * decisions
    settings = ReplaySettings(capacity=size + spare)
    buffer, expected, now = PrioritisedReplay(settings, (1, 1, 4), 3), [], rng.integers(10**6, size=arenas)
    for _ in range(rounds):
        for _ in range(decisions):
            after = rng.integers(10**6, size=arenas)
            expected += zip(now.tolist(), after.tolist(), strict=True)
            now = np.where(rng.random(arenas) < 0.3, rng.integers(10**6, size=arenas), after)  # new episodes
        buffer.add(transitions(*zip(*expected[-size:], strict=True)), np.ones((size, 3)), arenas)
        restored = PrioritisedReplay(settings, (1, 1, 4), 3)
        restored.load_state_dict(buffer.state_dict())
        buffer = restored
    stored = buffer[np.arange(len(buffer))]
    pairs = zip(numbers(stored.frames), numbers(stored.next_frames), strict=True)
    assert sorted(pairs) == sorted(expected[-settings.capacity :])


def test_a_frame_is_stored_once():
    assert len(filled(np.ones((100, 3))).state_dict()["last_frames"]) == 1
