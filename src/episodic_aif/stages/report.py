"""Stage `report`: scores, verdicts, figures and one page, from all that the other stages wrote."""

from functools import partial
from typing import Any

import numpy as np

from episodic_aif import storage
from episodic_aif.agents.thesis.files import load_model
from episodic_aif.errors import UserError
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.report.training_run import BufferSample, HeldOut, MemoryTrace, TrainingRun
from episodic_aif.evaluation.report.verdicts import Bootstrap
from episodic_aif.evaluation.report.writing import write_report
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.params import flatten
from episodic_aif.stages.tracking import Run

MODEL_STAGES = {"online": "pretrain_online", "PRB": "pretrain_prb", "TEM": "train_tem"}


def report(job: Job, run: Run) -> None:
    job.device()  # for its thread count; so few frames are decoded that the models stay on the CPU
    scores = _load_scores(job)
    settings = _record(job, "train_tem", scores.seeds[0])["settings"]
    bootstrap = Bootstrap(job.params.report.resamples, job.params.report.confidence)
    claims, metrics = write_report(job.out, scores, partial(_load_run, job), settings, bootstrap)
    run.log_metrics({key.replace(".", "/"): value for key, value in flatten(metrics).items()})
    for claim in claims:
        run.set_tag(claim.key, claim.verdict)
    for file in sorted(job.out.rglob("*.*")):
        run.log_file(file)


def _load_scores(job: Job) -> Scores:
    """Of whichever agents were evaluated."""
    folder = job.inputs["evaluate"]
    results = [storage.load_json(file, "evaluation") for file in folder.glob("*/result.json")]
    scores = Scores(result for result in results if result["seed"] in job.params.seeds)
    if missing := set(job.params.seeds) - set(scores.seeds):
        raise UserError(f"{folder} has no results for seed {min(missing)}: run the stages before this one")
    return scores


def _record(job: Job, stage: str, seed: int) -> dict[str, Any]:
    return storage.load_json(job.inputs[stage] / str(seed) / "record.json", "training record")


def _load_run(job: Job, seed: int) -> TrainingRun:
    folders = {stage: folder / str(seed) for stage, folder in job.inputs.items()}

    def arrays(stage: str, file: str, kind: str, names: tuple[str, ...]) -> list[np.ndarray]:
        stored = storage.load_arrays(folders[stage] / file, kind)
        return [stored[name] for name in names]

    return TrainingRun(
        HeldOut(*arrays("collect", "held_out.npz", "recording", HeldOut._fields)),
        BufferSample(*arrays("pretrain_prb", "buffer_sample.npz", "buffer sample", BufferSample._fields)),
        MemoryTrace(*arrays("accumulate", "trace.npz", "trace", MemoryTrace._fields)),
        {name: load_model(folders[stage]) for name, stage in MODEL_STAGES.items()},
        {name: _record(job, stage, seed)["history"] for name, stage in MODEL_STAGES.items()},
    )
