"""What is inferred from the reward, against what the embedded arena knows was eaten."""

import numpy as np
import pytest

from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.spec import Arena, ArenaConfig, Item, Operation
from episodic_aif.arena.suites import random_arena
from episodic_aif.arena.unity.rewards import RewardReader


def several(name, count, size):
    return Item(name, sizes=(size,) * count)


HAZARDS = Arena(
    (
        several("GoodGoal", 1, (1, 1, 1)),
        several("GoodGoalMulti", 6, (-1, -1, -1)),
        several("BadGoal", 6, (1, 1, 1)),
        several("DeathZone", 2, (3, 1, 3)),
        several("HotZone", 2, (8, 1, 8)),
    ),
    time_limit=250,
)


LATER_GOALS = Arena(
    (
        several("GoodGoal", 3, (2, 2, 2)),
        several("DecayGoal", 2, (1, 1, 1)),
        several("GrowGoal", 2, (1, 1, 1)),
        several("BadGoalMulti", 4, (1, 1, 1)),
        several("DecoyGoal", 4, (1, 1, 1)),
    ),
    time_limit=250,
)


@pytest.mark.filterwarnings("ignore::episodic_aif.arena.embedded.CrowdedArenaWarning")
@pytest.mark.parametrize(
    "arena", [random_arena().arenas[0], HAZARDS, LATER_GOALS], ids=["random", "hazards", "later goals"]
)
def test_every_single_sphere_is_recognised_and_nothing_else_is(arena):
    arenas = EmbeddedArenas([ArenaConfig((arena,))] * 16, seed=0, resolution=4, max_steps=40)
    reader, random = RewardReader([arena]), np.random.default_rng(0)
    arenas.reset()
    total = np.zeros(3)
    for _ in range(600):
        step = arenas.step(random.integers(3, 6, 16))
        for reward, ended, eaten in zip(step.reward.astype(np.float32), step.ended, step.eaten, strict=True):
            if eaten.sum() <= 1:
                assert reader.eaten(float(reward), bool(ended)).tolist() == eaten.tolist(), reward
                total += eaten
    assert total.min() >= 3


def test_spheres_of_one_size_are_counted_when_eaten_together():
    reader = RewardReader([Arena((several("GoodGoalMulti", 5, (2, 2, 2)),), time_limit=100)])
    assert reader.eaten(2 * 1.998 - 0.006, ended=False).tolist() == [0, 2, 0]


def test_merged_arenas_cost_what_the_first_one_does():
    reader = RewardReader([Arena(time_limit=1000), Arena((several("BadGoal", 1, (0.5,) * 3),), time_limit=1)])
    assert reader.eaten(-0.4995 - 0.0006, ended=True).tolist() == [0, 0, 1]


def test_a_granted_reward_is_no_sphere_but_a_spawned_one_is():
    def reader(operation):
        return RewardReader([Arena((Item("DataZone", options={"operations": (operation,)}),))])

    assert not reader(Operation("grantReward", {"reward": 1})).eaten(1.0, ended=False).any()
    assert reader(Operation("toggleObject", {"spawnable": Item("GoodGoal")})).eaten(1.0, ended=True)[0] == 1
