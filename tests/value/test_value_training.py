from contextlib import closing

import gymnasium
import numpy as np
import pytest
import torch

from episodic_aif import UserError
from episodic_aif.agents.store import check_knows_arenas
from episodic_aif.agents.value.agent import ValueAgent
from episodic_aif.agents.value.consolidation import Lessons
from episodic_aif.agents.value.learner import ValueLearner, plan_rounds
from episodic_aif.agents.value.settings import TaskSettings, ValueSettings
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


def train(settings, folder, stop_at=None):
    def validate(agent):
        return play_task(agent.decide, settings.task, 20, 1)

    with closing(open_task(settings.task, settings.task.side_by_side, 0)) as task:
        learner = ValueLearner(settings, task, 0, validate)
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
    loaded = ValueAgent.load(tmp_path)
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


def test_a_gymnasium_run_resumes_with_new_episodes(tmp_path):
    settings = ValueSettings(steps=400, batch_size=8, task=LAMP)
    with pytest.raises(InterruptedError):
        train(settings, tmp_path, stop_at=30)
    assert train(settings, tmp_path).agent().train_steps == 400


def test_a_folder_of_arenas_is_played_in_full(tmp_path):
    for name in ("GoodGoal", "BadGoal"):
        (tmp_path / f"{name}.yaml").write_text(
            f"""!ArenaConfig
arenas:
  0: !Arena
    timeLimit: 100
    items:
    - !Item {{name: Agent, positions: [!Vector3 {{x: 20, y: 0, z: 20}}], rotations: [0]}}
    - !Item
      name: {name}
      positions: [!Vector3 {{x: 20, y: 0, z: 23}}]
      sizes: [!Vector3 {{x: 2, y: 2, z: 2}}]
"""
        )
    totals = play_task(
        lambda frames, *_: np.zeros(len(frames), int), TaskSettings(arenas=str(tmp_path)), 100, 0
    )
    assert min(totals["green"], totals["red"]) > 2


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"arenas": "no-such-folder"}, "cannot read"),
        ({"gymnasium_id": "NoSuchThing-v0"}, "cannot make"),
        ({"gymnasium_id": "Pendulum-v1"}, "discrete actions"),
        ({"gymnasium_id": "Lamp-v0", "gymnasium_options": {"colour": 1}}, "cannot make"),
        ({"gymnasium_id": "Lamp-v0", "gymnasium_turns": (0, 2)}, "two different actions"),
    ],
)
def test_an_unusable_task_is_refused(task, message):
    with pytest.raises(UserError, match=message):
        open_task(TaskSettings(**task), 1, 0)
