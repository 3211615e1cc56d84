"""Tuned against default: both at the full budget, on the project's seeds, which no trial has used."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.statistics import mean_interval
from episodic_aif.stages.experiment import Entrant, warn_of_cpu
from episodic_aif.stages.jobs import Job, perform, train
from episodic_aif.stages.params import load_params
from episodic_aif.stages.tracking import Tracker
from episodic_aif.stages.tuning import objective
from episodic_aif.stages.tuning.changes import read_changes
from episodic_aif.stages.workers import Workers


def compare(project: Path, file: Path, workers: Workers) -> dict[str, Any]:
    """Write `outputs/compare/`, and return its summary."""
    default, changes = load_params(project / "params.yaml"), read_changes(file)
    project, name = project.resolve(), default.tune.agent
    tuned, plain = (
        objective.tuned_agent(params, project, others=True)
        for params in (objective.with_changes(default, changes, project, f"{file}:"), default)
    )
    if not plain.stages_touched(changes):
        raise UserError(f"{file} changes nothing that {name} depends on")
    before, after = plain.params.within(changes), tuned.params.within(changes)
    if not (touched := plain.stages_touched([key for key in after if after[key] != before.get(key)])):
        print(
            f"eaif: warning: {name} has these settings already, so both arms are the same.", file=sys.stderr
        )
    for caution in objective.cautions(plain, default, project):
        print(f"eaif: warning: {caution}.", file=sys.stderr)
    warn_of_cpu((plain, stage) for stage in (*plain.stages, "evaluate"))
    tracker = Tracker.connect(project, default.runtime.experiment)
    arms = [(replace(tuned, name=f"{name}-tuned"), touched | {"evaluate"}), (plain, set[str]())]
    folders = workers.map(_score, [(*arm, seed, tracker) for arm in arms for seed in default.seeds], project)

    def estimates(measure: str) -> dict[str, dict[str, float | None]]:
        with_, without = np.reshape([objective.totals_in(folder)[measure] for folder in folders], (2, -1))
        return {
            arm: mean_interval(values, default.report.confidence)._asdict()
            for arm, values in {"default": without, "tuned": with_, "difference": with_ - without}.items()
        }

    measure = objective.measure_of(plain)
    summary = {
        "agent": name,
        "seeds": list(default.seeds),
        "changes": changes,
        "confidence": default.report.confidence,
        "suite": next(iter(plain.suites)),
        "measure": measure,
    } | {each: estimates(each) for each in dict.fromkeys(["reward", measure])}
    folder = project / "outputs" / "compare"
    storage.write_text(folder / "scores.csv", Scores.collect(folders).scores_csv())
    storage.write_text(folder / "comparison.json", json.dumps(summary, indent=1) + "\n")
    return summary


def _score(agent: Entrant, touched: set[str], seed: int, tracker: Tracker) -> Path:
    def place_and_perform(job: Job) -> Path:
        """Jobs that the changes leave alone are the pipeline's own, and may be finished already."""
        if job.stage in touched:
            name = job.name if job.stage == "evaluate" else f"tuned-{job.name}"
            job = replace(job, kept_in=job.project / "checkpoints" / "compare", name=name)
        return perform(job, tracker)

    return place_and_perform(train(agent, seed, tracker.project, place_and_perform))
