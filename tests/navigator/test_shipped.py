import json

import numpy as np
import pytest
from PIL import Image

import episodic_aif
from episodic_aif import UserError
from episodic_aif.agents.families import SHIPPED
from episodic_aif.arena import tasks
from episodic_aif.arena.embedded import EmbeddedArenas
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
    assert steps["memory"][1]
    assert 0 < steps["memory"].mean() < 0.4
    assert steps["G/green"][-1].max() < -0.7
    assert steps["habit"].sum(1) == pytest.approx(1, abs=1e-4)


def test_the_terms_that_it_reports_are_those_that_it_acts_on(choice):
    """With next to no habit, it takes the action whose terms add up to least."""
    agent = episodic_aif.load("navigator", rules="2019")
    mind = agent.card.mind.model_copy(update={"precision": 1e7})
    agent.card = agent.card.model_copy(update={"mind": mind})
    steps = evaluate(agent, choice, rules="2019", record=True).steps
    g = sum(steps[name] for name in steps if name.startswith("G/"))[steps["decided"]]
    assert len(g) > 5
    assert (g.argmin(1) == steps["action"][steps["decided"]]).all()


@pytest.mark.parametrize("rules", ["2019", "2020"])
def test_it_plays_the_same_whether_or_not_it_is_told_the_rules(choice, rules):
    told, untold = (
        evaluate(episodic_aif.load("navigator", rules=said), choice, rules=rules).totals()
        for said in (rules, None)
    )
    assert (told["green"], told["reward"], told["steps"]) == (1, untold["reward"], untold["steps"])


def test_put_back_in_a_room_it_knows_it_and_finds_the_food_sooner():
    rooms = [tasks.generate("second-visit", seed, 0.5) for seed in range(6)]
    agent = episodic_aif.load("navigator", rules="2019")
    arenas = EmbeddedArenas(rooms, seed=0, resolution=84, rules="2019")
    steps, recalled = np.zeros((2, len(rooms), 2))
    playing, seen, reward = np.ones(len(rooms), bool), arenas.reset(), np.zeros(len(rooms))
    while playing.any():
        actions = agent.act(seen.frames, seen.velocity, np.full(len(rooms), not steps.any()), reward=reward)
        at = np.flatnonzero(playing), arenas.playing()[playing]
        steps[at] += 1
        recalled[at] = agent.beliefs()["recalled"][playing]
        step = arenas.step(actions, playing)
        playing, seen, reward = playing & ~step.ended, step.observation, step.reward
        agent.retire(~playing)
    returned = steps[:, 1] > 0
    assert returned.sum() >= 4
    assert not recalled[:, 0].any()
    assert recalled[returned, 1].mean() >= 0.6
    assert steps[returned, 1].sum() < steps[returned, 0].sum()


def test_a_visits_row_says_which_visit_it_recalled(tmp_path):
    (tmp_path / "rooms.yaml").write_text(dump_arena(tasks.generate("second-visit", 1, 0.2)))
    played = evaluate("navigator", str(tmp_path / "rooms.yaml"), rules="2019", record=True)
    assert played.visits["recalled"].tolist() == [0, 1]
    assert (
        played.steps["believed_visit"][[0, -1]].tolist() == played.steps["visit"][[0, -1]].tolist() == [1, 2]
    )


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
