from contextlib import closing

import numpy as np
import pytest
import torch

from episodic_aif import UserError, load
from episodic_aif.agents.peers.learning import train_peer
from episodic_aif.agents.peers.network import PeerNetwork, Senses
from episodic_aif.agents.peers.settings import DQNSettings, PeerShape, PPOSettings
from episodic_aif.agents.value.settings import ValueSettings
from episodic_aif.arena.interface import COLOURS, FORWARD, LEFT, RIGHT
from episodic_aif.networks.palette import Palette
from episodic_aif.training.task_settings import TaskCard, TaskSettings
from episodic_aif.training.tasks import open_task, play_task

torch.set_num_threads(1)
FRAMES = np.random.default_rng(0).integers(256, size=(2, 32, 32, 3), dtype=np.uint8)
VELOCITY, FIRST = np.array([[3.0, 0, 5], [-1, 0, 9]]), np.ones(2, bool)
SPHERE_AHEAD = """!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 6
    items:
    - !Item {name: Agent, positions: [!Vector3 {x: 20, y: 0, z: 20}], rotations: [0]}
    - !Item
      name: GoodGoal
      positions: [!Vector3 {x: 20, y: 0, z: 22.5}]
      sizes: [!Vector3 {x: 2, y: 2, z: 2}]
"""


def card(actions="basic"):
    task = {"outcomes": COLOURS, "preference": (1, 1, -1), "resolution": 32, "action_repeat": 2}
    return TaskCard(actions=actions, num_actions=3 if actions == "basic" else 9, turns=(1, 2), **task)


def senses_for(actions="basic", **changes):
    shape = PeerShape(**changes)
    palette = Palette(shape.palette)
    palette.learn(FRAMES)
    return Senses(shape, card(actions), palette, forbid_reversal=True)


def train(settings, start=None):
    def validate(policy, train_steps):
        return {"train_steps": train_steps, **play_task(policy, settings.task, 60, 1)}

    with closing(open_task(settings.task, 10, 0)) as task:
        return train_peer(settings, task, 0, validate, start)


@pytest.mark.parametrize(
    ("view", "actions", "swapped"),
    [
        ("tallies", "basic", [0, 2, 1, 3]),
        ("pixels", "basic", [0, 2, 1, 3]),
        ("tallies", "full", [0, 2, 1, 3, 5, 4, 6, 8, 7, 9]),
    ],
)
def test_a_mirrored_view_swaps_left_and_right(view, actions, swapped):
    senses = senses_for(actions, view=view, stack=2)
    rows = [
        senses.observe(FRAMES, VELOCITY, FIRST),
        senses.observe(FRAMES[:, :, ::-1], VELOCITY * [-1, 1, 1], FIRST),
    ]
    torch.manual_seed(0)
    network = PeerNetwork(senses.shape, card(actions), senses.palette.frequency())
    direct, mirrored = (network(torch.from_numpy(row).float()).detach().numpy() for row in rows)
    assert mirrored[:, swapped] == pytest.approx(direct, abs=1e-6)
    assert np.abs(direct[:, LEFT] - direct[:, RIGHT]).max() > 1e-4


def test_a_stack_keeps_the_last_lit_frame_but_not_the_last_episode():
    senses = senses_for(view="pixels", stack=2)
    senses.observe(FRAMES, VELOCITY, FIRST)
    senses.observe(0 * FRAMES, VELOCITY, np.array([False, True]))
    assert senses.stacked[:, :, : FRAMES[0].size].any(2).tolist() == [[True, False], [False, False]]


@pytest.mark.parametrize(("actions", "forward"), [("basic", FORWARD), ("full", 3)])
def test_a_turn_is_never_undone(actions, forward):
    senses = senses_for(actions)
    senses.observe(FRAMES, VELOCITY, FIRST)
    senses.carry_out(np.array([LEFT, RIGHT]))
    assert senses.carry_out(np.array([RIGHT, RIGHT])).tolist() == [forward, RIGHT]


@pytest.fixture(scope="module", params=["ppo", "dqn"])
def trained(request, tmp_path_factory):
    """Its settings, the peer, its curve, and the folder that it is saved in."""
    folder = tmp_path_factory.mktemp("peer")
    (folder / "ahead.yaml").write_text(SPHERE_AHEAD)
    task = TaskSettings(arenas=str(folder / "ahead.yaml"), endless=False)
    shared = {"steps": 1400, "task": task, "validate_every": 1000, "learning_rate": 0.001, "discount": 0.8}
    if request.param == "ppo":
        settings = PPOSettings(rollout=10, **shared)
    else:
        settings = DQNSettings(target_every=100, exploration_steps=200, first_decisions=100, **shared)
    peer, curve = train(settings)
    peer.save(folder / "agent")
    return settings, peer, curve, folder


def test_a_peer_learns_to_eat_what_is_ahead(trained):
    settings, _, curve, _ = trained
    forward = play_task(lambda frames, *_: np.full(len(frames), FORWARD), settings.task, 60, 1)
    assert [point["train_steps"] for point in curve] == [1000, 1400]
    assert curve[-1]["green"] >= 0.8 * forward["green"] > 5


def test_a_loaded_peer_is_the_saved_one(trained):
    _, peer, _, folder = trained
    loaded, rows = load(folder), torch.from_numpy(senses_for().observe(FRAMES, VELOCITY, FIRST)).float()
    assert torch.equal(loaded.network(rows), peer.network(rows))
    assert np.array_equal(loaded.palette.tally(FRAMES), peer.palette.tally(FRAMES))
    assert (loaded.card, loaded.train_steps) == (peer.card, 1400)


def test_a_peer_carries_on_without_forgetting(trained):
    settings, peer, before, folder = trained
    later, curve = train(settings.model_copy(update={"steps": 200}), load(folder))
    assert later.train_steps == curve[-1]["train_steps"] == 1600
    assert curve[-1]["green"] >= before[-1]["green"]
    assert later.palette.seen.sum() > peer.palette.seen.sum()
    change = (later.network.layers[0].weight - peer.network.layers[0].weight).abs().mean()
    assert 0 < change < 0.2 * peer.network.layers[0].weight.abs().mean()


def test_a_peer_that_cannot_fit_is_refused(trained):
    settings, peer, _, _ = trained
    other = DQNSettings() if isinstance(settings, PPOSettings) else PPOSettings()
    with pytest.raises(UserError, match="cannot start from an agent that"):
        train(other, peer)
    with pytest.raises(UserError, match="built with stack: 1"):
        train(settings.model_copy(update={"stack": 2}), peer)


def test_a_peer_s_palette_counts_no_black_frame():
    peer, _ = train(PPOSettings(steps=500, rollout=100, task={"arenas": "dark"}))
    assert peer.palette.seen[0] == 0
    assert peer.palette.seen.sum() > 100 * 32 * 32


def test_a_peer_s_curve_is_as_precise_as_the_agent_s():
    for settings in (PPOSettings(), DQNSettings()):
        assert settings.validation_steps == ValueSettings().validation_steps
