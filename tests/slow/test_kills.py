"""`kill -9` at random moments of the smoke pipeline.

To save time, each case starts from what the unbroken run had made before the stage in which its moment
falls. That stage and all that follow from it are worked out anew, with no cache and a new MLflow database.
"""

import os
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import numpy as np
import pytest

from episodic_aif.stages.catalogue import STAGES

pytestmark = pytest.mark.slow
KILLS = 10


def forget(project, first):
    forgotten = {first}
    for name, stage in STAGES.items():
        if forgotten.intersection(stage.inputs):
            forgotten.add(name)
    for folder in (".dvc/cache", "checkpoints", "mlruns", *(f"outputs/{name}" for name in forgotten)):
        shutil.rmtree(project / folder)
    (project / "mlflow.db").unlink()


def points(project):
    """Every logged point, by the name of its run. Timings are left out."""
    query = "SELECT name, key, step, value FROM metrics JOIN runs USING (run_uuid) WHERE key != 'seconds'"
    with closing(sqlite3.connect(project / "mlflow.db")) as database:
        return database.execute("SELECT name, status FROM runs").fetchall(), sorted(database.execute(query))


@pytest.mark.parametrize("number", range(KILLS))
def test_a_killed_pipeline_ends_with_the_same_scores(number, unbroken, finished_project, environment):
    stages = [stage for stage in unbroken.seconds if stage != "discrete"]  # which has no part in the scores
    ends = np.cumsum([unbroken.seconds[stage] for stage in stages])
    moment = ends[-1] * (number + np.random.default_rng(number).random()) / KILLS  # one in each tenth
    index = int(np.searchsorted(ends, moment))
    stage, delay = stages[index], moment - np.r_[0, ends][index]
    forget(finished_project, stage)

    options = {"cwd": finished_project, "env": environment, "text": True}
    with (finished_project.parent / "killed.log").open("w") as log:
        dvc = subprocess.Popen(["dvc", "repro"], stdout=log, stderr=log, start_new_session=True, **options)
    try:
        while "Running stage" not in (finished_project.parent / "killed.log").read_text():
            assert dvc.poll() is None
            time.sleep(0.05)
        time.sleep(delay)
        # Every third time DVC dies alone, and its stage lives on beside the repeat.
        (os.kill if number % 3 == 2 else os.killpg)(dvc.pid, signal.SIGKILL)
        print(f"killed {delay:.1f} s into {stage}, with status {dvc.wait()}")
        repeat = subprocess.run(["dvc", "repro"], capture_output=True, check=False, **options)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(dvc.pid, signal.SIGKILL)
    assert repeat.returncode == 0, repeat.stderr
    print(repeat.stderr)

    scores = "outputs/report/scores.csv"
    assert (finished_project / scores).read_text() == (unbroken.folder / scores).read_text()
    runs, logged = points(finished_project)
    assert {status for _, status in runs} == {"FINISHED"}
    assert len(runs) == len(dict(runs))
    assert logged == [point for point in points(unbroken.folder)[1] if point[0] in dict(runs)]
