"""Files as each format version wrote them. They are never rewritten: a later version must read them."""

import gzip
import json
import zipfile
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch

import episodic_aif
from episodic_aif import storage
from episodic_aif.agents.thesis.buffer import TransitionBuffer
from episodic_aif.agents.thesis.experience import Experience, Transitions
from episodic_aif.agents.thesis.generative import GenerativeModel, ModelCard
from episodic_aif.agents.thesis.pretraining import Pretraining
from episodic_aif.agents.thesis.settings import WITHOUT_AIDS
from episodic_aif.agents.thesis.stage_settings import (
    JumpGateSettings,
    PretrainSettings,
    ReplaySettings,
    TEMSettings,
)
from episodic_aif.agents.thesis.subjective import SubjectiveTraining, subjective_model
from episodic_aif.agents.value.learner import ValueLearner
from episodic_aif.agents.value.settings import ValueSettings
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.planning.mpc import MPCSettings
from episodic_aif.training.settings import ArenaSettings
from episodic_aif.training.tasks import open_task
from episodic_aif.training.trainer import fit

torch.set_num_threads(1)
STORED = Path(__file__).parent / "1"
FRAMES = (np.arange(8 * 8 * 3).reshape(1, 8, 8, 3) * 37 % 256).astype(np.uint8)
# The settings of the toy runs whose checkpoints are stored, each after 10 of its 20 updates.
ARENA = {"resolution": 8, "side_by_side": 2, "action_repeat": 4}
MODEL = WITHOUT_AIDS["model"] | {"state_size": 2, "hidden_size": 4}
G = WITHOUT_AIDS["expected_free_energy"] | {
    "fit": {"interval": 10, "samples": 8, "updates": 2, "final_rounds": 1}
}
PRETRAIN = {"updates": 20, "batch_size": 4, "optimiser": "adam"}
TEM = PRETRAIN | {"sequence_length": 2, "priority_exponent": 0, "habit_every": 1, "steps_per_update": 0}
REPLAY = {"capacity": 64}
VALUE = {
    "steps": 200,
    "batch_size": 8,
    "task": {"arenas": "dark", "resolution": 8, "side_by_side": 2},
    "model": {"columns": 4, "state_size": 2, "hidden_size": 4, "context": "episodic"},
}


def first_step_g(agent):
    future = agent.model.imagine(agent.model.encode(FRAMES.repeat(3, axis=0)), np.arange(3)[:, None])
    return sum(future.G.values())[:, 0]


def test_an_agent_of_format_1_still_expects_what_it_did():
    agent = episodic_aif.load(STORED / "agent", actions="basic")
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


@pytest.mark.parametrize("name", ["pretrained", "follower", "random", "agent", "value_agent", "ppo", "dqn"])
def test_an_agent_of_format_1_plays_as_it_did(name):
    agent = episodic_aif.load(STORED / name if (STORED / name).exists() else name, seed=1, actions="basic")
    with np.load(STORED / "played.npz") as stored, np.load(STORED / "played_by_peers.npz") as peers:
        played = {**stored, **peers}
    stride = 32 // agent.resolution
    rows = zip(played["frames"][:, :, ::stride, ::stride], played["velocity"], played["first"], strict=True)
    assert [agent.act(*row).tolist() for row in rows] == played[name].tolist()


def test_a_navigator_of_format_1_opens_with_its_perception_and_acts():
    agent = episodic_aif.load(STORED / "navigator")
    weights = agent.perception.state_dict()
    with np.load(STORED / "navigator/perception.npz") as stored:
        assert all(
            np.array_equal(weights[name], stored[name]) for name in set(stored) - {"_header", "settings"}
        )
    assert agent.train_steps == 1234
    frames = np.resize(FRAMES, (1, 84, 84, 3))
    assert agent.act(frames, np.zeros((1, 3)), [True], reward=np.zeros(1))[0] in range(9)


def learner_of(stage, seed):
    if stage == "train_value":
        settings = ValueSettings(**VALUE)
        return ValueLearner(settings, open_task(settings.task, 2, seed), seed, None)
    warm_up, experience = Transitions.load(STORED / "recording.npz"), Experience(ArenaSettings(**ARENA), seed)
    card = ModelCard(task=experience.card, model=MODEL, expected_free_energy=G)
    model = GenerativeModel(card, seed)
    if stage == "train_tem":
        model = subjective_model(model, TEMSettings(**TEM), seed)
        bank, task = EpisodicBank.load(STORED / "accumulated.npz"), ArenaSettings(**ARENA)
        return SubjectiveTraining(model, TEMSettings(**TEM), bank, task, JumpGateSettings(), warm_up, seed)
    settings = PretrainSettings(**PRETRAIN), MPCSettings(), ReplaySettings(**REPLAY)
    return Pretraining(model, *settings, experience, warm_up, warm_up, seed)


