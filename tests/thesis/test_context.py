"""The episodic context."""

import numpy as np
import pytest
import torch

from episodic_aif import load
from episodic_aif.agents.thesis.accumulation import accumulate
from episodic_aif.agents.thesis.context import EMPTY, AttentionReader, kept_rows
from episodic_aif.agents.thesis.rehearsal import Jumps
from episodic_aif.agents.thesis.settings import ContextSettings
from episodic_aif.agents.thesis.subjective import subjective_model
from episodic_aif.memory.episodic import NO_PARENT, EpisodicBank

MOMENTS = 3


def with_context(toy, folder, keeps="surprise", reader="attention"):
    (pillars := folder / "pillars.yaml").write_text(
        "arenas: {0: {items: [{name: Wall, sizes: [{x: 3, y: 6, z: 3}]}]}}"
    )
    context = {"moments": MOMENTS, "keeps": keeps, "reader": reader}
    small = toy({"arena.arenas": str(pillars), "train_tem.context": context})
    return small, small.agent(folder)


@pytest.mark.parametrize(
    ("keeps", "last"),
    [("surprise", [0, 1, 3]), ("change", [0, 2, 3]), ("latest", [3, 4, 5]), ("evenly", [0, 3, 5])],
)
def test_each_way_of_keeping_holds_its_own_moments_and_none_of_an_earlier_episode(keeps, last):
    states = np.float32([0, 1, 9, 2, 3, 8, 0])[:, None]
    arrays = {"mean": states, "log_variance": states, "surprise": np.float32([0, 9, 1, 8, 7, 2, 0])}
    gap = np.array([1, 1, 1, 2, 1, 0, 0])
    bank = EpisodicBank.from_arrays(arrays | {"gap": gap, "actions": np.zeros(6, int)})
    rows = kept_rows(bank, ContextSettings(moments=MOMENTS, keeps=keeps))
    assert rows[[1, 5, 6]].tolist() == [[0, 1, EMPTY], last, [6, EMPTY, EMPTY]]


@pytest.mark.parametrize("kind", ["surprise", "change", "evenly", "latest", "latest lstm"])
def test_training_recalls_just_what_the_agent_did_as_it_played(toy, tmp_path, kind):
    small, agent = with_context(toy, tmp_path, *kind.split())
    with small.experience() as experience:
        bank = accumulate(agent, experience, 40).bank  # which it overruns
    ends = np.flatnonzero(np.roll(bank.parent == NO_PARENT, -1))
    assert len(ends) == len(experience), "no episode should end so soon"
    rows = kept_rows(bank, small.params.train_tem.context)[ends]
    assert [each.surprise.tolist() for each in agent.memories()] == bank.surprise[rows].tolist()

    with torch.inference_mode():
        agent.awareness.posterior.mean[:] = torch.tensor(bank.mean[ends])  # as it was at its last memory
        recalled, _ = agent.awareness.recall(np.arange(len(ends)))
        in_training = Jumps(agent.networks, bank, "first_action").body(ends)[:, -recalled.shape[1] :]
    torch.testing.assert_close(in_training, recalled)


@pytest.mark.parametrize(("moments", "steps"), [(0, 8), (MOMENTS, 50)])
def test_with_a_context_a_spell_of_play_lasts_until_episodes_end(toy, tmp_path, moments, steps):
    (slow := tmp_path / "slow.yaml").write_text("arenas: {0: {timeLimit: 30, items: [{name: Agent}]}}")
    small = toy({"arena.arenas": str(slow), "train_tem.context.moments": moments})
    agent = small.gatherer(subjective_model(small.model(), small.params.train_tem, 0))
    with small.experience() as experience:
        assert accumulate(agent, experience, 4 * 8).steps == 4 * steps


def test_the_reader_ignores_empty_places():
    torch.manual_seed(0)
    reader, state, moments = AttentionReader(4), torch.randn(1, 4), torch.randn(1, 5, 4)
    recalled, attention = reader(state, moments, torch.arange(5)[None] < 2)
    torch.testing.assert_close(recalled, reader(state, moments[:, :2], torch.ones(1, 2, dtype=bool))[0])
    assert (attention[0, :2].sum().item(), attention[0, 2:].tolist()) == (pytest.approx(1), [0, 0, 0])


def test_an_earlier_moment_changes_g_only_with_a_context(toy, tmp_path, saved, frames):
    def g_after(agent, start):
        for step, frame in enumerate([start] * 2 + [frames[2]] * 2):
            agent.act(frame, np.zeros((4, 3)), [step == 0] * 4)
        agent.awareness.body.numpy()[:], agent.precision[:] = 0, 5  # so that the plans before say nothing
        with torch.inference_mode():
            agent._plan(np.arange(4))
        return agent.g.tolist()

    with_context(toy, tmp_path)
    assert g_after(load(tmp_path), frames[0]) != g_after(load(tmp_path), frames[1])
    assert g_after(load(saved), frames[0]) == g_after(load(saved), frames[1])
