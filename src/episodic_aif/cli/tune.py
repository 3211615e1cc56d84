"""`eaif tune`, `compare` and `apply`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from episodic_aif.cli.project import SchedulerOption, WorkersOption

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
ChangesArgument = Annotated[Path, typer.Argument(help="New settings, such as outputs/tune/best.yaml.")]
SEEDS_FOR_AN_INTERVAL = 5


def tune(
    trials: Annotated[
        int | None, typer.Option(min=1, help="The study's total.  [default: tune.trials]")
    ] = None,
    workers: WorkersOption = 1,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search for better settings with Optuna, or carry on with the search."""
    from episodic_aif.stages.tuning import study
    from episodic_aif.stages.workers import Workers

    with redirect_stdout(sys.stderr):
        result = study.tune(Path(), trials, Workers(workers, scheduler))
    if as_json:
        print(json.dumps(result))
        return
    print(f"The best of {result['trials']} trials has a validation reward of {result['best_value']:,.1f}:")
    for key, value in result["best_params"].items():
        print(f"  {key}: {json.dumps(value)}")
    print("Check it with `eaif compare outputs/tune/best.yaml`; keep it with `eaif apply` and that file.")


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
    print(f"Reward of {result['agent']}: interquartile mean and {result['confidence']:.0%} interval")
    for name, reward in result["reward"].items():
        print(f"  {name:<11}{reward['value']:>10,.1f}  [{reward['low']:,.1f}, {reward['high']:,.1f}]")
    if len(result["seeds"]) < SEEDS_FOR_AN_INTERVAL:
        print(f"With fewer than {SEEDS_FOR_AN_INTERVAL} seeds, the intervals decide nothing.")


def apply(file: ChangesArgument) -> None:
    """Write new settings into params.yaml, keeping its comments."""
    from episodic_aif.stages.tuning.changes import apply_changes

    changed = apply_changes(file, Path("params.yaml"))
    for key, (old, new) in changed.items():
        print(f"{key}: {json.dumps(old)} -> {json.dumps(new)}")
    if not changed:
        print("params.yaml has these settings already.")
