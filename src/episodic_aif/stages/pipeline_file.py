"""dvc.yaml. It names no setting, none of our source files and no absolute path, so it can go anywhere.

The first stage, `plan`, depends on params.yaml and on the user's files that the jobs read: see plan.py.
DVC cannot see the installed code, so `eaif run` checks that.
"""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from episodic_aif import storage
from episodic_aif.stages.catalogue import PLAN, STAGES
from episodic_aif.stages.digests import INSTALLED, PACKAGE
from episodic_aif.stages.experiment import entrants
from episodic_aif.stages.params import Params
from episodic_aif.yaml_source import read_mapping
from episodic_aif.yaml_text import yaml_text

MOST_DEPENDENCIES = 100
_HEADING = "# `eaif run` keeps the `eaif` stages here up to date, and leaves any of your own alone.\n"
_CURVES = "Cumulative reward"
# Kept, since DVC's run cache would otherwise restore a plan that other code wrote.
_PLAN_OUTS = [{f"outputs/{PLAN}": {"persist": True}}]
# As a dependency, it would hold the outputs, be one of DVC's own files, or be read as a template or a URL.
_UNFIT = re.compile(r"[./]+|(outputs|checkpoints)(/.*)?|(.*/)?dvc\.(yaml|lock)|.*\.dvc|.*[$:].*")
_NO_TEXT = re.compile(r"[0-9].*|null|true|false", re.IGNORECASE)


def pipeline(params: Params, project: Path, read: Collection[Path] = ()) -> dict[str, Any]:
    """`read` are the user's files and folders that the jobs read."""
    stages = {PLAN: _plan_stage(params, project, read)}
    for name, stage in STAGES.items():
        stages[name] = {
            "cmd": f"eaif stage {name}",
            "deps": [f"outputs/{PLAN}/{name}.json", *(f"outputs/{other}" for other in stage.inputs)],
            "outs": [f"outputs/{name}"] + ["outputs/agents"] * (name == "evaluate"),
        }
    plots: list[Any] = ["outputs/report/figures"]
    if drawn := [agent.name for agent in entrants(params, project) if "random" in agent.suites]:
        columns = {"outputs/report/reward_curves.csv": drawn}
        plots.insert(0, {_CURVES: {"x": "steps", "y": columns, "y_label": "reward", "template": "linear"}})
    metrics = ["outputs/report/metrics.json", "outputs/discrete/metrics.json"]
    return {"stages": stages, "metrics": metrics, "plots": plots}


def tuning_pipeline() -> dict[str, Any]:
    """Its one stage is the study, which finds out for itself what is left to do."""
    stage = {"cmd": "eaif tune", "always_changed": True, "params": [{"params.yaml": None}]}
    return {
        "stages": {"tune": stage | {"outs": ["outputs/tune"]}},
        "metrics": ["outputs/tune/metrics.json"],
        "plots": ["outputs/tune/history.png", "outputs/tune/importance.png"],
    }


def render_pipeline(content: dict[str, Any]) -> str:
    return _HEADING + yaml_text(content)


def our_stages(content: dict[str, Any]) -> set[str]:
    return {name for name, command in _commands(content).items() if command.startswith(f"eaif stage {name}")}


def bring_up_to_date(file: Path, params: Params, read: Collection[Path] = ()) -> None:
    """Whatever the user added is kept. A link leads to another project's file, which is left as it is."""
    old = read_mapping(file)[0]
    stages, ours = old.get("stages") or {}, our_stages(old)
    if file.is_symlink() or not (ours or _commands(old).get("tune") == "eaif tune"):
        return
    wanted = pipeline(params, file.parent, read) if ours else tuning_pipeline()
    theirs = {name: stage for name, stage in stages.items() if name not in ours | set(wanted["stages"])}
    for name, stage in wanted["stages"].items():
        written_here = ("params", "deps", "outs", *(["always_changed"] if name == PLAN else []))
        stage |= {key: value for key, value in stages.get(name, {}).items() if key not in written_here}

    def added(key: str, outdated: str = "") -> list[Any]:
        entries = (entry for entry in old.get(key) or [] if entry not in wanted.get(key, ()))
        return [entry for entry in entries if not (isinstance(entry, dict) and list(entry) == [outdated])]

    new = old | {
        "stages": wanted["stages"] | theirs,
        "metrics": wanted["metrics"] + added("metrics"),
        "plots": wanted["plots"] + added("plots", _CURVES),
    }
    if new != old:
        storage.write_text(file, render_pipeline(new))


def _commands(content: dict[str, Any]) -> dict[str, str]:
    stages = content.get("stages") or {}
    return {name: str(stage.get("cmd")) for name, stage in stages.items() if isinstance(stage, dict)}


def _plan_stage(params: Params, project: Path, read: Collection[Path]) -> dict[str, Any]:
    # In episodic-aif's own repository the code is edited in place, and other projects link to this file.
    watched = None if (project / "src" / PACKAGE.name).is_dir() else _dependencies(project, read)
    # DVC takes a bare name such as `1e-3` for a number, and then fails to sort it among the other names.
    sortable = not any(_NO_TEXT.fullmatch(name) for name in (*params.agents, *params.suites))
    return {
        "cmd": f"eaif stage {PLAN}",
        **({"always_changed": True} if watched is None else {}),
        "deps": sorted({"params.yaml", *(watched or ())}),  # as a file too, since the order of keys counts
        **({"params": [{"params.yaml": None}]} if sortable else {}),
        "outs": _PLAN_OUTS,
    }


def _dependencies(project: Path, read: Collection[Path]) -> list[str] | None:
    """None if DVC cannot watch them all by relative paths. Installed packages are left to `eaif run`."""
    names = []
    for path in read:
        covered = path.parent in read and not path.is_symlink()  # DVC follows no link to a folder
        if covered or INSTALLED.intersection(path.parts):
            continue
        if not path.exists() or not path.is_relative_to(project):  # as it is written, so `../arenas` will do
            return None
        names.append(Path(os.path.relpath(path, project)).as_posix())
        if _UNFIT.fullmatch(names[-1]) or (project / names[-1]).resolve() != path.resolve():
            return None
    return names if len(names) <= MOST_DEPENDENCIES else None
