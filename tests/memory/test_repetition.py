import numpy as np
import pytest

from episodic_aif.memory.repetition import REMEMBERED, Repetitions

BOTH = np.arange(2)


def test_an_action_counts_where_it_was_taken_and_in_its_own_arena():
    repetitions = Repetitions(2, 1, 3)
    for place, action in [(0, 1), (0, 1), (1, 2), (9, 0)]:
        repetitions.note(BOTH[:1], np.array([[place]]), np.array([action]))
    counts = repetitions.counts(BOTH, np.zeros((2, 1)))
    assert counts == pytest.approx(np.array([[0, 2, np.exp(-1 / 2)], [0, 0, 0]]))


def test_only_the_latest_count_and_none_after_forgetting():
    repetitions, here = Repetitions(2, 1, 2), np.zeros((2, 1))
    for action in [0] * 5 + [1] * (REMEMBERED - 1):
        repetitions.note(BOTH, here, np.full(2, action))
    repetitions.forget(np.array([False, True]))
    assert repetitions.counts(BOTH, here).tolist() == [[1, REMEMBERED - 1], [0, 0]]
