"""`agent.model`, as a notebook uses it."""

import numpy as np
import pytest
import torch
from PIL import Image

from episodic_aif import UserError, load
from episodic_aif.agents.thesis.agent import Behaviour, PlanningAgent
from episodic_aif.arena.interface import BASIC_ACTIONS
from episodic_aif.arena.spec import Arena, ArenaConfig
from episodic_aif.evaluation.watch import record_episode
from episodic_aif.planning.mpc import MPCSettings

VELOCITY, PATHS = np.arange(12.0).reshape(4, 3), np.array([[0, 1], [1, 1], [2, 0], [0, 0]])


def test_arrays_go_in_and_come_out_with_n_first(saved, frames):
    model = load(saved, actions="basic").model
    state = model.encode(frames[0], VELOCITY)
    decoded, future = model.decode(state), model.imagine(state, PATHS)
    assert (decoded.dtype, decoded.shape) == (np.uint8, (4, 8, 8, 3))
    assert (future.frames.dtype, future.frames.shape) == (np.uint8, (4, 2, 8, 8, 3))
    assert (future.steps.dtype.kind, future.steps.shape, future.outcomes.shape) == ("i", (4, 2), (4, 2, 3))
    assert set(future.steps.ravel()) <= set(range(2, 100, 2))
    assert list(future.G) == ["extrinsic", "state_information", "parameter_information"]
    assert all(type(term) is np.ndarray and term.shape == (4, 2) for term in future.G.values())

    alone = model.imagine(model.encode(frames[0, 2:3], VELOCITY[2:3]), PATHS[2:3, :1])
    assert alone.outcomes[0, 0] == pytest.approx(future.outcomes[2, 0], abs=1e-5)
    assert not np.allclose(model.imagine(model.encode(frames[0]), PATHS).outcomes, future.outcomes)


def test_its_actions_are_those_that_the_agent_answers_in(saved, frames):
    three, nine = load(saved, actions="basic"), load(saved)
    state = three.model.encode(frames[0], VELOCITY)
    futures = three.model.imagine(state, PATHS), nine.model.imagine(state, BASIC_ACTIONS[PATHS])
    assert np.array_equal(futures[0].outcomes, futures[1].outcomes)
    assert not np.array_equal(futures[0].outcomes, three.model.imagine(state, 2 - PATHS).outcomes)
    with pytest.raises(UserError, match=r"takes the actions \[3, 2, 1\].*never 0"):
        nine.model.imagine(state, PATHS)


def test_it_imagines_the_g_that_the_agent_believes_and_leaves_the_agent_as_it_was(saved, frames):
    agent, undisturbed = load(saved, actions="basic"), load(saved, actions="basic")
    state = agent.model.encode(frames[0], VELOCITY).repeat(3, axis=0)
    future = agent.model.imagine(state, np.tile(np.arange(3), 4)[:, None])
    for each in (agent, undisturbed):
        each.act(frames[0], VELOCITY, np.ones(4, bool))
    for name, term in future.G.items():
        assert agent.beliefs()[f"G/{name}"] == pytest.approx(term.reshape(4, 3), abs=1e-4)
    assert agent.imagined_steps == undisturbed.imagined_steps


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model, frames, state: model.encode(frames / 255), "uint8"),
        (lambda model, frames, state: model.encode(frames[0]), "sees 8x8"),
        (lambda model, frames, state: model.encode(frames, VELOCITY[:2]), "4 frames need"),
        (lambda model, frames, state: model.encode(frames, VELOCITY * np.nan), "finite velocity"),
        (lambda model, frames, state: model.decode(state[0]), r"states are \[N, 11\]"),
        (lambda model, frames, state: model.imagine(state * np.nan, PATHS), "finite"),
        (lambda model, frames, state: model.imagine(state, PATHS[:, 0]), r"int \[4, J\]"),
        (lambda model, frames, state: model.imagine(state, PATHS[:, :0]), r"int \[4, J\]"),
        (lambda model, frames, state: model.imagine(state, PATHS / 2), "float64"),
        (lambda model, frames, state: model.imagine(state, PATHS - 1), "never -1"),
    ],
)
def test_bad_input_is_named(saved, frames, call, message):
    model = load(saved, actions="basic").model
    with pytest.raises(UserError, match=message):
        call(model, frames[0], model.encode(frames[0]))


def test_an_agent_without_a_gate_has_surprise_and_no_memories(thesis_model, frames):
    behaviour = Behaviour(planner=MPCSettings(), action_repeat=1)
    agent = PlanningAgent(thesis_model(8), behaviour, np.random.default_rng(0))
    for step in range(2):
        agent.act(frames[step], VELOCITY, [step == 0] * 4)
    assert (agent.beliefs()["surprise"] > 0).all()
    assert "memory" not in agent.beliefs()
    with pytest.raises(UserError, match="forms no episodic memories"):
        agent.memories()


def test_watching_shows_what_it_imagines_and_changes_no_action(saved, tmp_path):
    watched, unwatched, arena = load(saved), load(saved), ArenaConfig((Arena(()),))
    unwatched.panel = lambda: None
    files = [tmp_path / "panel.gif", tmp_path / "plain.gif"]
    for agent, file in zip((watched, unwatched), files, strict=True):
        record_episode(agent, arena, file, seed=0, steps=6)
    assert torch.equal(watched.awareness.body, unwatched.awareness.body)
    assert watched.rng.bit_generator.state == unwatched.rng.bit_generator.state
    with Image.open(files[0]) as panel, Image.open(files[1]) as plain:
        assert panel.width > plain.width
