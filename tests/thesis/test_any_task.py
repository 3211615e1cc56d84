"""Tasks other than the default arenas, and a user's parts."""

from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch

from episodic_aif import UserError, load
from episodic_aif.evaluation import evaluate
from episodic_aif.training.settings import ArenaSettings
from episodic_aif.training.tasks import open_task

ZONE = """!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 100
    items:
    - !Item {name: Agent, positions: [!Vector3 {x: 20, y: 0, z: 10}], rotations: [0]}
    - !Item {name: NAME, positions: [!Vector3 {x: 20, y: 0, z: 14}], sizes: [!Vector3 {x: 2, y: 2, z: 2}]}
"""
MINE = """
import torch

from episodic_aif.agents.thesis.transition import DropoutHead, with_action
from episodic_aif.networks.gaussian import Gaussian

class Gated(torch.nn.Module):
    def __init__(self, settings):
        super().__init__()
        self.context_size = settings.hidden_size
        self.cell = torch.nn.GRUCell(settings.state_size + 3, self.context_size)
        self.head = DropoutHead(self.context_size, settings, layers=1)

    def forward(self, state, action, context, masks):
        context = self.cell(with_action(state, action), context)
        return self.head(state, context, masks), context

class Flat(torch.nn.Module):
    def __init__(self, settings, resolution):
        super().__init__()
        self.shape = (resolution, resolution, 3)
        self.encoder = torch.nn.Linear(3 * resolution**2, 2 * settings.state_size)
        self.decoder = torch.nn.Linear(settings.state_size, 3 * resolution**2)

    def encode(self, pixels):
        return Gaussian.from_layer(self.encoder(pixels.flatten(1)))

    def decode(self, state):
        return self.decoder(state).unflatten(1, self.shape)

class ChannelsFirst(Flat):
    def decode(self, state):
        return super().decode(state).permute(0, 3, 1, 2)

class Bare(Flat):
    def encode(self, pixels):
        return super().encode(pixels).mean
"""


class Lamp(gymnasium.Env):
    """Four actions, each of which sets the brightness. An episode has five steps."""

    observation_space = gymnasium.spaces.Box(0, 255, (12, 12, 3), np.uint8)
    action_space = gymnasium.spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return np.zeros((12, 12, 3), np.uint8), {}

    def step(self, action):
        self.steps += 1
        return np.full((12, 12, 3), 60 * action, np.uint8), 10.0 * action, self.steps == 5, False, {}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(gymnasium.registry, "Lamp-v0", gymnasium.envs.registration.EnvSpec("Lamp-v0", Lamp))
    Path("mine.py").write_text(MINE)


@pytest.mark.parametrize(
    ("name", "shape", "dtype", "actions"),
    [("CartPole-v1", (4,), np.float32, 2), ("Lamp-v0", (8, 8, 3), np.uint8, 4)],
)
def test_it_learns_an_environment_and_is_the_same_once_saved(toy, tmp_path, name, shape, dtype, actions):
    toy = toy({"arena.gymnasium_id": name})
    agent, loaded, chosen = toy.agent(tmp_path), load(tmp_path), []
    task = agent.networks.task
    assert (task.action_repeat, task.endless, task.num_actions) == (1, False, actions)
    for frames, first in zip(toy.recording.frames, [True, False, False], strict=False):
        chosen.append([each.act(frames, np.zeros((4, 3)), [first] * 4) for each in (agent, loaded)])
    assert np.array_equal(*np.swapaxes(chosen, 0, 1))
    assert np.array_equal(agent.beliefs()["G/extrinsic"], loaded.beliefs()["G/extrinsic"])

    future = loaded.model.imagine(loaded.model.encode(frames), np.full((4, 2), actions - 1))
    assert (future.frames.shape, future.frames.dtype, future.outcomes.shape) == (
        (4, 2, *shape),
        dtype,
        (4, 2, 1),
    )
    assert np.array_equal(loaded.memories()[1].frame, toy.recording.frames[:3, 1])
    if name == "CartPole-v1":
        assert loaded.model.decode(loaded.model.encode(frames)) == pytest.approx(frames, abs=1e-5)
        with pytest.raises(UserError, match=r"vectors \[N, 4\]"):
            loaded.act(frames[:, :3], np.zeros((4, 3)), [True] * 4)
    with pytest.raises(UserError, match="Gymnasium"):
        loaded.prefer({"red": 1})


def test_continuous_actions_are_refused_by_name(toy):
    with pytest.raises(UserError, match="Pendulum-v1 has continuous actions"):
        toy({"arena.gymnasium_id": "Pendulum-v1"})


def test_it_learns_nine_actions_and_what_a_zone_pays(toy, tmp_path, frames):
    Path("zone.yaml").write_text(ZONE.replace("NAME", "DeathZone"))
    toy({"arena.actions": "full", "arena.arenas": "zone.yaml"}).agent(tmp_path)
    agent = load(tmp_path, prefer={"red": 1})
    assert agent.model.outcomes == ("green", "yellow", "red", "reward")
    future = agent.model.imagine(agent.model.encode(frames[:9, 0]), np.arange(9)[:, None])
    assert future.outcomes.shape == (9, 1, 4)
    assert evaluate(agent, "zone.yaml", steps=6, record=True).steps["G/extrinsic"].shape == (6, 9)
    with pytest.raises(UserError, match="all nine actions"):
        load(tmp_path, actions="basic")


@pytest.mark.parametrize(("name", "outcomes", "endless"), [("DeathZone", 4, False), ("GoodGoal", 3, True)])
def test_reward_is_an_outcome_only_where_more_than_meals_pay(name, outcomes, endless):
    Path("zone.yaml").write_text(ZONE.replace("NAME", name))
    with closing(open_task(ArenaSettings(arenas="zone.yaml", action_repeat=1, resolution=8), 1, 0)) as task:
        assert (len(task.card.outcomes), task.card.endless) == (outcomes, endless)
        while not (last := task.advance(np.zeros(1, int))).terminated:
            assert not last.outcomes[0, :3].any()
    assert last.outcomes[0] == pytest.approx([1, 0, 0] if endless else [0, 0, 0, -1], abs=0.02)


def test_a_users_autoencoder_and_network_learn_and_load_only_if_named_again(toy, tmp_path, frames):
    code = {"model.autoencoder": "mine.py:Flat", "train_tem.network": "mine.py:Gated"}
    toy = toy(code)
    agent, untrained = toy.agent(tmp_path), toy.model().autoencoder.theirs
    assert not torch.equal(agent.networks.autoencoder.theirs.decoder.weight, untrained.decoder.weight)
    with pytest.raises(UserError, match=r"needs the code 'mine\.py:Flat'"):
        load(tmp_path, code="mine.py:Gated")
    models = agent.model, load(tmp_path, code=list(code.values()), actions="basic").model
    assert np.array_equal(
        *(each.imagine(each.encode(frames[0]), np.ones((4, 2), int)).frames for each in models)
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Gated", r"must take \(settings, resolution\)"),
        ("Bare", "encode must"),
        ("ChannelsFirst", "decode must"),
    ],
)
def test_an_autoencoder_of_the_wrong_form_is_named(thesis_model, name, message):
    with pytest.raises(UserError, match=message):
        thesis_model(8, model={"autoencoder": f"mine.py:{name}"})


def test_a_network_for_three_actions_says_what_it_needs_for_nine(thesis_model):
    nine = {"actions": "full", "num_actions": 9}
    with pytest.raises(UserError, match=r"has 9 actions, so mine\.py:Gated must take \(settings, actions\)"):
        thesis_model(8, task=nine, timescale="subjective", network="mine.py:Gated")
