"""Tuned against default: both at the full budget, on the project's seeds, which no trial has used."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.statistics import bootstrap_interval
from episodic_aif.stages.experiment import Entrant
from episodic_aif.stages.jobs import Job, perform, train
from episodic_aif.stages.params import Params, load_params
from episodic_aif.stages.tracking import Tracker
from episodic_aif.stages.tuning import chain
from episodic_aif.stages.tuning.changes import read_changes
from episodic_aif.stages.workers import Workers


def compare(project: Path, file: Path, workers: Workers) -> dict[str, Any]:
    """Write `outputs/compare/`, and return its summary."""
    default, changes = load_params(project / "params.yaml"), read_changes(file)
    project, name = project.resolve(), default.tune.agent
    tuned, plain = (
        chain.on_random(chain.tuned_agent(params, project), others=True)
        for params in (default.changed(changes, f"{file}:"), default)
    )
    differing = [key for key in changes if key not in plain.change and _differs(default, key, changes[key])]
    if not (touched := plain.stages_touched(differing)):
        raise UserError(f"{file} changes nothing that {name} depends on: compare it before you apply it")
    tracker = Tracker.connect(project, default.runtime.experiment)
    arms = [(replace(tuned, name=f"{name}-tuned"), touched), (plain, set[str]())]
    folders = workers.map(_score, [(*arm, seed, tracker) for arm in arms for seed in default.seeds], project)

    rewards = np.array([chain.totals_in(folder)["reward"] for folder in folders]).reshape(len(arms), -1)
    samples = {"default": rewards[1], "tuned": rewards[0], "difference": rewards[0] - rewards[1]}
    estimates = {
        arm: bootstrap_interval(values, default.report.resamples, default.report.confidence)._asdict()
        for arm, values in samples.items()
    }
    summary = {
        "agent": name,
        "seeds": list(default.seeds),
        "changes": changes,
        "confidence": default.report.confidence,
        "reward": estimates,
    }
    folder = project / "outputs" / "compare"
    storage.write_text(folder / "scores.csv", Scores.collect(folders).scores_csv())
    storage.write_text(folder / "comparison.json", json.dumps(summary, indent=1) + "\n")
    return summary


def _differs(params: Params, key: str, value: Any) -> bool:
    try:
        return params.changed({key: value}) != params
    except UserError:  # valid only beside the other changes
        return True


def _score(agent: Entrant, touched: set[str], seed: int, tracker: Tracker) -> Path:
    def place_and_perform(job: Job) -> Path:
        """Jobs that the changes leave alone are the pipeline's own, and may be finished already."""
        if job.stage in touched:
            name = job.name if job.stage == "evaluate" else f"tuned-{job.name}"
            job = replace(job, kept_in=job.project / "checkpoints" / "compare", name=name)
        return perform(job, tracker)

    return place_and_perform(train(agent, seed, tracker.project, place_and_perform))
