"""What playing takes of the machine: torch's threads, and memory for frames."""

import tracemalloc

import numpy as np
import pytest
import torch

from episodic_aif import storage
from episodic_aif.agents.base import Agent
from episodic_aif.evaluation import evaluate, spool


class Turning(Agent):
    side_by_side = 8

    def _act(self, frames, velocity, first):
        self.acted_on = torch.get_num_threads()
        if not len(frames):
            raise ValueError
        return np.ones(len(frames), int)


def test_an_agent_acts_on_one_thread_and_leaves_the_callers_setting_as_it_was():
    agent, before, frames = Turning(), torch.get_num_threads(), np.zeros((1, 4, 4, 3), np.uint8)
    torch.set_num_threads(3)
    try:
        agent.act(frames, np.zeros((1, 3)), [True])
        with pytest.raises(ValueError):  # noqa: PT011
            agent.act(frames[:0], np.zeros((0, 3)), [])
        assert (agent.acted_on, torch.get_num_threads()) == (1, 3)
    finally:
        torch.set_num_threads(before)


def test_frames_go_to_disk_as_they_come_and_are_saved_in_their_episodes_order(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "BLOCK_BYTES", 2**16)
    agent = Turning()
    agent.resolution = 64
    evaluate(agent, steps=1)  # so that what follows imports and compiles nothing
    tracemalloc.start()
    played = evaluate(agent, "maps", trials=1, frames=True)
    played.save(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    frames = storage.load_arrays(tmp_path / "steps.npz", "step table")["frames"]
    assert peak < frames.nbytes / 10
    np.testing.assert_array_equal(frames, played.steps["frames"])
    by_episode = frames.reshape(21, 250, -1).astype(int)
    assert np.abs(by_episode[:, 1] - by_episode[:, 61]).mean(1).max() < 0.5  # a whole turn takes 60 steps
    assert np.abs(by_episode[:, 1] - by_episode[:, 31]).mean(1).min() > 1
