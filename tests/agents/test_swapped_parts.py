"""A user's memory rule and subjective-timescale network, in training and in a saved agent."""

import shutil
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from episodic_aif import UserError, load
from episodic_aif.agents.thesis.accumulation import accumulate
from episodic_aif.agents.thesis.agent import Behaviour, PlanningAgent
from episodic_aif.agents.thesis.experience import Experience, record_random_actions
from episodic_aif.agents.thesis.generative import GenerativeModel, ModelCard
from episodic_aif.agents.thesis.subjective import SubjectiveTraining, subjective_model
from episodic_aif.agents.value.learner import ValueLearner
from episodic_aif.evaluation import evaluate
from episodic_aif.stages.presets import preset
from episodic_aif.training.tasks import open_task
from episodic_aif.training.trainer import fit

torch.set_num_threads(1)
PARAMS = preset("smoke").changed(
    {
        "arena": {"resolution": 8, "side_by_side": 4},
        "accumulate": {
            "steps": 800,
            "memory": {"threshold": 0.5, "decay": 0.7, "shortest": 1, "longest": 999},
        },
        "train_tem": {"updates": 10, "steps_per_update": 8, "rounds": 1},
        "train_value": {"steps": 200, "batch_size": 8},
        "train_value.task.side_by_side": 2,
        "train_value.jumps.threshold": 0.5,
        "train_value.model": {"state_size": 4, "hidden_size": 8, "context": "episodic"},
    }
)
MINE = """
from pathlib import Path

import torch

from episodic_aif.agents.thesis.transition import SubjectiveTransition, with_action
from episodic_aif.networks.gaussian import Gaussian

Path("ran").touch()

def restated(surprise, since):
    return surprise > 0.5 * 0.7 ** (since - 1)

def every_fifth(surprise, since):
    return since >= 5

class Restated(SubjectiveTransition):
    pass

class Recurrent(SubjectiveTransition):
    def __init__(self, settings):
        torch.nn.Module.__init__(self)
        self.context_size = 8
        self.cell = torch.nn.GRUCell(settings.state_size + 3, 8)
        self.head = torch.nn.Linear(8, 2 * settings.state_size)

    def forward(self, state, action, context, masks):
        context = self.cell(with_action(state, action), context)
        return Gaussian.from_layer(self.head(context)), context

class Forgetful(Recurrent):
    def forward(self, state, action, context, masks):
        return super().forward(state, action, context, masks)[0]
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("mine.py").write_text(MINE)


def trained(learner):
    fit(learner, Mock(), Path("last.ckpt"), 1e9, "cpu", "test")
    return learner


def tem_agent(changes):
    params, rng = PARAMS.changed(changes), np.random.default_rng(0)
    memory, held_out = params.accumulate.memory, record_random_actions(params.arena, 16, 1, 0)
    behaviour = Behaviour(planner=params.mpc, action_repeat=2, jump_decisions=None, memory=memory)
    with closing(Experience(params.arena, 0)) as experience:
        settings = {"model": params.model, "expected_free_energy": params.expected_free_energy}
        model = GenerativeModel(ModelCard(task=experience.card, **settings))
        bank = accumulate(PlanningAgent(model, behaviour, rng), experience, params.accumulate.steps).bank
    tem = subjective_model(model, params.train_tem, 0)
    trained(SubjectiveTraining(tem, params.train_tem, bank, params.arena, memory, held_out, 0))
    return PlanningAgent(tem, behaviour, rng), bank


def value_agent(rule):
    settings = PARAMS.changed({"train_value.jumps.rule": rule}).train_value
    with closing(open_task(settings.task, 2, 0)) as task:
        return trained(ValueLearner(settings, task, 0, None)).agent()


def played(agent, **options):
    steps = evaluate(agent, steps=40, record=True, **options).steps
    return {name: values.tolist() for name, values in steps.items()}


def test_a_rule_and_a_network_that_restate_the_thesis_s_give_the_same_agent():
    ours, bank = tem_agent({})
    theirs, _ = tem_agent(
        {"accumulate.memory.rule": "mine.py:restated", "train_tem.network": "mine.py:Restated"}
    )
    assert len(set(bank.gap)) > 2
    assert played(theirs) == played(ours)


def test_a_rule_that_restates_tem_value_s_gives_the_same_agent_and_another_does_not():
    ours, restated, other = map(value_agent, (None, "mine.py:restated", "mine.py:every_fifth"))
    assert played(restated) == played(ours) != played(other)
    assert np.flatnonzero(played(other)["memory"]).tolist() == [0, 10, 20, 30]  # a decision is two steps


def test_the_bank_holds_the_moments_that_a_users_rule_picks():
    _, bank = tem_agent({"accumulate.memory.rule": "mine.py:every_fifth"})
    last_of_episode = np.roll(bank.gap, -1) == 0  # such a jump may have been cut short
    assert set(bank.gap[~last_of_episode]) == {0, 5}
    assert bank.gap.max() == 5


@pytest.mark.parametrize("name", ["every_fifth", "Recurrent"])
def test_a_saved_agent_runs_a_users_code_only_if_it_is_named_again(name):
    code = f"mine.py:{name}"
    agent = value_agent(code) if name == "every_fifth" else tem_agent({"train_tem.network": code})[0]
    agent.save(Path("saved"))
    Path("ran").unlink()
    for other in ((), "mine.py:restated"):
        with pytest.raises(UserError, match=f"needs the code '{code}'"):
            load("saved", code=other)
    assert not Path("ran").exists()

    before = played("saved", code=code)
    shutil.move("mine.py", "moved.py")
    Path("mine.py").write_text("raise AssertionError('only the caller says which file runs')")
    assert played("saved", code=f"moved.py:{name}") == before


@pytest.mark.parametrize(
    ("name", "message"), [("restated", "must take the model's settings"), ("Forgetful", "the next context")]
)
def test_a_network_of_the_wrong_form_is_named(thesis_model, name, message):
    with pytest.raises(UserError, match=message):
        thesis_model(8, timescale="subjective", network=f"mine.py:{name}")
