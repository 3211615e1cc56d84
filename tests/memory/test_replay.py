import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from episodic_aif import UserError
from episodic_aif.agents.thesis.buffer import TransitionBuffer
from episodic_aif.agents.thesis.experience import Transitions, unrecorded
from episodic_aif.agents.thesis.stage_settings import ReplaySettings
from episodic_aif.memory.replay import PrioritisedReplay
from episodic_aif.memory.sum_tree import SumTree


def transitions(before, after):
    """Frames of one pixel, whose channels spell a number."""
    frames = [np.array(numbers, "<u4").view(np.uint8).reshape(-1, 1, 1, 4) for numbers in (before, after)]
    rest = unrecorded((len(before),))
    return Transitions(frames=frames[0], action=np.array(before) % 3, next_frames=frames[1], **rest)


def numbers(frames):
    return frames.view("<u4").ravel().tolist()


def filled(priorities, alpha):
    buffer = PrioritisedReplay(len(priorities), alpha)
    buffer.add({"row": range(len(priorities))}, priorities)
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


def test_rows_are_drawn_by_their_priority_to_the_alpha():
    index, _ = filled([1, 16, 4], alpha=0.5).sample(30_000, 0, np.random.default_rng(0))
    assert np.bincount(index) / 30_000 == pytest.approx(np.array([1, 4, 2]) / 7, abs=0.01)


@pytest.mark.parametrize(
    ("anneal", "progress", "beta"), [(True, 0, 0.4), (True, 0.5, 0.7), (True, 1, 1), (False, 1, 0.4)]
)
def test_importance_weights_follow_equation_28(anneal, progress, beta):
    annealed = ReplaySettings(beta=0.4, anneal_beta=anneal).beta_at(progress)
    index, weights = filled([1, 3], alpha=1).sample(20, annealed, np.random.default_rng(0))
    assert weights == pytest.approx((2 * np.array([0.25, 0.75])[index]) ** -beta)


def test_only_the_drawn_transitions_get_new_priorities():
    buffer = filled(np.ones(4), alpha=1)
    buffer.update(np.array([2, 2]), np.full(2, 7.0))
    index, _ = buffer.sample(20_000, 0, np.random.default_rng(0))
    assert np.bincount(index) / 20_000 == pytest.approx([0.1, 0.1, 0.7, 0.1], abs=0.01)


@given(st.integers(1, 4), st.integers(1, 3), st.integers(0, 20), st.integers(1, 15), st.integers(0, 99))
def test_the_buffer_returns_the_latest_transitions_whole(arenas, decisions, spare, rounds, seed):
    rng, size = np.random.default_rng(seed), arenas * decisions
    settings = ReplaySettings(capacity=size + spare)
    buffer, expected, now = TransitionBuffer(settings, arenas), [], rng.integers(10**6, size=arenas)
    for _ in range(rounds):
        for _ in range(decisions):
            after = rng.integers(10**6, size=arenas)
            expected += zip(now.tolist(), after.tolist(), strict=True)
            now = np.where(rng.random(arenas) < 0.3, rng.integers(10**6, size=arenas), after)  # new episodes
        buffer.add(transitions(*zip(*expected[-size:], strict=True)), np.ones(size))
        restored = TransitionBuffer(settings, arenas)
        restored.load_state_dict(buffer.state_dict())
        buffer = restored
    stored = buffer[np.arange(len(buffer))]
    pairs = zip(numbers(stored.frames), numbers(stored.next_frames), strict=True)
    assert sorted(pairs) == sorted(expected[-settings.capacity :])


def test_a_frame_is_stored_once():
    buffer = TransitionBuffer(ReplaySettings(capacity=100), arenas=1)
    buffer.add(transitions(range(100), range(1, 101)), np.ones(100))
    assert len(buffer.state_dict()["last_frames"]) == 1


def test_a_batch_that_overwrites_the_one_before_is_not_linked_to_itself():
    buffer = TransitionBuffer(ReplaySettings(capacity=3), arenas=2)
    for before, after in (([1, 2], [3, 4]), ([3, 4], [5, 6])):
        index = buffer.add(transitions(before, after), np.ones(2))
    assert numbers(buffer[index].next_frames) == [5, 6]


def test_steps_follow_in_one_arena_until_its_episode_ends():
    buffer = TransitionBuffer(ReplaySettings(capacity=10), arenas=2)
    fresh = transitions([1, 7, 2, 8, 3, 9], [2, 8, 3, 9, 4, 10])
    fresh.ended[3] = True  # and the next episode happens to start on the same frame
    buffer.add(fresh, np.ones(6))
    steps, real = buffer.following(np.array([0, 1]), 4)
    assert real.T.tolist() == [[True, True, True, False], [True, True, False, False]]
    assert np.array([numbers(step.next_frames) for step in steps]).T[real.T].tolist() == [2, 3, 4, 8, 9]


def test_replay_takes_any_arrays_and_cuts_off_no_fraction():
    buffer = PrioritisedReplay(3)
    buffer.add({"state": [[0.25, -0.5]] * 2, "reward": [0, 1], "done": [False, True]}, 1)
    index = buffer.add({"state": [[0.75, 1e-3]] * 2, "reward": [0.5, -0.1], "done": [False, False]}, [2, 3])
    (restored := PrioritisedReplay(3)).load_state_dict(buffer.state_dict())
    assert index.tolist() == [2, 0]
    assert {name: column.tolist() for name, column in restored[[1, 2, 0]].items()} == {
        "state": [[0.25, -0.5], [0.75, 1e-3], [0.75, 1e-3]],
        "reward": [1, 0.5, -0.1],
        "done": [True, False, False],
    }
    assert restored.add(buffer[[0]], 1).tolist() == [1]


@pytest.mark.parametrize(
    ("rows", "priority", "message"),
    [
        ({"state": np.ones((2, 3)), "reward": [1, 2]}, 1, r"shapes .*\(2,\).* and not .*\(3,\)"),
        ({"state": np.ones((2, 2))}, 1, "reward"),
        ({"state": np.ones((2, 2)), "reward": [1]}, 1, "same number of rows"),
        ({"state": 1, "reward": 1}, 1, "same number of rows"),
        ({"state": np.ones((2, 2)), "reward": [1, 2]}, [1, 2, 3], "2 rows need as many"),
        ({"state": np.ones((2, 2)), "reward": [1, 2]}, [1, np.nan], "finite"),
    ],
)
def test_rows_that_do_not_fit_are_refused_and_change_nothing(rows, priority, message):
    buffer = PrioritisedReplay(2)
    buffer.add({"state": np.zeros((2, 2)), "reward": [0, 0]}, 5)
    with pytest.raises(UserError, match=message):
        buffer.add(rows, priority)
    assert (buffer.added, buffer.priority.tolist(), buffer[[0, 1]]["state"].any()) == (2, [5, 5], False)


def test_an_empty_replay_says_so():
    with pytest.raises(UserError, match="nothing to replay"):
        PrioritisedReplay(2).sample(1, 0, np.random.default_rng(0))
