import json

import numpy as np
import pytest

import episodic_aif
from episodic_aif import UserError
from episodic_aif.agents.thesis.agent import Behaviour, PlanningAgent
from episodic_aif.arena.interface import FORWARD, LEFT, RIGHT, SPHERE_RGB
from episodic_aif.planning import mcts, mpc
from episodic_aif.planning.world import NO_ACTION, Plan

GREEN, YELLOW, RED = SPHERE_RGB


@pytest.fixture
def untrained(thesis_model):
    def make(planner, timescale="objective", **behaviour):
        behaviour = Behaviour(planner=planner, **{"action_repeat": 2, **behaviour})
        return PlanningAgent(thesis_model(timescale=timescale, seed=3), behaviour, np.random.default_rng(5))

    return make


def play(agent, steps, arenas=4, restarts=()):
    rng, chosen = np.random.default_rng(0), []
    for step in range(steps):
        frames = rng.integers(256, size=(arenas, 32, 32, 3), dtype=np.uint8)
        first = np.array([step == 0 or (step, arena) in restarts for arena in range(arenas)])
        chosen.append(agent.act(frames, np.zeros((arenas, 3)), first))
    return np.array(chosen).T.tolist()


@pytest.fixture
def saved(tmp_path, untrained):
    untrained(mpc.MPCSettings()).save(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("spheres", "action"),
    [
        ({}, RIGHT),
        ({16: GREEN}, FORWARD),
        ({3: GREEN}, LEFT),
        ({3: GREEN, 28: YELLOW}, RIGHT),
        ({3: YELLOW, 16: RED}, LEFT),
    ],
)
def test_the_follower_steers_at_yellow_then_green(spheres, action):
    frames = np.zeros((1, 32, 32, 3), np.uint8)
    for column, colour in spheres.items():
        frames[0, 14, column] = colour
    assert episodic_aif.load("follower", actions="basic").act(frames, np.zeros((1, 3)), [True]) == [action]


def test_a_whole_path_is_carried_out_unless_the_episode_ends(monkeypatch, untrained):
    planned = []

    def search(world, root, settings, rng, log_prior):
        planned.append(len(root))
        even = np.full((len(root), 3), 1 / 3)
        return Plan(np.tile([LEFT, FORWARD, NO_ACTION], (len(root), 1)), even, even)

    monkeypatch.setattr(mcts, "search", search)
    agent = untrained(mcts.MCTSSettings(), jump_decisions=2)
    undisturbed, restarted = play(agent, 10, arenas=2, restarts=[(5, 1)])
    assert undisturbed == [LEFT] * 4 + [FORWARD] * 4 + [LEFT] * 2
    assert restarted == [LEFT] * 4 + [FORWARD] * 2 + [LEFT] * 4
    assert planned == [2, 1, 1]


@pytest.mark.parametrize(
    ("planner", "timescale"),
    [
        (mpc.MPCSettings(), "objective"),
        (mcts.MCTSSettings(), "objective"),
        (mcts.MCTSSettings(loops=4, depth=2), "subjective"),
    ],
)
def test_a_loaded_agent_acts_as_the_saved_one(tmp_path, untrained, planner, timescale):
    agent = untrained(planner, timescale)
    agent.save(tmp_path)
    loaded = episodic_aif.load(tmp_path, seed=5, actions="basic")
    assert loaded.behaviour == agent.behaviour
    assert (
        play(loaded, 12)
        == play(agent, 12)
        != play(episodic_aif.load(str(tmp_path), seed=6, actions="basic"), 12)
    )


def test_new_preferences_change_the_named_colours_only(saved):
    agent = episodic_aif.load(saved, prefer={"red": 2, "green": 0})
    assert agent.networks.preference.weights.tolist() == [0, 1, 2]


@pytest.mark.parametrize("prefer", [{"blue": 1}, {"red": float("nan")}, {"red": "much"}])
def test_a_wrong_preference_is_refused(saved, prefer):
    with pytest.raises(UserError, match="cannot prefer"):
        episodic_aif.load(saved, prefer=prefer)


def test_preferences_given_as_text_are_refused():
    with pytest.raises(UserError, match="prefer takes a dict"):
        episodic_aif.load("pretrained", prefer="red=1")


def test_a_training_stage_s_folder_loads_as_its_agent(tmp_path, untrained):
    untrained(mpc.MPCSettings(), train_steps=7).save(tmp_path / "agent")
    assert episodic_aif.load(tmp_path).train_steps == 7


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        (np.zeros((1, 32, 32, 3)), "uint8"),
        (np.zeros((1, 3, 32, 32), np.uint8), "uint8"),
        (np.zeros((2, 32, 32, 3), np.uint8), "2 frames need"),
        (np.zeros((1, 64, 64, 3), np.uint8), "sees 32x32"),
    ],
)
def test_frames_of_the_wrong_form_are_refused(saved, frames, message):
    with pytest.raises(UserError, match=message):
        episodic_aif.load(saved).act(frames, np.zeros((1, 3)), [True])


@pytest.mark.parametrize("name", ["agent.json", "model.json", "weights.npz"])
@pytest.mark.parametrize(
    "spoil",
    [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: b"[]", lambda data: data[::-1]],
)
def test_a_damaged_file_is_named(saved, name, spoil):
    (saved / name).write_bytes(spoil((saved / name).read_bytes()))
    with pytest.raises(UserError, match=name):
        episodic_aif.load(saved)


def test_one_flipped_bit_in_the_weights_is_noticed(saved):
    data = bytearray((saved / "weights.npz").read_bytes())
    data[len(data) // 2] ^= 1
    (saved / "weights.npz").write_bytes(data)
    with pytest.raises(UserError, match="damaged"):
        episodic_aif.load(saved)


def test_pickled_weights_are_never_unpickled(saved):
    class Payload:
        def __reduce__(self):
            return (open, (str(saved / "ran"), "w"))

    with np.load(saved / "weights.npz") as archive:
        arrays = dict(archive)
    np.savez(saved / "weights.npz", **arrays, extra=np.array([Payload()]))
    with pytest.raises(UserError, match=r"weights\.npz"):
        episodic_aif.load(saved)
    assert not (saved / "ran").exists()


def test_a_newer_format_is_refused_by_name(saved):
    content = json.loads((saved / "model.json").read_text())
    (saved / "model.json").write_text(json.dumps(content | {"format": 99}))
    with pytest.raises(UserError, match=r"model\.json has format version 99"):
        episodic_aif.load(saved)
