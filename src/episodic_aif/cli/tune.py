"""`eaif tune`, `compare` and `apply`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from episodic_aif.cli.project import SchedulerOption, WorkersOption

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
ChangesArgument = Annotated[Path, typer.Argument(help="New settings, such as outputs/tune/best.yaml.")]


def tune(
    trials: Annotated[
        int | None, typer.Option(min=1, help="The study's total.  [default: tune.trials]")
    ] = None,
    workers: WorkersOption = 1,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search for better settings with Optuna, and check the best of them at the full budget."""
    from episodic_aif.stages.tuning import study
    from episodic_aif.stages.workers import Workers

    with redirect_stdout(sys.stderr):
        result = study.tune(Path(), trials, Workers(workers, scheduler))
    if as_json:
        print(json.dumps(result))
        return
    _print_final(result)


def _print_final(result: dict[str, Any]) -> None:
    from episodic_aif.stages.tuning.objective import MEANINGS, shown

    def text(value: float | None) -> str:
        return "failed" if value is None else shown(value, result["measure"])

    if not result["final_seeds"]:
        print(
            "tune.finalists is 0, so no final was held and the defaults stand. See outputs/tune/trials.csv."
        )
        return
    print(
        f"The final: {MEANINGS[result['measure']]} on {result['suite']} at the full budget, as the mean of "
        f"{len(result['final_seeds'])} fresh seeds, and the lead with its {result['confidence']:.1%} interval"
    )
    print(f"  {'defaults':<11}{text(result['default_value']):>10}")
    for arm in result["finalists"]:
        lead = _with_interval(arm["lead"], result["measure"], 12) if arm["lead"] else ""
        print(f"  trial {arm['trial']:<5}{text(arm['value']):>10}{lead}  {arm['error']}".rstrip())
    if not result["improved"]:
        print(f"The defaults stand: none of the {result['trials']} trials is shown to be better.")
        return
    print(f"Trial {result['best_trial']} wins. Keep its settings with `eaif apply outputs/tune/best.yaml`:")
    for key, value in result["best_params"].items():
        print(f"  {key}: {json.dumps(value)}")


def compare(
    file: ChangesArgument,
    workers: WorkersOption = 1,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train and score tune.agent with and without new settings, on the project's seeds."""
    from episodic_aif.stages.tuning import compare
    from episodic_aif.stages.workers import Workers

    with redirect_stdout(sys.stderr):
        result = compare.compare(Path(), file, Workers(workers, scheduler))
    if as_json:
        print(json.dumps(result))
        return
    measure = result["measure"]
    heading = f"{measure.replace('_', ' ').capitalize()} of {result['agent']} on {result['suite']}"
    print(f"{heading}: mean and {result['confidence']:.0%} interval")
    for name, estimate in result[measure].items():
        print(f"  {name:<11}{_with_interval(estimate, measure, 10)}")


def _with_interval(estimate: dict[str, Any], measure: str, width: int) -> str:
    from episodic_aif.stages.tuning.objective import shown

    value = shown(estimate["value"], measure).rjust(width)
    if estimate["low"] is None:
        return f"{value}  (no interval: that takes seeds that differ)"
    return f"{value}  [{shown(estimate['low'], measure)}, {shown(estimate['high'], measure)}]"


def apply(file: ChangesArgument) -> None:
    """Write new settings into params.yaml, keeping its comments."""
    from episodic_aif.stages.tuning.changes import apply_changes

    changed = apply_changes(file, Path("params.yaml"))
    for key, (old, new) in changed.items():
        print(f"{key}: {json.dumps(old)} -> {json.dumps(new)}")
    if not changed:
        print("params.yaml has these settings already.")
