"""Files as each format version wrote them. They are never rewritten: a later version must read them."""

from pathlib import Path

import numpy as np
import pytest

import episodic_aif
from episodic_aif.memory.episodic import EpisodicBank

STORED = Path(__file__).parent / "1"
FRAMES = (np.arange(8 * 8 * 3).reshape(1, 8, 8, 3) * 37 % 256).astype(np.uint8)


def first_step_g(agent):
    network = agent.model.autoencoder
    state = network.encode(network.pixels(FRAMES.repeat(3, axis=0))).mean.detach()
    return agent.world.step(agent.world.latent(agent.model.believe(state)), np.arange(3))[1]


def test_an_agent_of_format_1_still_expects_what_it_did():
    agent = episodic_aif.load(STORED / "agent")
    assert first_step_g(agent) == pytest.approx(np.loadtxt(STORED / "first_step_g.txt"), abs=1e-6)
    assert (agent.train_steps, agent.behaviour.planner.loops, agent.behaviour.jump_decisions) == (1234, 7, 2)


def test_a_bank_of_format_1_still_opens_whole():
    bank = EpisodicBank.load(STORED / "bank.npz")
    assert (bank.mean.ravel().tolist(), bank.log_variance.ravel().tolist()) == ([0, 2], [-1, -1])
    assert (bank.parent.tolist(), bank.gap.tolist(), bank.actions.tolist()) == ([-1, 0], [2, 0], [1, 2])


def value_terms(agent):
    agent.act(FRAMES, np.array([[1.0, 0, 5]]), [True])
    return agent.terms[0]


def test_a_value_agent_of_format_1_still_expects_what_it_did():
    agent = episodic_aif.load(STORED / "value_agent")
    assert value_terms(agent) == pytest.approx(np.loadtxt(STORED / "value_terms.txt"), abs=1e-6)
    assert (agent.train_steps, agent.behaviour.search.jumps) == (1234, 2)
