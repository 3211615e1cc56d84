"""A user's job is known by what it read, or may have."""

import multiprocessing
import ntpath
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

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


def test_an_edit_counts_if_the_job_read_it(new_project, done):
    project = new_project(MINE).write(FILES).run("plan", "evaluate")
    edits = [
        ({"weights/0.txt": "1"}, True),
        ({"../far.txt": "1"}, True),
        ({"lib/gains.py": "GAIN = 1\n"}, True),  # of the same length, and perhaps in the same second
        ({"tools/steering.py": "TURN = 1\n"}, True),
        ({"more/b": ""}, True),
        ({"lib/gains.py": '"""Gains."""\r\n\r\nGAIN = (1)  # of the turn\r\n'}, False),
        ({"policy.py": POLICY.replace('"', "'").replace("    ", "\t")}, False),
        ({"plots.py": "print()", "README.md": "Notes"}, False),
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
    with observed_inputs.recording(tmp_path / "log", tmp_path, unseen=False):
        (tmp_path / "calls").write_text((tmp_path / "calls").read_text() + "1")
        with pytest.raises(FileNotFoundError):
            (tmp_path / "override").read_text()
        (tmp_path / "scratch/deep").mkdir(parents=True)
        list((tmp_path / "scratch").iterdir())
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


@pytest.fixture
def after(project_in, tmp_path):
    """Records `work` as a job of a small project. What it returns makes edits, and says what then counts."""
    files = {"params.yaml": "suites: {test: {arenas: test}}", "test/a.yaml": "", "env.py": "", "w.bin": "0"}
    project = project_in(tmp_path / "project").write(files)

    def record(work):
        (log := tmp_path / "log").unlink(missing_ok=True)
        with observed_inputs.recording(log, project.folder):
            time.sleep(0.02)  # the disk's clock is coarse
            work()
        time.sleep(0.02)
        read = observed_inputs.read_back(log)
        return lambda edits: observed_inputs.changed(read, project.write(edits).folder)

    return record


@pytest.mark.parametrize(
    "name", ["w.bin", "extra.txt", "data/a.parquet", "train.yaml", "checkpoints/best.pt", "outputs_old/a"]
)
def test_a_file_that_may_be_read_or_looked_for_unseen_counts(after, name):
    assert after(list)({name: "1"}) == [name]


def test_what_is_no_input_does_not_count(after):
    names = ["env.py", "test/a.yaml", "test/b.yaml", "slurm-1.out", "outputs/a", "checkpoints/evaluate/a"]
    names += [
        "venv/pyvenv.cfg",
        "venv/a",
        "results/eaif-files.json",
        "results/a.csv",
        "figures/a.png",
        "w.bin",
    ]
    assert not after(list)(dict.fromkeys(names, "1") | {".dvcignore": "figures/\nw.bin\n"})


def spawn():
    child = multiprocessing.get_context("spawn").Process(target=int)
    child.start()
    child.kill()
    child.join()


@pytest.mark.parametrize("start", [spawn, lambda: subprocess.run(["true"])])
def test_modules_and_test_arenas_count_for_a_job_that_starts_a_process(after, start):
    counted = after(start)
    assert not counted({})
    assert set(counted({"env.py": "A = 1", "test/a.yaml": "a"})) == {"env.py", "test/a.yaml"}


def test_a_listing_counts_though_the_job_writes_in_that_folder(after):
    def work():
        list(Path().glob("demo-*.md"))
        Path("stats.csv").write_text(str(time.time()))
        Path("mlruns").mkdir()

    counted = after(work)
    assert not counted({"stats.csv": ""})
    assert counted({"demo-2.md": ""}) == ["./"]


def test_what_a_job_writes_unseen_repeats_nothing_until_someone_else_changes_it(after):
    def work():
        with closing(sqlite3.connect("cache.db")) as database:
            database.execute(f"CREATE TABLE at_{time.time_ns()} (a)")

    first, second = after(work), after(work)
    assert not first({}) + second({})
    assert second({"cache.db": ""}) == ["cache.db"]


def test_a_loggers_process_may_fill_a_folder_that_the_job_made(after):
    def work():
        Path("run-1").mkdir()
        subprocess.run(["touch", "run-1/config.yaml"])

    assert not after(work)({})


def test_an_unseen_input_that_is_edited_during_a_job_repeats_it_once(after):
    assert after(lambda: subprocess.run("echo 1 > w.bin", shell=True))({}) == ["w.bin"]
    assert not after(list)({})


@pytest.mark.parametrize("redirection", ["> today.txt", "| tee today.txt"])
def test_the_commands_own_output_is_no_input(after, tmp_path, redirection):
    counted = after(list)
    code = "import pathlib, episodic_aif.stages.project_files as f; f.ProjectFiles(pathlib.Path.cwd())"
    subprocess.run(
        f"{sys.executable} -c '{code}' {redirection}", shell=True, check=True, cwd=tmp_path / "project"
    )
    assert not counted({})


def test_a_file_on_another_drive_keeps_its_whole_path(monkeypatch):
    monkeypatch.setattr(os.path, "relpath", ntpath.relpath)
    assert observed_inputs._name("C:/Temp/x", "D:/project") == "C:/Temp/x"
