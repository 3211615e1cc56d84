from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from episodic_aif.agents.thesis.accumulation import accumulate
from episodic_aif.agents.thesis.agent import Behaviour, PlanningAgent
from episodic_aif.agents.thesis.experience import Experience, record_random_actions
from episodic_aif.agents.thesis.generative import GenerativeModel, ModelCard
from episodic_aif.agents.thesis.pretraining import Pretraining
from episodic_aif.agents.thesis.store import behaviour_of
from episodic_aif.agents.thesis.subjective import SubjectiveTraining, subjective_model
from episodic_aif.stages.params import Params
from episodic_aif.training.trainer import fit

torch.set_num_threads(1)
TOY = {
    "arena": {"resolution": 8, "side_by_side": 4},
    "model": {"state_size": 8, "hidden_size": 8},
    "expected_free_energy.fit": {"interval": 4, "samples": 6, "updates": 1, "final_rounds": 1},
    "mpc.horizon": 1,
    "pretrain": {"updates": 6, "batch_size": 4},
    "replay.capacity": 50,
    "accumulate.steps": 160,
    "train_tem": {"updates": 4, "batch_size": 4, "steps_per_update": 20, "rounds": 2},
    "train_tem.remainder": {"hidden_size": 8, "batch_size": 4},
}


class Toy:
    """The thesis's stages at the smallest size, without a project around them."""

    def __init__(self, changes=None):
        self.params = params = Params().changed(TOY).changed(changes or {})
        self.recording = record_random_actions(params.arena, 24, 2, seed=0)

    def experience(self):
        return closing(Experience(self.params.arena, 0))

    def model(self, seed=0):
        with self.experience() as experience:
            settings = {"model": self.params.model, "expected_free_energy": self.params.expected_free_energy}
            return GenerativeModel(ModelCard(task=experience.card, **settings), seed)

    def pretraining(self, replay=True):
        params, experience = self.params, Experience(self.params.arena, 0)
        settings = params.pretrain, params.mpc, params.replay if replay else None
        return Pretraining(self.model(), *settings, experience, self.recording, self.recording, 0)

    def gatherer(self, model):
        memory, repeat = self.params.accumulate.memory, model.task.action_repeat
        behaviour = Behaviour(
            planner=self.params.mpc, action_repeat=repeat, jump_decisions=None, memory=memory
        )
        return PlanningAgent(model, behaviour, np.random.default_rng(0))

    def tem_training(self, model):
        params = self.params
        with self.experience() as experience:
            bank = accumulate(self.gatherer(model), experience, params.accumulate.steps).bank
        tem, memory = subjective_model(model, params.train_tem, 0), params.accumulate.memory
        return SubjectiveTraining(tem, params.train_tem, bank, params.arena, memory, self.recording, 0)

    def agent(self, folder):
        """A `tem-mcts`, which is saved in the folder too."""
        fit(pretraining := self.pretraining(), Mock(), folder / "none", 1e9, "cpu", "toy")
        fit(learner := self.tem_training(pretraining.model), Mock(), folder / "none", 1e9, "cpu", "toy")
        behaviour = behaviour_of(self.params.tem_mcts, learner.model, self.params.accumulate.memory)
        agent = PlanningAgent(
            learner.model, behaviour, np.random.default_rng(0), learner.rehearsed.jumps.bank
        )
        agent.save(folder)
        return agent


@pytest.fixture(scope="session")
def toy():
    return Toy


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The folder of a `tem-mcts` for the default arenas."""
    Toy().agent(folder := tmp_path_factory.mktemp("tem"))
    return folder


@pytest.fixture(scope="session")
def frames():
    """[steps, 4 arenas, 8, 8, 3]."""
    return np.random.default_rng(0).integers(256, size=(30, 4, 8, 8, 3), dtype=np.uint8)
