import json

import numpy as np
import pytest
from PIL import Image

import episodic_aif
from episodic_aif import UserError
from episodic_aif.agents.families import SHIPPED
from episodic_aif.arena.files import dump_arena
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.evaluation import evaluate
from episodic_aif.evaluation.watch import record_episode

CHOICE = ArenaConfig(
    (
        Arena(
            (
                Item("Agent", ((20, 0, 5),), (0,)),
                Item("Wall", ((20, 0, 12),), (0,), ((2, 2, 1),), ((153, 153, 153),)),
                Item("GoodGoal", ((15, 0, 20),), sizes=((2, 2, 2),)),
                Item("BadGoal", ((25, 0, 20),), sizes=((2, 2, 2),)),
            ),
            time_limit=250,
        ),
    )
)


@pytest.fixture(scope="module")
def choice(tmp_path_factory):
    file = tmp_path_factory.mktemp("arenas") / "choice.yaml"
    file.write_text(dump_arena(CHOICE))
    return str(file)


@pytest.mark.parametrize("rules", ["2019", "2020", "current"])
def test_it_eats_what_it_prefers_under_every_set_of_rules(choice, rules):
    usual = evaluate("navigator", choice, rules=rules).totals()
    contrary = evaluate("navigator", choice, rules=rules, prefer={"green": -1, "red": 1}).totals()
    assert (usual["green"], usual["red"], contrary["green"], contrary["red"]) == (1, 0, 0, 1)


def test_a_saved_copy_keeps_its_preferences_and_plays_the_same(choice, tmp_path):
    episodic_aif.load("navigator", prefer={"green": -1, "red": 1}).save(tmp_path)
    copy = evaluate(str(tmp_path), choice, rules="2019").totals()
    assert copy == evaluate("navigator", choice, rules="2019", prefer={"green": -1, "red": 1}).totals()
    assert sum(file.stat().st_size for file in SHIPPED["navigator"].iterdir()) < 10e6
    card = json.loads((tmp_path / "navigator.json").read_text())
    (tmp_path / "navigator.json").write_text(json.dumps(card | {"mind": {"decay": 7}}))
    with pytest.raises(UserError, match=r"navigator\.json is damaged"):
        episodic_aif.load(tmp_path)


def test_it_records_its_memories_and_the_terms_of_g(choice):
    steps = evaluate("navigator", choice, rules="2019", record=True).steps
    assert steps["memory"][0]
    assert 0 < steps["memory"].mean() < 0.5
    assert steps["G/outcomes"][-1].max() < -1


def test_wrong_senses_get_a_message():
    agent, first = episodic_aif.load("navigator"), np.ones(1, bool)
    with pytest.raises(UserError, match="sees 84x84 frames, not 32x32"):
        agent.act(np.zeros((1, 32, 32, 3), np.uint8), np.zeros((1, 3)), first, reward=np.zeros(1))
    with pytest.raises(UserError, match="must be finite"):
        agent.act(np.zeros((1, 84, 84, 3), np.uint8), np.full((1, 3), np.nan), first, reward=np.zeros(1))


def test_no_velocity_leads_it_off_its_map():
    agent, frames = episodic_aif.load("navigator"), np.full((1, 84, 84, 3), 120, np.uint8)
    for step in range(30):
        agent.act(frames, np.array([[300.0 * step, 0, 500.0 * step]]), [step == 0], reward=np.zeros(1))
    assert np.abs(agent.beliefs()["pose"][0, ::2]).max() == 56


def test_watching_shows_the_map_filling_in(tmp_path):
    agent = episodic_aif.load("navigator", rules="2019")
    record_episode(agent, CHOICE, tmp_path / "episode.gif", seed=0, steps=20, rules="2019")
    with Image.open(tmp_path / "episode.gif") as animation:
        first = np.array(animation.convert("RGB"))[:260, -320:]
        animation.seek(animation.n_frames - 1)
        assert (np.array(animation.convert("RGB"))[:260, -320:] != first).any(2).mean() > 0.005
