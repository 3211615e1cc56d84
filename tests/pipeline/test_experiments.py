"""`agents:` and `suites:`, and what is done again after each kind of edit."""

import shutil

import pytest

import episodic_aif
from episodic_aif import UserError
from episodic_aif.agents.families import SHIPPED
from episodic_aif.stages.jobs import all_jobs
from episodic_aif.stages.params import Params
from episodic_aif.stages.plan import plans

ARENA = "!ArenaConfig\narenas:\n  0: !Arena\n    timeLimit: 10\n    items:\n    - !Item {name: GoodGoal}\n"
POLICY = """
from choice import ACTION

class Policy:
    def __init__(self, seed): ...
    def act(self, frames, velocity, first): return [ACTION] * len(frames)
"""
TOY = """
import gymnasium, numpy

class Toy(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, 255, (24, 40, 3), numpy.uint8)
    action_space = gymnasium.spaces.Discrete(3, start=-1)

    def reset(self, *, seed=None, options=None):
        return numpy.zeros((24, 40, 3), numpy.uint8), {}

    def step(self, action):
        assert self.action_space.contains(action)
        return self.reset()[0], 1.0, False, False, {}

gymnasium.registry.pop("Toy-v0", None)
gymnasium.register("Toy-v0", Toy)
"""
FILES = {"train/a.yaml": ARENA, "test/a.yaml": ARENA, "policy.py": POLICY, "choice.py": "ACTION = 0"}
OWN_TASK = {
    "agents": {"tem-value": None, "mine": {"like": "policy.py:Policy"}},
    "suites": {"random": None, "mazes": {"arenas": "test"}},
    "train_value.task.arenas": "train",
}
RESCORED = ["tem-value-0/random", "tem-value-0/mazes"]


def test_each_edit_repeats_what_read_it_and_nothing_else(new_project, project_in, done, tmp_path):
    project = new_project(OWN_TASK).write(FILES)

    def after(files):
        """The jobs that are done. DVC would start their stages only if the plan has changed."""
        before = project.outputs("plan")
        planned = project.write(files).run("plan").outputs("plan")
        project.score()
        jobs = done.take()
        assert bool(jobs) == (planned != before)
        return jobs

    project.run("plan").score()
    assert done.take() == ["train_value-0", *RESCORED, "mine-0/random", "mine-0/mazes"]
    assert sorted(project.outputs("agents")) == ["tem-value-0/value_agent.json", "tem-value-0/weights.npz"]

    first = project.outputs("agents")
    assert after({"train/a.yaml": ARENA.replace("GoodGoal}", "Wall}")}) == ["train_value-0", *RESCORED]
    assert project.outputs("agents") != first
    assert after({"train/b.yaml": ARENA}) == ["train_value-0", *RESCORED]
    assert after({"test/a.yaml": ARENA.replace("10", "12")}) == ["tem-value-0/mazes", "mine-0/mazes"]
    assert after({"choice.py": "ACTION = 2 - 1"}) == ["mine-0/random", "mine-0/mazes"]
    assert after({"choice.py": "ACTION = (2-1)  # left", "train/b.yaml": f"# Mine\n{ARENA}\n"}) == []

    project = project_in(shutil.move(project.folder, tmp_path / "moved"))
    assert after({}) == []
    (project.folder / "train").rename(project.folder / "lessons")
    project.change({"train_value.task.arenas": "lessons"})
    assert after({}) == []


def test_a_file_that_is_edited_during_a_job_is_not_taken_as_read(new_project, monkeypatch):
    project = new_project(OWN_TASK).write(FILES)
    edit = {"train/a.yaml": ARENA.replace("Good", "Bad")}
    monkeypatch.setattr("episodic_aif.agents.value.stages.train_value", lambda *_: project.write(edit))
    with pytest.raises(UserError, match="changed meanwhile"):
        project.run("train_value")
    assert not list(project.folder.glob("checkpoints/*/*/finished"))


def test_an_agent_may_write_a_file_that_it_names(new_project):
    noting = POLICY.replace("seed): ...", "seed): open('notes.txt', 'a').write('loaded')")
    project = new_project({"agents": {"mine": {"like": "policy.py:Policy"}}}).write(
        FILES | {"policy.py": noting}
    )
    assert project.score().read("evaluate/mine-0/random/result.json")["steps"] == 40
    assert (project.folder / "notes.txt").exists()


