from contextlib import closing

import gymnasium
import numpy as np
import pytest
import torch

from episodic_aif import UserError, load
from episodic_aif.agents.store import check_knows_arenas
from episodic_aif.agents.value.consolidation import Lessons
from episodic_aif.agents.value.learner import ValueLearner, plan_rounds
from episodic_aif.agents.value.settings import ValueSettings
from episodic_aif.training.task_settings import TaskSettings
from episodic_aif.training.tasks import open_task, play_task
from episodic_aif.training.trainer import fit

torch.set_num_threads(1)


class Lamp(gymnasium.Env):
    """A lamp is lit on the left or the right. Action 5 picks the left and 6 the right."""

    action_space = gymnasium.spaces.Discrete(2, start=5)
    observation_space = gymnasium.spaces.Box(0, 255, (10, 20, 3), np.uint8)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side = self.np_random.integers(2)
        self.frame = np.full((10, 20, 3), 40, np.uint8)
        self.frame[4:6, 10 * self.side : 10 * self.side + 5] = (250, 0, 250)
        return self.frame, {}

    def step(self, action):
        return self.frame.copy(), float(action == 5 + self.side), True, False, {}


gymnasium.register("Lamp-v0", Lamp, disable_env_checker=True)
LAMP = TaskSettings(gymnasium_id="Lamp-v0", action_repeat=1, endless=False)


class Journal:
    def __init__(self, stop_at=None):
        self.stop_at = stop_at

    def log_metrics(self, values, step):
        if step == self.stop_at:
            raise InterruptedError

    def flush(self):
        pass


def train(settings, folder, stop_at=None, start=None, validated=True):
    def validate(policy, train_steps):
        return {"train_steps": train_steps, **play_task(policy, settings.task, 20, 1)}

    with closing(open_task(settings.task, settings.task.side_by_side, 0)) as task:
        learner = ValueLearner(settings, task, 0, validate if validated else None, start)
        fit(learner, Journal(stop_at), folder / "last.ckpt", 0 if stop_at else 1e9, "cpu", "test")
    return learner


def test_rounds_cover_the_steps_and_stop_at_every_validation():
    rounds = plan_rounds(ValueSettings())
    assert [20 * rows for rows, _, validated in rounds.values() if validated] == list(
        range(2500, 50_001, 2500)
    )
    assert sum(updates for _, updates, _ in rounds.values()) == 5000


def test_it_learns_a_gymnasium_task_and_is_the_same_once_saved(tmp_path):
    agent = train(ValueSettings(steps=700, updates_per_step=0.15, task=LAMP), tmp_path).agent()
    agent.save(tmp_path)
    loaded = load(tmp_path)
    for each in (agent, loaded):
        assert play_task(each.decide, LAMP, 50, 1)["reward"] == 50
    assert np.array_equal(agent.terms, loaded.terms)
    assert loaded.train_steps == 700
    with pytest.raises(UserError, match="knows no outcome green"):
        loaded.prefer({"green": 1})
    with pytest.raises(UserError, match="cannot play in an arena"):
        check_knows_arenas(loaded)


@pytest.mark.parametrize(
    "model", [{}, {"context": "episodic", "action_codes": 2, "separate_jump_model": True}]
)
def test_a_stopped_run_resumes_exactly(tmp_path, model):
    task = TaskSettings(arenas="dark", side_by_side=2)
    settings = ValueSettings(
        steps=180, validate_every=60, updates_per_step=0.2, batch_size=8, task=task, model=model
    )
    whole = train(settings, tmp_path / "whole")
    with pytest.raises(InterruptedError):
        train(settings, tmp_path, stop_at=30)
    assert (tmp_path / "last.ckpt").exists()
    resumed = train(settings, tmp_path)
    assert whole.explorer.stream.dark.any()
    assert (resumed.curve, resumed.history) == (whole.curve, whole.history)
    for name, weights in whole.average.state_dict().items():
        assert torch.equal(weights, resumed.average.state_dict()[name]), name


