"""dvc.yaml. It names no setting, no source file and no path outside the project, so it can go anywhere.

DVC cannot see the installed code, the defaults of keys that are left out, or the files that params.yaml
names. So the first stage, `plan`, always runs, and writes down for each later stage all that it reads.
"""

from pathlib import Path
from typing import Any

import yaml

from episodic_aif import storage
from episodic_aif.stages.catalogue import PLAN, STAGES
from episodic_aif.stages.experiment import entrants
from episodic_aif.stages.params import Params
from episodic_aif.yaml_source import read_mapping

_HEADING = "# `eaif run` keeps the `eaif` stages here up to date, and leaves any of your own alone.\n"
_CURVES = "Cumulative reward"


def pipeline(params: Params, project: Path) -> dict[str, Any]:
    stages = {PLAN: _always(f"eaif stage {PLAN}", PLAN)}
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
    return {
        "stages": {"tune": _always("eaif tune", "tune")},
        "metrics": ["outputs/tune/metrics.json"],
        "plots": ["outputs/tune/history.png", "outputs/tune/importance.png"],
    }


def render_pipeline(content: dict[str, Any]) -> str:
    return _HEADING + yaml.safe_dump(content, sort_keys=False, allow_unicode=True)


def bring_up_to_date(file: Path, params: Params) -> None:
    """Whatever the user added is kept. A link leads to another project's file, which is left as it is."""
    old = read_mapping(file)[0]
    stages = old.get("stages") or {}
    commands = {name: str(stage.get("cmd")) for name, stage in stages.items() if isinstance(stage, dict)}
    ours = {name for name, command in commands.items() if command.startswith(f"eaif stage {name}")}
    if file.is_symlink() or not (ours or commands.get("tune") == "eaif tune"):
        return
    wanted = pipeline(params, file.parent) if ours else tuning_pipeline()
    theirs = {name: stage for name, stage in stages.items() if name not in ours | set(wanted["stages"])}
    for name, stage in wanted["stages"].items():
        stage |= {
            key: value for key, value in stages.get(name, {}).items() if key not in ("params", "deps", "outs")
        }

    def added(key: str, outdated: str = "") -> list[Any]:
        entries = (entry for entry in old.get(key) or [] if entry not in wanted.get(key, ()))
        return [entry for entry in entries if not (isinstance(entry, dict) and list(entry) == [outdated])]

    new = old | {
        "vars": added("vars", "" if "${package}" in str(theirs) else "package"),  # once an absolute path
        "stages": wanted["stages"] | theirs,
        "metrics": wanted["metrics"] + added("metrics"),
        "plots": wanted["plots"] + added("plots", _CURVES),
    }
    if (new := {key: value for key, value in new.items() if value}) != old:
        storage.write_text(file, render_pipeline(new))


def _always(command: str, output: str) -> dict[str, Any]:
    return {
        "cmd": command,
        "always_changed": True,
        "params": [{"params.yaml": None}],
        "outs": [f"outputs/{output}"],
    }