def stored_checkpoint(folder, stage):
    (checkpoint := folder / "last.ckpt").write_bytes(
        gzip.decompress((STORED / f"{stage}.ckpt.gz").read_bytes())
    )
    return checkpoint


def continued(folder, stage, seed):
    """The stored run had seed 0. This one's first record must be that run's, and its second is returned."""
    fit(learner := learner_of(stage, seed), Mock(), stored_checkpoint(folder, stage), 1e9, "cpu", stage)
    before, _ = json.loads((STORED / "histories.json").read_text())[stage]
    assert learner.history[:-1] == [before]
    return learner.history[-1]


@pytest.mark.parametrize("stage", ["pretrain_prb", "train_tem", "train_value"])
def test_a_checkpoint_of_format_1_is_restored_whole(tmp_path, stage):
    """Its losses depend on the arena's contacts and the order of its draws, so they need not be its run's.

    Whatever is not restored would differ between seeds.
    """
    assert continued(tmp_path, stage, seed=1) == continued(tmp_path, stage, seed=2)


def test_the_tem_checkpoint_of_format_1_gives_each_weight_its_value_and_its_moments(tmp_path):
    checkpoint, learner = stored_checkpoint(tmp_path, "train_tem"), learner_of("train_tem", 1)
    stored = torch.load(checkpoint, weights_only=True)
    learner.loss = Mock(side_effect=InterruptedError)
    with pytest.raises(InterruptedError):
        fit(learner, Mock(), checkpoint, 1e9, "cpu", "train_tem")
    restored = {key: value for key, value in learner.state_dict().items() if ".one_step." not in key}
    torch.testing.assert_close(restored, stored["state_dict"], rtol=0, atol=0)
    modules = (learner.fitted, learner.transition, learner.habit)
    for module, saved in zip(modules, stored["optimizer_states"], strict=True):
        moments = [module.optimiser.state[weights] for weights in module.network.parameters()]
        torch.testing.assert_close(moments, list(saved["state"].values()), rtol=0, atol=0)
        assert [each["exp_avg"].shape for each in moments] == [w.shape for w in module.network.parameters()]
    assert (learner.done, learner.rng.bit_generator.state) == (10, json.loads(stored["learner"])["rng"])


def test_the_buffer_of_format_1_keeps_its_transitions_and_priorities(tmp_path):
    saved = torch.load(stored_checkpoint(tmp_path, "pretrain_prb"), weights_only=True)["buffer"]
    saved = {name: column.numpy() for name, column in saved.items()}
    (buffer := TransitionBuffer(ReplaySettings(**REPLAY), 2)).load_state_dict(saved)
    rows, next_frames = buffer[np.arange(len(buffer))], saved["frames"][saved["successor"]]
    next_frames[saved["last_slots"]] = saved["last_frames"]
    assert len(buffer) == saved["added"] == 40
    assert np.array_equal(rows.next_frames, next_frames)
    for name in ("frames", "action", "action_probabilities"):
        assert np.array_equal(getattr(rows, name), saved[name])
    assert buffer.replay.priority[:40] == pytest.approx(saved["free_energies"][:, 1])


def test_a_recording_of_format_1_opens_whole():
    recording = Transitions.load(STORED / "recording.npz")
    with np.load(STORED / "recording.npz") as stored:
        assert all(
            np.array_equal(getattr(recording, name), stored[name]) for name in set(stored) - {"_header"}
        )
    assert {column.shape[:2] for column in recording} == {recording.action.shape}


def test_arrays_that_were_saved_under_numpy_2_0_have_nothing_extra(tmp_path):
    storage.save_arrays(file := tmp_path / "a.npz", "test", {"x": np.zeros(1)})
    with zipfile.ZipFile(file, "a") as archive, archive.open("allow_pickle.npy", "w") as extra:
        np.save(extra, False)
    assert list(storage.load_arrays(file, "test")) == ["x"]
