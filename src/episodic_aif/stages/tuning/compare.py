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
from episodic_aif.stages.jobs import Job, perform
from episodic_aif.stages.params import Params, load_params
from episodic_aif.stages.tracking import Tracker
from episodic_aif.stages.tuning import chain
from episodic_aif.stages.tuning.changes import read_changes
from episodic_aif.stages.workers import Workers


def compare(project: Path, file: Path, workers: Workers) -> dict[str, Any]:
    """Write `outputs/compare/`, and return its summary."""
    default, changes = load_params(project / "params.yaml"), read_changes(file)
    tuned, agent = default.changed(changes, f"{file}:"), default.tune.agent
    touched = chain.stages_touched(agent, [key for key in changes if _differs(default, key, changes[key])])
    if not touched:
        raise UserError(f"{file} changes nothing that {agent} depends on: compare it before you apply it")
    project = project.resolve()
    tracker = Tracker.connect(project, default.runtime.experiment)
    arms = {"tuned": (tuned, touched), "default": (default, set[str]())}
    calls = [(agent, *arm, seed, tracker) for arm in arms.values() for seed in default.seeds]
    results = workers.map(_score, calls, project)

    rewards = np.array([result["suites"]["random"]["reward"] for result in results]).reshape(len(arms), -1)
    samples = {"default": rewards[1], "tuned": rewards[0], "difference": rewards[0] - rewards[1]}
    estimates = {
        name: bootstrap_interval(values, default.report.resamples, default.report.confidence)._asdict()
        for name, values in samples.items()
    }
    summary = {
        "agent": agent,
        "seeds": list(default.seeds),
        "changes": changes,
        "confidence": default.report.confidence,
        "reward": estimates,
    }
    named = [result | {"agent": f"{agent}-tuned"} for result in results[: len(default.seeds)]]
    folder = project / "outputs" / "compare"
    storage.write_text(folder / "scores.csv", Scores(named + results[len(named) :]).table_csv())
    storage.write_text(folder / "comparison.json", json.dumps(summary, indent=1) + "\n")
    return summary


def _differs(params: Params, key: str, value: Any) -> bool:
    try:
        return params.changed({key: value}) != params
    except UserError:  # valid only beside the other changes
        return True


def _score(agent: str, params: Params, touched: set[str], seed: int, tracker: Tracker) -> dict[str, Any]:
    def place_and_perform(job: Job) -> Path:
        """Jobs that the changes leave alone are the pipeline's own, and may be finished already."""
        scratch = tracker.project / "checkpoints"
        if job.stage in touched:
            return perform(replace(job, scratch=scratch / "compare", name=f"tuned-{job.name}"), tracker)
        return perform(replace(job, scratch=scratch / job.stage), tracker)

    return chain.evaluation_in(place_and_perform(chain.train(agent, params, seed, place_and_perform)))