@pytest.mark.parametrize(("endless", "discount"), [(True, ValueSettings().discount), (False, 0)])
def test_g_runs_on_past_an_episode_s_end_only_in_an_endless_task(tmp_path, endless, discount):
    task = LAMP.model_copy(update={"endless": endless})
    lessons = Lessons(*train(ValueSettings(steps=50, batch_size=8, task=task), tmp_path)._lessons)
    assert lessons.discount.numpy() == pytest.approx(discount)


def test_a_task_that_is_always_black_trains_to_finite_weights(tmp_path, monkeypatch):
    black = np.zeros(Lamp.observation_space.shape, np.uint8)
    monkeypatch.setattr(Lamp, "reset", lambda *_, **__: (black, {}))
    monkeypatch.setattr(Lamp, "step", lambda *_: (black, 1.0, False, False, {}))
    learner = train(ValueSettings(steps=300, batch_size=8, task=LAMP), tmp_path)
    assert all(weights.isfinite().all() for weights in learner.average.state_dict().values())


def test_a_gymnasium_run_resumes_with_new_episodes(tmp_path, monkeypatch):
    settings = ValueSettings(steps=400, batch_size=8, task=LAMP)
    with pytest.raises(InterruptedError):
        train(settings, tmp_path, stop_at=30)
    saved = torch.load(tmp_path / "last.ckpt", weights_only=True)["stream"]
    rows, taken, step = len(saved["action"]) - 1, [], Lamp.step
    monkeypatch.setattr(Lamp, "step", lambda lamp, action: taken.append(action) or step(lamp, action))
    stream = train(settings, tmp_path, validated=False).explorer.stream
    assert (rows, stream.rows, len(taken)) == (25, 40, 150)
    assert np.array_equal(stream.frames[:rows], saved["frames"][:rows])
    changed = (stream.frames[rows] != saved["frames"][rows].numpy()).any((1, 2, 3))
    assert changed.any()
    assert np.array_equal(stream.truncated[rows - 1], changed)


def test_it_trains_with_all_nine_actions(tmp_path):
    settings = ValueSettings(steps=520, batch_size=8, updates_per_step=0.02, task={"actions": "full"})
    learner = train(settings, tmp_path)
    learner.agent().save(tmp_path)
    agent, stream = load(tmp_path), learner.explorer.stream
    assert (agent.actions, len(np.unique(stream.action))) == ("full", 9)
    terms = []
    for frames in (stream.frames[0], stream.frames[0, :, :, ::-1]):
        agent.act(frames, np.zeros((10, 3)), np.ones(10, bool))
        terms.append(agent.terms)
    assert terms[1][:, [0, 2, 1, 3, 5, 4, 6, 8, 7]] == pytest.approx(terms[0], abs=1e-5)
    assert np.abs(terms[0][:, 4] - terms[0][:, 5]).max() > 1e-4


def test_it_carries_on_from_a_saved_agent_without_forgetting(tmp_path):
    start = load("pretrained")
    learner = train(ValueSettings(steps=600), tmp_path, start=start)
    agent, known = learner.agent(), int(start.model.palette.size)
    assert agent.train_steps == learner.curve[-1]["train_steps"] == 50_600
    assert torch.equal(agent.model.palette.colours[:known], start.model.palette.colours[:known])
    assert not torch.equal(agent.model.mixing, start.model.mixing)
    assert learner.explorer.stream.outcomes[:25, :, :2].sum() >= 6  # random actions eat about one
    assert play_task(agent.decide, TaskSettings(), 5000, 0)["reward"] > 400


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": {"hidden_size": 64}}, "built with model.hidden_size: 128"),
        ({"task": {"actions": "full"}}, "has 3 actions .* this task has 9"),
        ({"task": LAMP}, "the outcomes reward"),
    ],
)
def test_an_agent_that_cannot_fit_is_refused(tmp_path, change, message):
    with pytest.raises(UserError, match=message):
        train(ValueSettings(steps=20, **change), tmp_path, start=load("pretrained"))
