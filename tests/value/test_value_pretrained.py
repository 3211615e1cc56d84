import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image

from episodic_aif import UserError, load
from episodic_aif.agents.families import SHIPPED
from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.interface import COLOURS, LEFT, RIGHT
from episodic_aif.arena.suites import dark_arena, random_arena
from episodic_aif.evaluation.watch import PANEL, record_episode
from episodic_aif.training.task_settings import TaskSettings
from episodic_aif.training.tasks import play_task

torch.set_num_threads(1)
STEPS, PRETRAINED = 5000, SHIPPED["pretrained"]


def play(agent, arenas="random"):
    return play_task(agent.decide, TaskSettings(arenas=arenas), STEPS, 0)


def start(count):
    observation = open_arenas([random_arena()] * count, seed=0).reset()
    return observation.frames, observation.velocity, np.ones(count, bool)


def test_it_is_small_and_scores_well():
    assert sum(file.stat().st_size for file in PRETRAINED.iterdir()) < 5e6
    assert play(load("pretrained"))["reward"] > 0.08 * STEPS


@pytest.mark.parametrize("colour", ["green", "red"])
def test_it_takes_new_preferences(colour):
    totals = play(load("pretrained", dict.fromkeys(COLOURS, -1) | {colour: 1}))
    assert totals[colour] >= max(15, 0.9 * sum(map(totals.get, COLOURS)))


def test_it_avoids_a_colour_under_preferences_that_it_never_trained_on():
    totals = play(load("pretrained", {"green": -2, "yellow": 0.5, "red": 1}))
    assert totals["red"] > 10 * max(1, totals["green"])


def test_imagination_carries_it_through_the_dark():
    blind = load("pretrained")
    blind.behaviour = blind.behaviour.model_copy(update={"imagine_in_the_dark": False})
    assert play(load("pretrained"), "dark")["reward"] > max(0.04 * STEPS, 1.3 * play(blind, "dark")["reward"])


def test_it_never_undoes_a_turn():
    agent, taken = load("pretrained"), []
    frames, velocity, first = start(4)
    for decision in range(6):  # the world flips at each decision, which begs for the opposite turn
        taken.append(agent.decide(frames[:, :, :: (-1) ** decision], velocity, first & (decision == 0)))
    pairs = set(zip(np.ravel(taken[:-1]), np.ravel(taken[1:]), strict=True))
    assert {LEFT, RIGHT} & set(np.ravel(taken))
    assert not pairs & {(LEFT, RIGHT), (RIGHT, LEFT)}


def test_a_mirrored_view_has_mirrored_terms():
    agent, (frames, velocity, first) = load("pretrained"), start(8)
    agent.act(frames, velocity, first)
    terms = agent.terms
    agent.act(frames[:, :, ::-1], velocity, first)
    assert agent.terms[:, [0, 2, 1]] == pytest.approx(terms, abs=1e-4)
    assert np.abs(terms[:, LEFT] - terms[:, RIGHT]).max() > 0.01


@pytest.mark.parametrize(("size", "speed", "message"), [(8, 0, "at least 16"), (32, np.nan, "finite")])
def test_unusable_senses_are_refused(size, speed, message):
    with pytest.raises(UserError, match=message):
        load("pretrained").act(np.zeros((1, size, size, 3), np.uint8), np.full((1, 3), speed), [True])


def test_a_damaged_agent_is_refused(tmp_path):
    folder = shutil.copytree(PRETRAINED, tmp_path / "agent")
    card = json.loads((folder / "value_agent.json").read_text())
    card["model"]["state_size"] += 1
    (folder / "value_agent.json").write_text(json.dumps(card))
    with pytest.raises(UserError, match=r"weights\.npz is damaged"):
        load(folder)


def test_its_beliefs_explain_its_actions():
    agent, (frames, velocity, first), recorded = load("pretrained"), start(8), []
    for step, view in enumerate([frames] * 4 + [np.roll(frames, 1, axis=0)]):
        action = agent.act(view, velocity, first & (step == 0))
        recorded.append(agent.beliefs())
        if step == 0:
            g = sum(value for name, value in recorded[0].items() if name.startswith("G/"))
            assert action.tolist() == g.argmin(1).tolist()
    decided, surprise, memory = (
        np.array([each[name] for each in recorded]) for name in ("decided", "surprise", "memory")
    )
    assert decided.all(1).tolist() == [True, False, True, False, True]
    assert not surprise[[0, 1, 3]].any()
    assert np.median(surprise[4]) > 2 * np.median(surprise[2]) > 0
    assert memory[0].all()
    assert np.array_equal(memory[2], surprise[2] > agent.behaviour.jumps.threshold)
    assert memory[4].sum() > memory[2].sum()


def test_acting_imports_nothing_that_only_training_and_reports_need():
    program = (
        "import sys, numpy, episodic_aif\n"
        "episodic_aif.load('pretrained').act(numpy.zeros((1, 32, 32, 3), 'uint8'), [[0, 0, 0]], [True])\n"
        "print(*sys.modules)"
    )
    imported = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "torch" in imported
    assert not imported & {
        "pytorch_lightning",
        "mlflow",
        "pandas",
        "matplotlib",
        "scipy",
        "stable_baselines3",
    }


def test_watch_shows_its_mind(tmp_path):
    record_episode(load("pretrained"), dark_arena(), tmp_path / "episode.gif", seed=0, steps=14)
    with Image.open(tmp_path / "episode.gif") as animation:
        first = np.array(animation.convert("RGB"))
        animation.seek(animation.n_frames - 1)
        last = np.array(animation.convert("RGB"))
    assert first.shape[1] == 3 * PANEL
    assert (first != last)[:, 2 * PANEL :].any()
