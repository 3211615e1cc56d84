"""A DVC project: writing a new one, and running it."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import yaml

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.stages.catalogue import AGENTS, STAGES, code_of
from episodic_aif.stages.jobs import files_in
from episodic_aif.stages.params import Params, load_params, render_params
from episodic_aif.stages.tuning.chain import sections_read, stages_of
from episodic_aif.stages.workers import PACKAGE, Workers
from episodic_aif.yaml_source import read_mapping

IGNORED = ("outputs/", "checkpoints/", "studies/", "mlflow.db*", "mlruns/", "dvc_plots/", ".partial-*")
PLOTS = [
    {
        "Cumulative reward": {
            "x": "steps",
            "y": {"outputs/report/reward_curves.csv": list(AGENTS)},
            "y_label": "reward",
            "template": "linear",
        }
    },
    "outputs/report/figures",
]


def render_pipeline(package: str, code: Callable[[str], Sequence[str]] = code_of) -> str:
    """The text of a dvc.yaml whose stages depend on the source in `package`."""
    stages: dict[str, Any] = {}
    for name, stage in STAGES.items():
        stages[name] = {
            "cmd": f"eaif stage {name}",
            "params": list(stage.sections) if name == "discrete" else ["seeds", *stage.sections],
            "deps": [f"outputs/{other}" for other in stage.inputs]
            + [f"${{package}}/{path}" for path in code(name)],
            "outs": [f"outputs/{name}"] + ["outputs/agents"] * (name == "evaluate"),
        }
    metrics = ["outputs/report/metrics.json", "outputs/discrete/metrics.json"]
    return _render(package, stages, metrics, PLOTS)


def render_tuning_pipeline(package: str, agent: str) -> str:
    """A dvc.yaml whose one stage is the study."""
    stages = stages_of(agent)
    sections = set().union(*(sections_read(stage, agent) for stage in stages))
    code = {"stages/tuning"}.union(*map(code_of, stages))
    outermost = sorted(path for path in code if path.rpartition("/")[0] not in code)
    tune = {
        "cmd": "eaif tune",
        "params": ["tune", *sorted(sections)],
        "deps": [f"${{package}}/{path}" for path in outermost],
        "outs": ["outputs/tune"],
    }
    plots = ["outputs/tune/history.png", "outputs/tune/importance.png"]
    return _render(package, {"tune": tune}, ["outputs/tune/metrics.json"], plots)


def _render(package: str, stages: dict[str, Any], metrics: list[str], plots: Sequence[Any]) -> str:
    content = {"vars": [{"package": package}], "stages": stages, "metrics": metrics, "plots": plots}
    heading = (
        "# `package` is where the source of episodic_aif lies: a stage reruns when its part of it changes.\n"
    )
    return heading + yaml.safe_dump(content, sort_keys=False, allow_unicode=True)


def _source_files(stage: str) -> list[str]:
    """Outside a project .dvcignore does not apply, and a folder would change with its __pycache__."""
    files = files_in(PACKAGE / path for path in code_of(stage))
    return list(dict.fromkeys(file.relative_to(PACKAGE).as_posix() for file in files))


def init_project(folder: Path, params: Params) -> bool:
    """A params.yaml that is there already is kept. Returns whether there was one."""
    with storage.writing(folder):
        if (folder / "dvc.yaml").exists():
            raise UserError(f"{folder / 'dvc.yaml'} exists already: choose another folder")
    if own_settings := (folder / "params.yaml").exists():
        load_params(folder / "params.yaml")
    storage.make_folder(folder)
    if not (folder / ".dvc").exists():
        # DVC's experiments need git; its pipelines do not.
        repository = _git(folder, "rev-parse", "--show-toplevel") or (_git(folder, "init") and str(folder))
        where = ["--no-scm"] if not repository else [] if (folder / ".git").exists() else ["--subdir"]
        _dvc_quietly(folder, "init", *where)
        from dvc.config import Config

        with Config(str(folder / ".dvc")).edit() as config:
            config["core"].update(analytics=False, check_update=False)
    with storage.writing(folder):
        for name, patterns in ((".gitignore", IGNORED), (".dvcignore", ("__pycache__",))):
            with (folder / name).open("a+b") as file:
                file.seek(0)
                if missing := sorted({pattern.encode() for pattern in patterns} - set(file.read().split())):
                    file.write(b"\n".join([b"", *missing, b""]))
    if not own_settings:
        storage.write_text(folder / "params.yaml", render_params(params))
    storage.write_text(folder / "dvc.yaml", render_pipeline(PACKAGE.as_posix(), _source_files))
    return own_settings


def run_pipeline(project: Path, stages: Sequence[str], workers: Workers) -> NoReturn:
    """Check params.yaml, then become `dvc repro`, so that signals reach it and the exit status is its own."""
    load_params(project / "params.yaml")
    _check_stages(project / "dvc.yaml", stages)
    _remove_torn_lock(project.resolve())
    if not _git(project, "rev-parse", "--show-toplevel"):  # a downloaded copy has no .git
        _dvc_quietly(project, "config", "--local", "core.no_scm", "true")
    # The stages call `eaif`, and must find this one even if its environment is not activated.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    handed_down = {
        "PATH": path,
        "EAIF_WORKERS": str(workers.count),
        "EAIF_SCHEDULER": workers.scheduler or "",
    }
    command = [sys.executable, "-m", "dvc", "--cd", str(project), "repro", *stages]
    os.execve(sys.executable, command, os.environ | handed_down)


def _check_stages(pipeline: Path, wanted: Sequence[str]) -> None:
    if not pipeline.exists():
        raise UserError(f"there is no {pipeline}: `eaif init .` writes one, and keeps params.yaml")
    known = read_mapping(pipeline)[0].get("stages", {}) if wanted else {}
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


def _git(folder: Path, *arguments: str) -> str:
    """What git printed; nothing if it failed or is not installed."""
    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, text=True, check=False
        ).stdout
    except OSError:
        return ""


def _dvc_quietly(folder: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "dvc", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode:
        raise UserError(f"`dvc {' '.join(arguments)}` failed in {folder}: {result.stderr.strip()}")
