from contextlib import closing

import numpy as np
import pytest
import torch

from episodic_aif.agents.thesis.accumulation import accumulate
from episodic_aif.agents.thesis.agent import Behaviour, PlanningAgent
from episodic_aif.agents.thesis.experience import Experience, record_random_actions
from episodic_aif.agents.thesis.generative import GenerativeModel, ModelCard
from episodic_aif.agents.thesis.pretraining import Pretraining
from episodic_aif.agents.thesis.stage_settings import FREE_ENERGIES
from episodic_aif.agents.thesis.subjective import SubjectiveTraining, subjective_model
from episodic_aif.arena.interface import FORWARD, LEFT, RIGHT
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.stages.presets import preset
from episodic_aif.training.trainer import fit

PARAMS = preset("smoke").changed({"pretrain.updates": 60, "model.hidden_size": 128, "mpc.horizon": 5})


class Silent:
    def log_metrics(self, values, step): ...
    def log_image(self, name, image, step): ...
    def flush(self): ...


def train(learner, folder):
    torch.set_num_threads(1)
    fit(learner, Silent(), folder / "last.ckpt", 1e9, "cpu", "test")
    return learner


def model(params=PARAMS):
    with closing(Experience(params.arena, 0)) as experience:
        settings = {"model": params.model, "expected_free_energy": params.expected_free_energy}
        return GenerativeModel(ModelCard(task=experience.card, **settings))


@pytest.fixture(scope="module")
def recording():
    return record_random_actions(PARAMS.arena, 800, 8, seed=0)


def pretraining(recording, replay, params=PARAMS):
    warm_up, experience = recording, Experience(params.arena, 0)
    return Pretraining(model(params), params.pretrain, params.mpc, replay, experience, warm_up, warm_up, 0)


def test_a_recording_joins_up_except_where_an_episode_ends():
    recording = record_random_actions(PARAMS.arena, 6000, 8, seed=0)
    joins = (recording.next_frames[:-1] == recording.frames[1:]).all((2, 3, 4))
    assert recording.ended[:-1].any()
    assert (joins == ~recording.ended[:-1]).all()


def test_each_free_energy_trains_its_own_network_alone(recording):
    learner = pretraining(recording, None)
    batch, real = recording.flat().take(slice(8)), np.ones((1, 8), bool)

    def moved_by(loss):
        learner.zero_grad()
        loss(learner._terms([batch], real, 0.4, learner.rng)).sum().backward()  # the transition is a prior
        weights = learner.model.named_parameters()
        return {
            key.partition(".")[0] for key, value in weights if value.grad is not None and value.grad.any()
        }

    for name in FREE_ENERGIES:
        assert moved_by(lambda terms, name=name: terms[name]) == {name}
    rest = moved_by(lambda terms: terms["loss"] - terms["autoencoder"] - terms["habit"])
    assert rest == {"transition", "consequences"}


@pytest.mark.parametrize("priority", FREE_ENERGIES)
def test_the_chosen_free_energy_sets_the_priorities(recording, priority):
    params = PARAMS.changed({"replay.priority": priority, "model.dropout": 0})
    learner = pretraining(recording, params.replay, params)
    learner.configure_optimizers()
    learner.done = 1  # and so no refit
    learner.loss()
    expected = learner.free_energies(learner.buffer[np.arange(10)])[priority]
    assert learner.buffer.replay.priority[:10] == pytest.approx(expected.numpy(), rel=0.02, abs=1e-6)


def test_both_arms_learn_from_equal_steps_and_updates(recording, tmp_path):
    online, prb = (train(pretraining(recording, replay), tmp_path) for replay in (None, PARAMS.replay))
    assert online.train_steps == prb.train_steps == 60 * 10 * 2
    assert len(prb.buffer) == 600
    for learner in (online, prb):
        assert learner.done == 60
        first, last = learner.history[0], learner.history[-1]
        assert last["training_free_energy/transition"] != first["training_free_energy/transition"]
        assert "training/reward_per_100k_steps" in last
    drawn, whole = (
        sum(row[f"replay/{name}"] for row in prb.history) for name in ("drawn_batch", "whole_buffer")
    )
    assert drawn > whole


