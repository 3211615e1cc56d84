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
from episodic_aif.agents.thesis.experience import Experience, Recording
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.pretraining import Pretraining
from episodic_aif.agents.thesis.settings import ExpectedFreeEnergySettings, ModelSettings
from episodic_aif.agents.thesis.stage_settings import PretrainSettings, TEMSettings
from episodic_aif.agents.thesis.subjective import SubjectiveTraining
from episodic_aif.agents.value.learner import ValueLearner
from episodic_aif.agents.value.settings import ValueSettings
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.memory.replay import ReplaySettings
from episodic_aif.planning.mpc import MPCSettings
from episodic_aif.training.settings import ArenaSettings
from episodic_aif.training.tasks import open_task
from episodic_aif.training.trainer import fit

torch.set_num_threads(1)
STORED = Path(__file__).parent / "1"
FRAMES = (np.arange(8 * 8 * 3).reshape(1, 8, 8, 3) * 37 % 256).astype(np.uint8)
# The settings of the toy runs whose checkpoints are stored, each after 10 of its 20 updates.
ARENA = {"resolution": 8, "side_by_side": 2}
MODEL = {"state_size": 2, "hidden_size": 4}
G = {"fit": {"interval": 10, "samples": 8, "updates": 2, "final_rounds": 1}}
PRETRAIN = {"updates": 20, "batch_size": 4}
TEM = {"updates": 20, "batch_size": 4, "sequence_length": 2}
REPLAY = {"capacity": 64}
VALUE = {
    "steps": 200,
    "batch_size": 8,
    "task": {"arenas": "dark", "resolution": 8, "side_by_side": 2},
    "model": {"columns": 4, "state_size": 2, "hidden_size": 4, "context": "episodic"},
}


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
    model = GenerativeModel(ModelSettings(**MODEL), ExpectedFreeEnergySettings(**G), 8, seed=seed)
    warm_up = Recording.load(STORED / "recording.npz").transitions()
    if stage == "train_tem":
        bank = EpisodicBank.load(STORED / "accumulated.npz")
        return SubjectiveTraining(model, TEMSettings(**TEM), bank, 24, warm_up.frames[:2], seed)
    settings = PretrainSettings(**PRETRAIN), MPCSettings(), ReplaySettings(**REPLAY)
    return Pretraining(model, *settings, Experience(ArenaSettings(**ARENA), seed), warm_up, warm_up, seed)


def continued(folder, stage, seed):
    """The stored run had seed 0. This one's first record must be that run's, and its second is returned."""
    (checkpoint := folder / f"{seed}.ckpt").write_bytes(
        gzip.decompress((STORED / f"{stage}.ckpt.gz").read_bytes())
    )
    fit(learner := learner_of(stage, seed), Mock(), checkpoint, 1e9, "cpu", stage)
    before, after = json.loads((STORED / "histories.json").read_text())[stage]
    assert learner.history[:-1] == [before]
    return {name: learner.history[-1][name] for name in after}


def test_a_checkpoint_of_format_1_goes_on_as_its_run_did(tmp_path):
    after = json.loads((STORED / "histories.json").read_text())["train_tem"][1]
    assert continued(tmp_path, "train_tem", seed=1) == pytest.approx(after, rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("stage", ["pretrain_prb", "train_value"])
def test_a_checkpoint_of_format_1_that_holds_arenas_is_restored_whole(tmp_path, stage):
    """Its losses depend on the arena's contacts. Whatever is not restored would differ between seeds."""
    assert continued(tmp_path, stage, seed=1) == continued(tmp_path, stage, seed=2)


def test_arrays_that_were_saved_under_numpy_2_0_have_nothing_extra(tmp_path):
    storage.save_arrays(file := tmp_path / "a.npz", "test", {"x": np.zeros(1)})
    with zipfile.ZipFile(file, "a") as archive, archive.open("allow_pickle.npy", "w") as extra:
        np.save(extra, False)
    assert list(storage.load_arrays(file, "test")) == ["x"]
