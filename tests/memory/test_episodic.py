import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from episodic_aif.arena.interface import FORWARD, LEFT, RIGHT
from episodic_aif.memory.action_summary import summarise
from episodic_aif.memory.episodic import EpisodicBank

LETTERS = {"F": FORWARD, "L": LEFT, "R": RIGHT}


def actions(text):
    return np.array([LETTERS[letter] for letter in text])


@pytest.mark.parametrize(
    ("path", "degrees", "summary"),
    [
        ("FFF", 6, "F"),
        ("RRRF", 6, "F"),  # bearing 18
        ("RRRRF", 6, "R"),  # 24
        ("LLLLF", 6, "L"),
        ("FRF", 90, "R"),  # ends at (1, 1): 45
        ("FFFRF", 90, "F"),  # (1, 3): 18.4
        ("FFLF", 90, "L"),  # (-1, 2): -26.6
        ("FRRRRRRRR", 6, "F"),  # a turn after the last stride moves nothing
        ("RFLLF", 90, "F"),  # there and back
        ("RRRF", 90, "L"),  # three rights make a left
        ("RRL", 6, "R"),  # no stride: the net turn
        ("L", 6, "L"),
        ("LR", 6, "F"),
    ],
)
def test_worked_paths(path, degrees, summary):
    assert summarise(actions(path), degrees) == LETTERS[summary]


def test_the_ablation_takes_the_first_action():
    assert summarise(actions("LRRRRRFFF"), 6, "first_action") == LEFT
    assert summarise(actions("LRRRRRFFF"), 6) == RIGHT


@given(st.text("FLR", min_size=1, max_size=12))
def test_a_mirrored_path_has_the_mirrored_summary(path):
    mirror = np.array([FORWARD, RIGHT, LEFT])
    assert summarise(mirror[actions(path)], 7) == mirror[summarise(actions(path), 7)]


@pytest.fixture
def bank():
    """Three episodes, with three memories, one and two."""
    mean = np.array([[0.0], [2], [3], [10], [20], [23]])
    arrays = {"mean": mean, "log_variance": -mean, "gap": np.array([2, 1, 0, 0, 3, 0])}
    return EpisodicBank.from_arrays(arrays | {"actions": actions("FFLRRF")})


def test_the_bank_links_memories_within_their_episode(bank, tmp_path):
    bank.save(tmp_path / "bank.npz")
    bank = EpisodicBank.load(tmp_path / "bank.npz")
    assert bank.mean.ravel().tolist() == [0, 2, 3, 10, 20, 23]
    assert bank.parent.tolist() == [-1, 0, 1, -1, -1, 4]
    assert bank.gap.tolist() == [2, 1, 0, 0, 3, 0]
    assert bank.summaries(12, "dead_reckoning")[bank.gap > 0].tolist() == [FORWARD, LEFT, RIGHT]


def test_sampled_jumps_never_cross_into_another_episode(bank):
    index, real = bank.following(np.arange(6), 5)
    jumps = zip(index[:-1][real].tolist(), index[1:][real].tolist(), strict=True)
    assert sorted(jumps) == [(0, 1), (1, 2), (1, 2), (4, 5)]


@pytest.mark.parametrize("most", range(7))
def test_a_sample_of_the_bank_is_whole_episodes_with_their_actions(bank, most):
    whole = {0: ([0, 2, 3], "FFL"), 10: ([10], ""), 20: ([20, 23], "RRF")}
    kept = bank.some_episodes(most, np.random.default_rng(most))
    episodes = [whole[first] for first in whole if first in kept.mean]
    assert kept.mean.ravel().tolist() == [state for states, _ in episodes for state in states]
    assert kept.actions.tolist() == actions("".join(path for _, path in episodes)).tolist()
    assert most - 3 < kept.size <= most