def test_held_out_free_energies_depend_on_the_model_alone_and_spare_the_training(recording):
    learner = pretraining(recording, None)
    stream, first = learner.rng.bit_generator.state, learner.report()
    learner.done = 30  # which raises g of eq. 39 in training
    assert learner.report() == first
    assert learner.rng.bit_generator.state == stream
    assert len(first) == 6
    with torch.no_grad():
        learner.model.autoencoder.background += 1
    name = "held_out_free_energy/reconstruction"
    assert learner.report()[name] > first[name]


def test_the_bank_holds_the_states_that_the_trace_marks():
    behaviour = Behaviour(planner=PARAMS.mpc, action_repeat=2, memory=PARAMS.accumulate.memory)
    agent = PlanningAgent(model(), behaviour, np.random.default_rng(0))
    with closing(Experience(PARAMS.changed({"arena.side_by_side": 4}).arena, 0)) as experience:
        bank, trace, *_ = accumulate(agent, experience, 200)
    assert not trace.first[1:].any()  # or else an episode's last moment would be in the bank too
    assert bank.size == trace.is_memory.sum() < trace.is_memory.size
    encoded = agent.networks.encode(trace.frames.swapaxes(0, 1)[trace.is_memory.T]).mean.detach()
    np.testing.assert_allclose(bank.mean, encoded, atol=1e-5)


def test_the_tem_model_learns_what_each_summary_does_and_leaves_the_autoencoder(recording, tmp_path):
    changes = {"updates": 200, "steps_per_update": 0, "remainder": {"learned": False}}
    params = PARAMS.changed({"train_tem": changes, "model.state_size": 8, "model.hidden_size": 32})
    rng, size, episodes = np.random.default_rng(0), params.model.state_size, []
    for _ in range(100):  # a memory at every third decision; left adds 1 to the state, right takes 1
        actions = rng.integers(3, size=4)
        moves = np.r_[0, (actions == LEFT) * 1.0 - (actions == RIGHT)].cumsum()
        states, nothing = np.float32(moves[:, None] + rng.normal(size=size)), np.zeros((5, 3), np.float32)
        arrays = {"mean": states, "log_variance": np.full_like(states, -3), "sight": nothing}
        arrays |= {"outcomes": nothing, "gap": np.array([3, 3, 3, 3, 0]), "actions": actions.repeat(3)}
        episodes.append(EpisodicBank.from_arrays(arrays))
    bank, pretrained = EpisodicBank.joined(episodes), model(params)
    tem, memory = subjective_model(pretrained, params.train_tem, 0), params.accumulate.memory
    train(SubjectiveTraining(tem, params.train_tem, bank, params.arena, memory, recording, 0), tmp_path)

    with torch.no_grad():
        start = tem.believe(torch.zeros(3, size), torch.zeros(3, 6))
        step = tem.advance(start, torch.tensor([FORWARD, LEFT, RIGHT]), None)
    assert step.following.state.mean(1).tolist() == pytest.approx([0, 1, -1], abs=0.2)
    assert step.decisions.tolist() == [3, 3, 3]
    torch.testing.assert_close(
        tem.autoencoder.state_dict(), pretrained.autoencoder.state_dict(), rtol=0, atol=0
    )


def test_the_fitted_g_follows_the_exact_one(recording, tmp_path):
    params = PARAMS.changed(
        {
            "expected_free_energy.fit.final_rounds": 20,
            "expected_free_energy.fit.samples": 180,
            "pretrain.updates": 100,
        }
    )
    learner = train(pretraining(recording, None, params), tmp_path)
    with torch.no_grad():
        inputs, parts = learner._samples(2)
        settings, fitted = params.expected_free_energy, learner.model.fitted(inputs)
    information = torch.tensor([settings.state_information_weight, settings.parameter_information_weight])
    weights = torch.cat([-learner.model.preference.weights, information])
    assert ((fitted - parts) @ weights).square().mean() < 0.3 * (parts @ weights).var()
