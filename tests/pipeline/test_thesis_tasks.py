"""The thesis's agents on a user's task, from params.yaml to the report."""

from pathlib import Path

import pytest

import episodic_aif
from episodic_aif import UserError
from episodic_aif.evaluation import evaluate
from episodic_aif.stages.params import load_params

ARENA = "!ArenaConfig\narenas:\n  0: !Arena\n    timeLimit: 6\n    items:\n    - !Item {name: GoodGoal}\n"
BRIEFLY = {"pretrain.updates": 4, "train_tem": {"updates": 2, "steps_per_update": 20, "rounds": 1}}


@pytest.mark.parametrize(
    ("agents", "task", "readers"),
    [
        (["tem-value", "follower"], "arena.arenas", "online-mpc, prb-mpc, prb-mcts, tem-mcts"),
        (["tem-mcts"], "train_value.task.arenas", "tem-value"),
        (["tem-value", "prb-mpc"], "arena.arenas", None),
    ],
)
def test_a_task_that_no_listed_agent_learns_gets_a_warning(new_project, capsys, agents, task, readers):
    new_project({"agents": agents, task: "dark"}).run("plan")
    warnings = [line for line in capsys.readouterr().err.splitlines() if "warning" in line]
    expected = f"eaif: warning: no listed agent learns dark, since {task} is read only by {readers}."
    assert warnings == [expected] * bool(readers)


def test_a_file_of_one_arena_can_be_played_by_steps(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.yaml").write_text(ARENA)
    played = evaluate("random", tmp_path / "a.yaml", steps=95)
    assert played.totals()["steps"] == 95
    assert len(played.table["steps"]) > 8
    with pytest.raises(UserError, match="holds 2 arenas, so it is played by trials"):
        evaluate("random", tmp_path, steps=95)


def test_an_agent_that_learns_an_environment_is_scored_on_it_and_reported(new_project):
    project = new_project(BRIEFLY | {"agents": ["tem-mcts"], "arena.gymnasium_id": "CartPole-v1"})
    project.score().run("report")
    result = project.read("evaluate/tem-mcts-0/CartPole-v1/result.json")
    assert result["steps"] == result["reward"] == 40
    assert "CartPole-v1" in (project.folder / "outputs/report/summary.md").read_text(encoding="utf-8")


def test_a_users_agent_is_scored_on_the_environment_that_its_entry_names(new_project):
    balancer = """
class Balancer:
    def __init__(self, seed, offset=0):
        self.offset = offset

    def act(self, vectors, velocity, first):
        return (vectors[:, 2] + vectors[:, 3] > 0) + self.offset
"""
    entry = {
        "like": "mine.py:Balancer",
        "change": {"arena.gymnasium_id": "CartPole-v1", "evaluate.steps": 150},
    }
    project = new_project({"agents": {"mine": entry}}).write({"mine.py": balancer}).score()
    assert project.read("evaluate/mine-0/CartPole-v1/result.json")["episodes"] == 1
    assert project.read("evaluate/mine-0/CartPole-v1%20at%20random/result.json")["episodes"] > 3
    with pytest.raises(UserError, match=r"from 0 to 1, not 2$"):
        project.change({"agents": {"mine": entry | {"settings": {"offset": 1}}}}).score()


def test_tem_mcts_plays_by_a_users_rule_and_carries_on_from_a_saved_one(new_project):
    rule = "mine.py:every_third"
    project = new_project(BRIEFLY | {"agents": ["tem-mcts"], "accumulate.memory.rule": rule})
    project.write({"mine.py": "def every_third(surprise, since):\n    return since >= 3\n"}).score()
    (project.folder / "outputs/agents/tem-mcts-0").rename(saved := project.folder / "saved")
    still = {"train_tem.learning_rate": 1e-12, "train_tem.remainder.learning_rate": 1e-12}
    project.change({"agents": {"more": {"like": "tem-mcts", "start_from": "saved", "change": still}}}).score()

    code = f"{project.folder}/{rule}"
    first, second = (
        episodic_aif.load(each, code=code) for each in (saved, saved / "../outputs/agents/more-0")
    )
    assert evaluate(second, steps=14, record=True).steps["memory"].nonzero()[0].tolist() == [0, 6, 12]
    assert second.train_steps > first.train_steps
    for part in ("transition", "consequences", "remainder"):
        weights = (getattr(agent.networks, part).parameters() for agent in (first, second))
        assert all(after.allclose(before, atol=1e-6) for before, after in zip(*weights, strict=True))


def test_the_settings_of_release_0_2_train_and_score_tem_mcts(new_project):
    project, old = new_project(), Path(__file__).with_name("release-0.2") / "params.yaml"
    tiny = load_params(project.folder / "params.yaml")
    shortened = {"collect": tiny.collect.model_dump(), "evaluate": tiny.evaluate.model_dump()}
    shortened |= {
        "expected_free_energy.fit": tiny.expected_free_energy.fit.model_dump(),
        "accumulate.steps": 2000,
    }
    project.write({"params.yaml": old.read_text()}).change(
        BRIEFLY | shortened | {"agents": ["tem-mcts"]}
    ).score()
    assert project.read("evaluate/tem-mcts-0/random/result.json")["steps"] == 40
    behaviour = episodic_aif.load(project.folder / "outputs/agents/tem-mcts-0").behaviour
    assert (behaviour.action_repeat, behaviour.jump_decisions) == (4, 1)