def test_agents_share_the_jobs_in_which_they_do_not_differ(tmp_path):
    agents = {
        "prb-mcts": None,
        "deeper": {"like": "prb-mcts", "change": {"mcts.loops": 60}},
        "uniform": {"like": "deeper", "change": {"replay": {"alpha": 0}}},
        "uniform-mpc": {"like": "prb-mpc", "change": {"replay.alpha": 0}, "suites": ["maps"]},
        "pretrained": None,
    }
    suites = {"random": None, "maps": None, "dark": {"report": False}}
    jobs = all_jobs(Params().changed({"agents": agents, "suites": suites}), tmp_path)
    folders = {stage: [folder.name for folder in each] for stage, each in jobs.items() if each}
    assert folders.pop("evaluate") == [f"{name}-0" for name in agents]
    assert folders == {
        "collect": ["0"],
        "pretrain_prb": ["0", "uniform-0"],
        "report": ["report"],
        "discrete": ["discrete"],
    }
    played = {job.agent.name: job for job in jobs["evaluate"].values()}
    assert [job.inputs["pretrain_prb"].name for job in played.values() if job.inputs] == [
        "0",
        "0",
        "uniform-0",
        "uniform-0",
    ]
    assert played["uniform"].params.mcts.loops == 60
    assert (list(played["uniform"].parts), list(played["uniform-mpc"].parts)) == (
        ["random", "maps"],
        ["maps"],
    )


def test_training_carries_on_from_a_saved_or_a_listed_agent(new_project, done):
    agents = {
        "longer": {"like": "tem-value", "start_from": "tem-value", "change": {"train_value.steps": 60}},
        "tem-value": None,
        "tuned": {"like": "tem-value", "start_from": "saved"},
        "as-saved": {"like": "saved"},
    }
    project = new_project({"agents": agents})
    shutil.copytree(SHIPPED["pretrained"], project.folder / "saved")
    project.score()
    steps = [project.read(f"evaluate/{name}-0/agent.json")["train_steps"] for name in agents]
    assert steps == [100, 40, 50_040, 50_000]
    tags = {run.info.run_name: run.data.tags["agent"] for run in project.runs("train_value")}
    assert tags == {
        "train_value-0": "tem-value",
        "train_value-longer-0": "longer",
        "train_value-tuned-0": "tuned",
    }

    done.clear()
    shutil.copytree(project.folder / "outputs/agents/longer-0", project.folder / "saved", dirs_exist_ok=True)
    project.score()
    assert done.take() == ["train_value-tuned-0", "tuned-0/random", "as-saved-0/random"]


def test_a_thesis_agent_carries_on_from_a_stages_folder_with_its_weights(new_project):
    project = new_project({"agents": ["online-mpc"], "pretrain.updates": 10, "arena.rules": 2020}).score()
    saved = shutil.copytree(project.folder / "outputs/pretrain_online/0", project.folder / "saved")
    still = {"pretrain.transition_learning_rate": 1e-12}
    project.change(
        {"agents": {"more": {"like": "online-mpc", "start_from": "saved", "change": still}}}
    ).score()
    first, second = map(episodic_aif.load, (saved, project.folder / "outputs/agents/more-0"))
    assert second.train_steps == 2 * first.train_steps == 400
    assert second.learned_rules == "2020"
    for before, after in zip(
        *(agent.networks.transition.parameters() for agent in (first, second)), strict=True
    ):
        assert after.allclose(before, atol=1e-6)
    with pytest.raises(UserError, match="other sizes"):
        project.change({"model.state_size": 4}).score()


def test_an_environment_beside_params_is_learned_scored_and_watched_for_edits(new_project):
    project = new_project({"agents": ["tem-value"], "train_value.task.gymnasium_id": "toy_envs:Toy-v0"})
    for text, reward in ((TOY, 40), (TOY.replace("1.0", "-2.0"), -80)):
        project.write({"toy_envs.py": text}).score()
        assert project.read("evaluate/tem-value-0/toy_envs%3AToy-v0/result.json")["reward"] == reward
    suites = project.read("evaluate/tem-value-0/agent.json")["suites"]
    assert suites == ["toy_envs:Toy-v0", "toy_envs:Toy-v0 at random"]


@pytest.mark.parametrize(
    ("agents", "message"),
    [
        ({"tem-valu": None}, r"agents\.tem-valu: no agent .*did you mean tem-value"),
        ({"a": {"like": "b"}, "b": {"like": "a"}}, "a -> b -> a"),
        ({"a": {"like": "ppo", "change": {"train_ppo.step": 1}}}, r"agents\.a\.change: .*train_ppo\.steps"),
        ({"a": {"like": "ppo", "change": {"train_value.steps": 1}}}, "no effect on ppo"),
        ({"pretrained": {"change": {"train_value.search.jumps": 0}}}, "no effect on pretrained"),
        ({"ppo": {"start_from": "pretrained"}}, "another kind of agent"),
        ({"follower": {"start_from": "pretrained"}}, "no training that could carry on"),
        ({"tem-value": {"start_from": "outputs/agents/tem-value-0"}}, "each run rewrites outputs/"),
        ({"random": {"suites": ["dark"]}}, "no suite 'dark'"),
        ({"a": {"like": "policy.py:make"}}, r"agents\.a: there is no policy\.py"),
        ({"a": {"like": "random", "reads": ["model.zip"]}}, r"model\.zip does not exist"),
        ({"ppo": {"change": {"train_ppo.task.arenas": "lost"}}}, r"train_ppo\.task\.arenas: .*lost"),
    ],
)
def test_a_wrong_experiment_is_refused_before_any_work(agents, message, tmp_path):
    with pytest.raises(UserError, match=message):
        plans(Params().changed({"agents": agents}), tmp_path)
