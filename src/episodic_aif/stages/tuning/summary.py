"""What a study leaves behind: its trials, its best settings, and two figures."""

import csv
import io
import json
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import optuna
import yaml
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from episodic_aif import storage
from episodic_aif.stages.tuning.search import Search, Trial

REWARD = "Validation reward per 100,000 steps"


def best_of(trials: Sequence[Trial]) -> Trial | None:
    complete = (trial for trial in trials if trial.state == "complete")
    return max(complete, key=lambda trial: trial.means[-1], default=None)


def write(search: Search, trials: Sequence[Trial], best: Trial, folder: Path) -> list[Path]:
    heading = f"# Trial {best.number} of {len(trials)}. To use it: eaif apply THIS-FILE\n"
    states = [trial.state for trial in trials]
    counts = {state: states.count(state) for state in ("complete", "pruned", "failed")}
    importances = _importances(search, trials)
    metrics = {"best_value": best.means[-1], "trials": counts, "importance": importances}
    texts = {
        "best.yaml": heading + yaml.safe_dump(search.params.tune.fixed | best.settings, allow_unicode=True),
        "trials.csv": _table(trials),
        "metrics.json": json.dumps(metrics, indent=1) + "\n",
    }
    figures = {"history.png": _history(trials), "importance.png": _importance(importances)}
    for name, text in texts.items():
        storage.write_text(folder / name, text)
    for name, figure in figures.items():
        with storage.replacing(folder / name) as temporary:
            figure.savefig(temporary, dpi=120)
    return [folder / name for name in (*texts, *figures)]


def _table(trials: Sequence[Trial]) -> str:
    keys, text = sorted(trials[0].settings), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["trial", "state", "rounds", "reward", *keys, "error"])
    for trial in trials:
        reward = round(trial.means[-1], 4) if trial.means else None
        settings = (trial.settings[key] for key in keys)
        writer.writerow([trial.number, trial.state, len(trial.means), reward, *settings, trial.error])
    return text.getvalue()


def _importances(search: Search, trials: Sequence[Trial]) -> dict[str, float]:
    """PED-ANOVA, over the complete trials. Nothing, unless they differ."""
    if len({trial.means[-1] for trial in trials if trial.state == "complete"}) < 2:
        return {}
    with warnings.catch_warnings(action="ignore"):
        shares = optuna.importance.get_param_importances(search.study(trials))
    return {key: float(share) for key, share in shares.items()}


def _history(trials: Sequence[Trial]) -> Figure:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for state, marker, colour in (("complete", "o", "tab:blue"), ("pruned", "x", "tab:gray")):
        if points := [(trial.number, trial.means[-1]) for trial in trials if trial.state == state]:
            axes.plot(*zip(*points, strict=True), marker, color=colour, label=state)
    values = [trial.means[-1] if trial.state == "complete" else np.nan for trial in trials]
    axes.step(
        range(len(trials)), np.fmax.accumulate(values), where="post", color="tab:orange", label="best so far"
    )
    if failed := [trial.number for trial in trials if trial.state == "failed"]:
        along_the_axis = axes.get_xaxis_transform()
        axes.plot(
            failed, [0.03] * len(failed), "v", color="tab:red", label="failed", transform=along_the_axis
        )
    axes.set(xlabel="Trial", ylabel=REWARD)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    return figure


def _importance(importances: dict[str, float]) -> Figure:
    figure = Figure((7, 1.5 + 0.4 * len(importances)), layout="constrained")
    axes = figure.subplots()
    if importances:
        axes.bar_label(axes.barh(list(importances), list(importances.values())), fmt="%.2f", padding=3)
        axes.set(xlabel="Importance for reaching the best trials (PED-ANOVA)", xlim=(0, 1.1))
        axes.invert_yaxis()
    else:
        axes.text(0.5, 0.5, "Importance needs two complete trials whose rewards differ.", ha="center")
        axes.set_axis_off()
    return figure
