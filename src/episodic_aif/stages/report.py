"""Stage `report`: scores, verdicts, figures and one page, from all that the other stages wrote."""

import json

from episodic_aif import storage
from episodic_aif.evaluation.report.scores import Scores, reward
from episodic_aif.evaluation.statistics import bootstrap_interval
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.tracking import Run


def report(job: Job, run: Run) -> None:
    files = job.inputs["evaluate"].glob("*/result.json")
    scores, settings = Scores(storage.load_json(file, "evaluation") for file in files), job.params.report
    storage.write_text(job.out / "scores.csv", scores.table_csv())
    storage.write_text(job.out / "reward_curves.csv", scores.curves_csv())
    metrics = {}
    for agent in scores.agents():
        rewards = list(scores.measure(agent, reward).values())
        metrics[agent] = bootstrap_interval(rewards, settings.resamples, settings.confidence)._asdict()
    storage.write_text(job.out / "metrics.json", json.dumps({"reward": metrics}, indent=1) + "\n")
    run.log_file(job.out / "scores.csv")
