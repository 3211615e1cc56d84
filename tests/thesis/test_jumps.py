"""A jump is one action, held until the next memory, and the bank says what came of it."""

from itertools import pairwise

import numpy as np
import pytest
import torch

from episodic_aif import load
from episodic_aif.agents.thesis.accumulation import accumulate
from episodic_aif.agents.thesis.agent import PlanningAgent
from episodic_aif.agents.thesis.stage_settings import JumpGateSettings, TEMPlannerSettings
from episodic_aif.agents.thesis.store import behaviour_of
from episodic_aif.planning import mcts
from episodic_aif.planning.remainder import choices, targets
from episodic_aif.planning.world import Plan

CROWDED = """!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 15
    items:
    - !Item {name: Agent, positions: [!Vector3 {x: 20, y: 0, z: 20}], rotations: [0]}
    - !Item
      name: GoodGoalMulti
      positions: [!Vector3 {x: 20, y: 0, z: 21.5}]
      sizes: [!Vector3 {x: 1, y: 1, z: 1}]
    - !Item {name: GoodGoal, positions: [!Vector3 {x: 20, y: 0, z: 24}], sizes: [!Vector3 {x: 2, y: 2, z: 2}]}
"""

ACTION_GAP = 0.7


def test_the_bank_tells_the_steps_that_were_taken(toy, tmp_path):
    (arenas := tmp_path / "crowded.yaml").write_text(CROWDED)
    toy, taken = toy({"arena.arenas": str(arenas), "expected_free_energy.forbid_reversal": False}), []
    agent = toy.gatherer(toy.model())
    agent.random_share, agent._rule = 1.0, lambda surprise, since: since >= 1 + np.arange(4)
    with toy.experience() as experience:
        advance = experience.advance

        def recorded(*given):
            taken.append(decision := advance(*given))
            decision.terminated[3] = False  # so that the last arena's episodes count as cut short
            return decision

        experience.advance = recorded
        bank, trace, steps, _ = accumulate(agent, experience, 640)
    assert steps == 640 == 2 * 4 * len(taken)

    memories = []  # the frame and velocity of each, and the decisions that lead on from it
    for arena in range(4):
        for time, decision in enumerate(each.take(arena) for each in taken):
            if trace.is_memory[time, arena]:
                memories.append((decision.frames, decision.velocity, []))
            memories[-1][2].append(decision)
            if decision.ended:
                memories.append((decision.next_frames, decision.next_velocity, []))
        memories[-1][2].clear()  # still under way
    frames, velocity, jumps = zip(*memories, strict=True)
    assert bank.gap.tolist() == list(map(len, jumps))
    assert bank.actions.tolist() == [decision.action for jump in jumps for decision in jump]
    assert all(len({decision.action for decision in jump}) <= 1 for jump in jumps)
    assert bank.terminated.tolist() == [any(decision.terminated for decision in jump) for jump in jumps]
    assert bank.outcomes.tolist() == [sum((d.outcomes for d in jump), np.zeros(3)).tolist() for jump in jumps]
    assert np.array_equal(bank.velocity, velocity)
    np.testing.assert_allclose(bank.mean, agent.networks.encode(np.array(frames)).mean.detach(), atol=1e-5)

    assert set(bank.gap) == {0, 1, 2, 3, 4}
    assert bank.outcomes[:, :2].any(0).all()
    assert 0 < bank.terminated.sum() < sum(decision.ended.sum() for decision in taken)


@pytest.fixture
def plans(monkeypatch):
    """Each plan for one arena is the next of the three actions."""
    made = []

    def search(world, root, settings, rng, log_prior):
        made.append(len(made) % 3)
        return Plan(np.array([made[-1:]]), np.full((1, 3), 1 / 3), np.zeros((1, 3)))

    monkeypatch.setattr(mcts, "search", search)
    return made


def played(agent, frames, restart=None):
    rows = []
    for step, frame in enumerate(frames[:, :1]):
        action = agent.act(frame, np.zeros((1, 3)), [step in (0, restart)])
        rows.append({"action": action, **agent.beliefs()})
    return {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}


def with_gate(saved, gate, **search):
    model = load(saved).networks
    behaviour = behaviour_of(TEMPlannerSettings(**search), model, JumpGateSettings(**gate))
    return PlanningAgent(model, behaviour, np.random.default_rng(0))


def test_an_action_is_held_until_surprise_makes_the_next_memory(saved, frames, plans):
    surprise = played(load(saved), frames)["surprise"]
    threshold = float(np.median(surprise[2::2]))
    plans.clear()
    seen = played(
        with_gate(saved, {"threshold": threshold, "decay": 1, "shortest": 1, "longest": 99}), frames
    )
    memories = np.flatnonzero(seen["memory"])
    assert memories.tolist() == [0, *np.flatnonzero(seen["surprise"] > threshold)]
    assert len(set(np.diff(memories))) > 1
    assert np.array_equal(seen["action"], (seen["memory"].cumsum() - 1) % 3)
    assert np.array_equal(seen["decided"], seen["memory"])
    assert len(plans) == len(memories)


