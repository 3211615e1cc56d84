"""Goals as pictures."""

from unittest.mock import Mock

import numpy as np
import pytest
import torch
from PIL import Image

from episodic_aif import UserError, load
from episodic_aif.agents.goal_pictures import read_pictures
from episodic_aif.agents.thesis import goal
from episodic_aif.evaluation import evaluate
from episodic_aif.stages.params import Params
from episodic_aif.stages.plan import plans


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(goal, "UPDATES", 3)


@pytest.fixture
def folder(tmp_path, frames):
    (folder := tmp_path / "my goal").mkdir()
    Image.fromarray(frames[0, 0]).save(folder / "a.png")
    Image.fromarray(frames[0, 1].repeat(4, 0).repeat(4, 1)).convert("RGBA").save(folder / "b.PNG")
    (folder / "notes.txt").write_text("two views")
    (folder / "._a.png").write_text("what macOS leaves behind")
    return folder


def test_an_array_a_file_and_a_folder_give_the_same_pictures(folder, frames):
    wide = np.pad(frames[0, 0], ((0, 0), (4, 4), (0, 0)))
    for one in (frames[0, 0], frames[0, :1], wide, folder / "a.png", str(folder / "a.png")):
        assert np.array_equal(read_pictures(one, 8), frames[0, :1])
    assert np.array_equal(read_pictures(folder, 8), frames[0, :2])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("none.png", "No such file"),
        ("notes.txt", "no whole PNG"),
        ("torn.png", "torn.png"),
        ("empty", "no pictures"),
    ],
)
def test_a_bad_file_is_named(folder, name, message):
    (folder / "torn.png").write_bytes((folder / "a.png").read_bytes()[:100])
    (folder / "empty").mkdir()
    with pytest.raises(UserError, match=message):
        read_pictures(folder / name, 8)


@pytest.mark.parametrize(
    "pictures",
    [np.zeros((8, 8, 3)), *(np.zeros(shape, np.uint8) for shape in [(8, 8), (0, 8, 8, 3), (3, 8, 8)])],
)
def test_a_bad_array_is_named(pictures):
    with pytest.raises(UserError, match=r"uint8 \[K, H, W, 3\]"):
        read_pictures(pictures, 8)


def g_of(agent, frames):
    agent.act(frames[1], np.zeros((4, 3)), [True] * 4)
    return agent.g.tolist()


def test_a_goal_takes_the_place_of_the_preferences_and_changes_no_model(saved, folder, frames):
    plain, aimed, other = (load(saved, goal=each) for each in (None, frames[0, :2], frames[0, 2]))
    assert g_of(load(saved, goal=folder), frames) == g_of(aimed, frames) != g_of(other, frames)
    assert g_of(aimed, frames) != g_of(plain, frames)
    torch.testing.assert_close(aimed.networks.state_dict(), plain.networks.state_dict(), rtol=0, atol=0)


def test_new_preferences_take_the_place_of_a_goal(saved, frames):
    (aimed := load(saved, goal=frames[0])).prefer({"red": 1})
    assert g_of(aimed, frames) == g_of(load(saved, prefer={"red": 1}), frames)


def test_an_agent_is_saved_with_its_new_preferences(saved, frames, tmp_path):
    (agent := load(saved, prefer={"green": -1, "yellow": -1, "red": 1})).save(tmp_path)
    assert g_of(load(tmp_path), frames) == g_of(agent, frames)


def test_saving_would_lose_a_goal_and_is_refused(saved, frames, tmp_path):
    with pytest.raises(UserError, match="a goal is not saved"):
        load(saved, goal=frames[0]).save(tmp_path)


def test_a_suite_hands_its_goal_to_the_agent(saved, folder, frames, monkeypatch):
    monkeypatch.setattr("episodic_aif.agents.thesis.agent.Goal", learn := Mock(wraps=goal.Goal))
    assert evaluate(saved, steps=4, goal=folder).totals()["steps"] == 4
    assert np.array_equal(learn.call_args.args[2], frames[0, :2])


def test_an_agent_that_cannot_follow_a_goal_says_so(saved, frames, tmp_path):
    (forgetful := load(saved)).experience = None
    forgetful.save(tmp_path)
    for agent, more, message in (
        (saved, {"prefer": {"red": 1}}, "not both"),
        ("follower", {}, "cannot be given a goal"),
        (tmp_path, {}, "kept no experience"),
    ):
        with pytest.raises(UserError, match=message):
            load(agent, goal=frames[0], **more)


def test_a_changed_picture_repeats_the_evaluation_and_no_training(folder, frames):
    params = Params().changed(
        {"agents": ["tem-mcts"], "suites": {"there": {"arenas": "random", "goal": folder.name}}}
    )
    before = plans(params, folder.parent)
    assert plans(params, folder.parent) == before
    Image.fromarray(frames[1, 0]).save(folder / "a.png")
    after = plans(params, folder.parent)
    assert {stage for stage in before if before[stage] != after[stage]} - {"report"} == {"evaluate"}
    folder.rename(folder.with_name("moved"))
    with pytest.raises(UserError, match=r"suites\.there\.goal: my goal does not exist"):
        plans(params, folder.parent)
