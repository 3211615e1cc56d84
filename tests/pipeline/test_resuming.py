import os
import resource
import signal
import subprocess

import pytest
import torch

from episodic_aif import UserError
from episodic_aif.stages import declared_inputs
from episodic_aif.stages.tracking import Run
from episodic_aif.training.learner import Learner

TRAINING = ("collect", "pretrain_online", "pretrain_prb", "accumulate", "train_tem")


@pytest.fixture(scope="module")
def unbroken(new_project):
    return new_project().run(*TRAINING)


@pytest.fixture
def updates(monkeypatch):
    """The number of each update that is made."""
    made, original = [], Learner.training_step

    def counted(learner, batch):
        made.append(learner.done + 1)
        original(learner, batch)

    monkeypatch.setattr(Learner, "training_step", counted)
    return made


def interrupt(project, stage, step):
    """Ctrl-C just after that step's report has reached MLflow, and so before its checkpoint."""
    original = Run.log_metrics

    def log_then_stop(run, values, at=0):
        original(run, values, at)
        if at == step:
            run.flush()
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Run, "log_metrics", log_then_stop)
        with pytest.raises(KeyboardInterrupt):
            project.run(stage)
    (checkpoint,) = project.folder.glob(f"checkpoints/{stage}/*/last.ckpt")
    return checkpoint


@pytest.fixture
def interrupted(new_project):
    project = new_project().run("collect")
    return project, interrupt(project, "pretrain_prb", 30)


@pytest.mark.parametrize(
    ("stage", "step", "last"), [("pretrain_online", 30, 40), ("pretrain_prb", 40, 40), ("train_tem", 20, 20)]
)
def test_a_repeat_carries_on_and_ends_as_an_unbroken_run(new_project, unbroken, updates, stage, step, last):
    project = new_project().run(*TRAINING[: TRAINING.index(stage)])
    interrupt(project, stage, step)
    (stopped,) = project.runs(stage)
    assert stopped.info.status == "KILLED"

    updates.clear()
    project.run(stage)
    assert updates == list(range(step - 9, last + 1))
    assert project.outputs(stage) == unbroken.outputs(stage)
    (run,) = project.runs(stage)
    assert (run.info.run_id, run.info.status) == (stopped.info.run_id, "FINISHED")
    assert project.points(run) == unbroken.points(*unbroken.runs(stage))


def test_a_checkpoint_from_other_settings_is_not_resumed(interrupted, updates):
    project, checkpoint = interrupted
    project.change({"replay.alpha": 0.1}).run("pretrain_prb")
    assert updates[0] == 1
    assert len(project.runs("pretrain_prb")) == 2
    assert not checkpoint.exists()


def test_a_checkpoint_from_other_code_is_not_resumed(new_project, updates, monkeypatch):
    project = new_project().run("collect")
    interrupt(project, "pretrain_prb", 30)
    monkeypatch.setattr(declared_inputs, "code_digest", lambda functions: "other code")
    updates.clear()
    project.run("pretrain_prb")
    assert updates[0] == 1


def test_a_new_seed_repeats_no_other(new_project, updates):
    project = new_project().run("collect", "pretrain_prb").change({"seeds": [0, 1]})
    project.run("collect", "pretrain_prb")
    assert updates.count(1) == 2
    assert {name.partition("/")[0] for name in project.outputs("pretrain_prb")} == {"0", "1"}


def test_a_full_disk_spoils_nothing(new_project):
    large = {"arena.resolution": 32}  # so that the checkpoint outgrows the database
    project, unbroken = new_project(large).run("collect"), new_project(large).run("collect", "pretrain_prb")
    checkpoint = interrupt(project, "pretrain_prb", 30)
    saved, limits = checkpoint.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(saved) - 1, limits[1]))
    try:
        with pytest.raises(UserError, match=r"^cannot write .*last\.ckpt: File too large$"):
            project.run("pretrain_prb")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert checkpoint.read_bytes() == saved
    assert not list(checkpoint.parent.glob(".partial-*"))
    assert project.run("pretrain_prb").outputs("pretrain_prb") == unbroken.outputs("pretrain_prb")


def test_a_damaged_checkpoint_is_named_and_kept(interrupted):
    project, checkpoint = interrupted
    whole = checkpoint.read_bytes()
    middle = len(whole) // 2
    for damaged in (b"", whole[:middle], whole[:middle] + b"\xaa" * 200 + whole[middle + 200 :]):
        checkpoint.write_bytes(damaged)
        with pytest.raises(UserError, match=r"last\.ckpt is damaged.*Delete it"):
            project.run("pretrain_prb")
        assert checkpoint.read_bytes() == damaged


def test_a_newer_checkpoint_is_refused_by_name(interrupted):
    project, checkpoint = interrupted
    torch.save(torch.load(checkpoint, weights_only=True) | {"format": 2}, checkpoint)
    with pytest.raises(UserError, match=r"last\.ckpt has format version 2"):
        project.run("pretrain_prb")


def test_a_damaged_output_is_named_then_made_anew(new_project, unbroken):
    project = new_project().run("collect")
    for copy in project.folder.rglob("warm_up.npz"):
        copy.write_bytes(copy.read_bytes()[:100])
    with pytest.raises(UserError, match=r"warm_up\.npz is damaged"):
        project.run("pretrain_prb")
    assert project.run("collect").outputs("collect") == unbroken.outputs("collect")


@pytest.mark.parametrize("stage", ["pretrain_online", "pretrain_prb"])
def test_a_diverging_run_stops_and_spoils_nothing(new_project, stage):
    project = new_project().run("collect", stage)
    before = project.outputs(stage)
    with pytest.raises(UserError, match="lower the learning rates"):
        project.change({"pretrain.autoencoder_learning_rate": 1e12}).run(stage)
    assert project.outputs(stage) == before
    assert sorted(run.info.status for run in project.runs(stage)) == ["FAILED", "FINISHED"]


def test_weights_that_are_not_finite_replace_no_checkpoint(interrupted, monkeypatch):
    project, checkpoint = interrupted
    saved, original = checkpoint.read_bytes(), Learner.training_step

    def spoil_the_last_update(learner, batch):
        original(learner, batch)
        if learner.done == 30:
            next(learner.parameters()).data.fill_(torch.nan)

    monkeypatch.setattr(Learner, "training_step", spoil_the_last_update)
    with pytest.raises(UserError, match="NaN by update 30"):
        project.run("pretrain_prb")
    assert checkpoint.read_bytes() == saved


def test_ctrl_c_is_quiet_and_the_repeat_carries_on(new_project, start, wait_until, updates):
    longer = {"pretrain.updates": 100}
    project, twin = new_project(longer).run("collect"), new_project(longer).run("collect", "pretrain_prb")
    process = start("eaif", "stage", "pretrain_prb", cwd=project.folder, stderr=subprocess.PIPE)
    wait_until(lambda: process.poll() is not None or any(project.folder.rglob("last.ckpt")))
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130

    updates.clear()
    assert project.run("pretrain_prb").outputs("pretrain_prb") == twin.outputs("pretrain_prb")
    assert updates[0] > 1
