"""A user's job is known by what it really read."""

import shutil

import pytest

from episodic_aif import UserError
from episodic_aif.stages import observed_inputs
from episodic_aif.stages.plan import out_of_date

POLICY = """
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "lib"))
import gains
from tools import steering

class Policy:
    def __init__(self, seed):
        self.action = int(Path(f"weights/{seed}.txt").read_text()) + gains.GAIN + steering.TURN
        self.action += int(Path(Path("pointer").read_text()).read_text()) + len(list(Path("more").iterdir()))

    def act(self, frames, velocity, first):
        return [self.action % 3] * len(frames)
"""
FILES = {
    "policy.py": POLICY,
    "lib/gains.py": "GAIN = 0\n",
    "tools/steering.py": "TURN = 0\n",
    "weights/0.txt": "0",
    "pointer": "../far.txt",
    "../far.txt": "0",
    "more/a": "",
}
MINE = {"agents": {"mine": {"like": "policy.py:Policy"}}, "suites": ["random"], "evaluate.steps": 4}


def test_an_edit_counts_if_and_only_if_the_job_read_it(new_project, done):
    project = new_project(MINE).write(FILES).run("plan", "evaluate")
    edits = [
        ({"weights/0.txt": "1"}, True),
        ({"../far.txt": "1"}, True),
        ({"lib/gains.py": "GAIN = 1\n"}, True),  # of the same length, and perhaps in the same second
        ({"tools/steering.py": "TURN = 1\n"}, True),
        ({"more/b": ""}, True),
        ({"lib/gains.py": '"""Gains."""\r\n\r\nGAIN = (1)  # of the turn\r\n'}, False),
        ({"policy.py": POLICY.replace('"', "'").replace("    ", "\t")}, False),
        ({"weights/1.txt": "2", "plots.py": "print()", "more/a": "unread"}, False),
    ]

    def route():
        return project.outputs("evaluate")["mine-0/random/steps.npz"]

    for edit, counts in edits:
        before = route()
        done.clear()
        assert ("evaluate" in out_of_date(project.write(edit).folder)) == counts, edit
        project.run("plan", "evaluate")
        assert (bool(done), route() != before) == (counts, counts), edit
        assert "evaluate" not in out_of_date(project.folder)
    assert len(project.runs("evaluate")) == 6


def test_a_copy_of_a_project_follows_its_own_files(new_project, project_in, done, tmp_path):
    project = new_project(MINE).write(FILES).run("evaluate")
    copy = project_in(shutil.copytree(project.folder.parent, tmp_path / "copy") / "project")
    done.clear()
    copy.run("evaluate")
    assert not done
    copy.write({"../far.txt": "1"}).run("evaluate")
    assert done.take() == ["mine-0/random"]


def test_a_file_that_is_edited_after_it_was_read_stops_the_job(new_project):
    editing = POLICY + "\nimport subprocess\nPath('pointer').read_text()\n"
    editing += "subprocess.run('echo -n weights/0.txt > pointer', shell=True)\n"
    project = new_project(MINE).write(FILES | {"policy.py": editing})
    with pytest.raises(UserError, match="pointer that mine-0 reads was changed meanwhile"):
        project.run("evaluate")
    assert not list(project.folder.glob("checkpoints/*/*/finished"))


def test_what_a_job_writes_is_no_input_and_what_it_misses_is(tmp_path):
    (tmp_path / "calls").write_text("1")
    with observed_inputs.recording(tmp_path / "log", tmp_path):
        (tmp_path / "calls").write_text((tmp_path / "calls").read_text() + "1")
        with pytest.raises(FileNotFoundError):
            (tmp_path / "override").read_text()
        (tmp_path / "scratch/deep").mkdir(parents=True)
        shutil.rmtree(tmp_path / "scratch")
    read = observed_inputs.read_back(tmp_path / "log")
    assert list(read) == ["override"]
    (tmp_path / "override").write_text("")
    assert observed_inputs.current(read, tmp_path) != read


def test_an_environment_that_is_registered_by_name_is_followed(new_project):
    files = {
        "myenvs/__init__.py": "import gymnasium\ngymnasium.registry.pop('Grid-v0', None)\n"
        "gymnasium.register('Grid-v0', entry_point='myenvs.grid:Grid')\n",
        "myenvs/grid.py": """
import gymnasium, numpy as np
PAY = 1.0
class Grid(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, 255, (32, 32, 3), np.uint8)
    action_space = gymnasium.spaces.Discrete(3)
    def reset(self, seed=None, options=None): return np.zeros((32, 32, 3), np.uint8), {}
    def step(self, action): return self.reset()[0], PAY, False, False, {}
""",
    }
    project = new_project({"agents": ["tem-value"], "train_value.task.gymnasium_id": "myenvs:Grid-v0"})
    first = project.write(files).score().outputs("agents")
    project.write({"myenvs/grid.py": files["myenvs/grid.py"].replace("1.0", "2.0")}).score()
    assert project.outputs("agents") != first
    assert project.read("evaluate/tem-value-0/myenvs%3AGrid-v0/result.json")["reward"] == 80