@pytest.mark.parametrize("decisions", [1, 3])
def test_a_number_of_jump_decisions_is_kept_to_whatever_the_memories(saved, frames, plans, decisions):
    seen = played(with_gate(saved, {"shortest": 4, "longest": 4}, jump_decisions=decisions), frames)
    assert np.array_equal(seen["action"], np.arange(30) // (2 * decisions) % 3)
    assert np.flatnonzero(seen["memory"]).tolist() == list(range(0, 30, 4))


@pytest.mark.parametrize(
    ("gate", "repeat", "in_arenas", "bounds"),
    [
        ({"shortest": 3, "longest": 9}, 2, True, (2, 4)),
        ({"shortest": 3, "longest": 9}, 1, False, (3, 9)),
        ({"longest": 1}, 4, True, (1, 1)),
        ({"shortest": 100}, 2, True, (50, 50)),
        ({}, 1, False, (1, 1)),
    ],
)
def test_a_jump_keeps_within_its_bounds_in_steps(gate, repeat, in_arenas, bounds):
    rule, since = JumpGateSettings(**gate).jump_rule(repeat, in_arenas), np.arange(1, 200)
    assert tuple(since[rule(np.full(199, nats), since)][0] for nats in (1e9, 0.0)) == bounds


def test_surprise_is_the_kl_from_the_one_step_prediction(saved, frames):
    agent = load(saved, actions="basic")
    seen, model = played(agent, frames[:5]), agent.networks
    with torch.no_grad():
        before, after = model.encode(frames[2, :1]), model.encode(frames[4, :1])
        body = torch.tensor([[0.0, 0, 0, *np.eye(3)[seen["action"][0]]]], dtype=torch.float32)
        predicted, _ = model.one_step(before.mean, torch.tensor(seen["action"][2:3]), None, None, body)
    normals = (torch.distributions.Normal(g.mean, (g.log_variance / 2).exp()) for g in (after, predicted))
    assert seen["surprise"][4] == pytest.approx(
        torch.distributions.kl_divergence(*normals).sum().item(), rel=1e-4
    )
    assert not seen["surprise"][[0, 1, 3]].any()


def test_memories_are_this_episodes_with_their_steps_frames_and_surprise(saved, frames):
    agent, seen = load(saved), []
    for step, frame in enumerate(frames):
        agent.act(frame, np.zeros((4, 3)), [step == 0 or (step, arena) == (12, 1) for arena in range(4)])
        seen.append(agent.beliefs())
    marked, surprise = (np.array([each[name] for each in seen]) for name in ("memory", "surprise"))
    for arena, (start, memories) in enumerate(zip([0, 12, 0, 0], agent.memories(), strict=True)):
        steps = start + np.flatnonzero(marked[start:, arena])
        assert len(steps) > 1
        assert memories.step.tolist() == (steps - start).tolist()
        assert np.array_equal(memories.frame, frames[steps, arena])
        assert np.array_equal(memories.surprise, surprise[steps, arena])


def test_targets_are_the_weighted_sum_of_the_returns_over_each_number_of_jumps():
    rng, steps, trace = np.random.default_rng(0), 5, 0.6
    futures, weights = rng.normal(size=(steps + 1, 1, 2, 3, 4)), rng.normal(size=(2, 4))
    forbidden, action = (
        rng.integers(3, size=(steps + 1, 1, 1)) == np.arange(3),
        rng.integers(3, size=(steps, 1)),
    )
    evidence, discount = rng.normal(size=(steps, 1, 4)), rng.uniform(0.5, 1, (steps, 1))
    expected = choices(futures, weights, forbidden, action)
    found = targets(
        expected, evidence, discount, np.full((steps, 1, 1), trace), np.zeros((steps, 1), bool), ACTION_GAP
    )

    def value(time, policy):
        allowed = futures[time, 0, policy][~forbidden[time, 0]]
        return max(allowed, key=lambda each: each @ weights[policy])

    for start, policy in np.ndindex(steps, 2):
        decay = np.r_[1, discount[start:, 0].cumprod()]
        gathered = (decay[:-1, None] * evidence[start:, 0]).cumsum(0)
        returns = [each + decay[n] * value(start + n, policy) for n, each in enumerate(gathered, 1)]
        shares = [now - later for now, later in pairwise([*trace ** np.arange(len(returns)), 0])]
        gap = value(start, policy) - futures[start, 0, policy, action[start, 0]]
        assert found[start, 0, policy] == pytest.approx(np.dot(shares, returns) - ACTION_GAP * gap)


@pytest.mark.parametrize(("cost", "kinds"), [(0, 1), (None, 3)])
def test_where_nothing_changes_it_goes_on_to_its_other_actions(saved, frames, cost, kinds):
    agent = with_gate(saved, {"longest": 2}, repetition_cost=cost)
    agent.networks.g_settings = agent.networks.g_settings.model_copy(update={"forbid_reversal": False})
    agent.networks.body = lambda velocity, previous, body=agent.networks.body: body(velocity, 0 * previous)
    seen = played(agent, frames[[0] * 30], restart=20)
    assert len(set(seen["action"])) == kinds
    assert seen["action"][20:].tolist() == seen["action"][:10].tolist(), "a new episode forgets the old"
    assert np.ptp(seen["G/beyond"], axis=0).max() < 0.5, "the prior is no part of G"
