from contextlib import closing

import gymnasium
import numpy as np
import pytest
import torch

from episodic_aif.agents.peers.learning import train_peer
from episodic_aif.agents.peers.network import PeerNetwork, Senses
from episodic_aif.agents.peers.settings import PeerSettings
from episodic_aif.agents.value.model_settings import ValueModelSettings
from episodic_aif.agents.value.settings import TaskSettings
from episodic_aif.arena.interface import FORWARD, LEFT, RIGHT
from episodic_aif.evaluation.suites import evaluate
from episodic_aif.networks.palette import Palette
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


def senses_for(**changes):
    palette = Palette(ValueModelSettings())
    palette.learn(FRAMES)
    return Senses(PeerSettings(algorithm="ppo", **changes), palette)


@pytest.mark.parametrize("view", ["tallies", "pixels"])
def test_a_mirrored_view_swaps_left_and_right(view):
    senses = senses_for(view=view, stack=2)
    rows = [
        senses.observe(FRAMES, VELOCITY, FIRST),
        senses.observe(FRAMES[:, :, ::-1], VELOCITY * [-1, 1, 1], FIRST),
    ]
    space = gymnasium.spaces.Box(0, 255, rows[0].shape[1:], np.uint8)
    torch.manual_seed(0)
    network = PeerNetwork(space, senses.settings, senses.palette, senses.palette.frequency())
    direct, mirrored = (network(torch.from_numpy(row).float()).detach().numpy() for row in rows)
    assert mirrored[:, [0, 2, 1, 3]] == pytest.approx(direct, abs=1e-6)
    assert np.abs(direct[:, LEFT] - direct[:, RIGHT]).max() > 1e-4


def test_a_stack_keeps_the_last_lit_frame_but_not_the_last_episode():
    senses = senses_for(view="pixels", stack=2)
    senses.observe(FRAMES, VELOCITY, FIRST)
    senses.observe(0 * FRAMES, VELOCITY, np.array([False, True]))
    assert senses.stacked[:, :, : FRAMES[0].size].any(2).tolist() == [[True, False], [False, False]]


def test_a_turn_is_never_undone():
    senses = senses_for()
    senses.observe(FRAMES, VELOCITY, FIRST)
    senses.carry_out(np.array([LEFT, RIGHT]))
    assert senses.carry_out(np.array([RIGHT, RIGHT])).tolist() == [FORWARD, RIGHT]


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [("ppo", {"n_steps": 10, "batch_size": 50}), ("dqn", {"train_freq": 1, "target_update_interval": 100})],
)
def test_a_peer_learns_to_eat_what_is_ahead(tmp_path, algorithm, options):
    (arena := tmp_path / "ahead.yaml").write_text(SPHERE_AHEAD)
    task = TaskSettings(arenas=str(arena), endless=False)
    options = options | {"learning_rate": 0.001, "gamma": 0.8}
    settings = PeerSettings(algorithm=algorithm, options=options, steps=2000, task=task, validate_every=1000)
    with closing(open_task(task, 10, 0)) as opened:
        peer, curve = train_peer(settings, opened, 0, lambda peer: play_task(peer.decide, task, 60, 1))
    assert [point["train_steps"] for point in curve] == [1000, 2000]
    assert evaluate(peer, str(arena), None, 3, 0, None)["green"] == 3
