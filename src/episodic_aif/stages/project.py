"""A DVC project: writing a new one, and running it."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.git import git
from episodic_aif.stages.digests import paths_read
from episodic_aif.stages.params import load_params
from episodic_aif.stages.pipeline_file import bring_up_to_date, our_stages, pipeline, render_pipeline
from episodic_aif.stages.plan import plans, write_plans
from episodic_aif.stages.workers import Workers
from episodic_aif.yaml_source import read_mapping

IGNORED = (
    "outputs/",
    "checkpoints/",
    "studies/",
    "mlflow.db*",
    "mlruns/",
    "dvc_plots/",
    ".partial-*",
    "__pycache__/",
)
UNWATCHED = ("__pycache__", ".DS_Store", ".#*")  # litter in a folder of arenas; the last are broken links


def init_project(folder: Path, files: Mapping[str, str]) -> bool:
    """A params.yaml that is there already is kept, in place of the `files`. Returns whether there was one."""
    with storage.writing(folder):
        own_settings = (folder / "params.yaml").exists()
        new = {} if own_settings else files
        if taken := [name for name in ("dvc.yaml", *new) if os.path.lexists(folder / name)]:
            raise UserError(f"{folder / taken[0]} exists already: choose another folder")
    for name, text in new.items():
        storage.write_text(folder / name, text)
    params = load_params(folder / "params.yaml")
    with paths_read() as read, suppress(UserError):  # the files that it names may come later
        plans(params, folder.resolve())
    stages = render_pipeline(pipeline(params, folder.resolve(), read))
    if not (folder / ".dvc").exists():
        # DVC's experiments need git; its pipelines do not.
        repository = git(folder, "rev-parse", "--show-toplevel") or (git(folder, "init") and str(folder))
        where = ["--no-scm"] if not repository else [] if (folder / ".git").exists() else ["--subdir"]
        _dvc_quietly(folder, "init", *where)
        from dvc.config import Config

        with Config(str(folder / ".dvc")).edit() as config:
            config["core"].update(analytics=False, check_update=False)
    with storage.writing(folder):
        for name, patterns in ((".gitignore", IGNORED), (".dvcignore", UNWATCHED)):
            with (folder / name).open("a+b") as file:
                file.seek(0)
                if missing := sorted({pattern.encode() for pattern in patterns} - set(file.read().split())):
                    file.write(b"\n".join([b"", *missing, b""]))
    storage.write_text(folder / "dvc.yaml", stages)
    return own_settings


def run_pipeline(project: Path, stages: Sequence[str], workers: Workers) -> NoReturn:
    """Check params.yaml, then become `dvc repro`, so that signals reach it and the exit status is its own."""
    params, file = load_params(project / "params.yaml"), project / "dvc.yaml"
    if not file.exists():
        raise UserError(f"there is no {file}: `eaif init .` writes one, and keeps params.yaml")
    # Mistakes are found here, since DVC would report a failed stage with its own exit status.
    if our_stages(read_mapping(file)[0]):
        write_plans(params, project.resolve())  # DVC cannot see that the installed code has changed
    else:
        bring_up_to_date(file, params)
    _check_stages(file, stages)
    _remove_torn_lock(project.resolve())
    if not git(project, "rev-parse", "--show-toplevel"):  # a downloaded copy has no .git
        _dvc_quietly(project, "config", "--local", "core.no_scm", "true")
    # The stages call `eaif`, and must find this one even if its environment is not activated.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    handed_down = {
        "PATH": path,
        "EAIF_WORKERS": str(workers.count),
        "EAIF_SCHEDULER": workers.scheduler or "",
    }
    command = [sys.executable, "-m", "dvc", "--cd", str(project), "repro", *stages]
    if sys.platform == "win32":  # there `execve` ends this process at once, with the status 0
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches DVC too
        sys.exit(subprocess.call(command, env=os.environ | handed_down))
    os.execve(sys.executable, command, os.environ | handed_down)


def _check_stages(file: Path, wanted: Sequence[str]) -> None:
    known = read_mapping(file)[0].get("stages") or {}
    if unknown := [stage for stage in wanted if stage.partition("@")[0] not in known]:
        raise UserError(f"no stage {unknown[0]!r}: choose from {', '.join(known)}")


def _remove_torn_lock(project: Path) -> None:
    """DVC clears the entries of dead processes from this file, but is stuck if it died while writing it."""
    for lock in (folder / ".dvc" / "tmp" / "rwlock" for folder in (project, *project.parents)):
        try:
            json.loads(lock.read_bytes())
        except OSError:
            continue
        except ValueError:
            lock.unlink(missing_ok=True)
        return


def _dvc_quietly(folder: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "dvc", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode:
        raise UserError(f"`dvc {' '.join(arguments)}` failed in {folder}: {result.stderr.strip()}")
