"""Stages `pretrain_online` and `pretrain_prb`."""

from contextlib import closing

import numpy as np

from episodic_aif import storage
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.pretraining import Pretraining
from episodic_aif.memory.replay import ReplaySettings
from episodic_aif.seeds import derive
from episodic_aif.stages.collect import shown_frames
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.learning import learn, save_trained
from episodic_aif.stages.tracking import Run
from episodic_aif.training.experience import Experience, Recording

BUFFER_SAMPLE = 5000  # transitions kept for the report


def pretrain_online(job: Job, run: Run) -> None:
    _pretrain(job, run, None)


def pretrain_prb(job: Job, run: Run) -> None:
    buffer = _pretrain(job, run, job.params.replay).buffer
    assert buffer is not None
    index = np.random.default_rng(job.seed).permutation(len(buffer))[:BUFFER_SAMPLE]
    sample = {"frames": buffer[index].next_frames, "free_energies": buffer.free_energies[index]}
    storage.save_arrays(job.out / "buffer_sample.npz", "buffer sample", sample, compress=True)


def _pretrain(job: Job, run: Run, replay: ReplaySettings | None) -> Pretraining:
    """Both arms start from the same weights and the same arenas."""
    params, seed, collected = job.params, derive(job.seed, "training", "pretrain"), job.inputs["collect"]
    job.device()
    model = GenerativeModel(params.model, params.expected_free_energy, params.arena.resolution, seed=seed)
    warm_up = Recording.load(collected / "warm_up.npz").transitions()
    with closing(Experience(params.arena, derive(seed, "arenas"))) as experience:
        learner = Pretraining(
            model, params.pretrain, params.mpc, replay, experience, warm_up, shown_frames(collected), seed
        )
        learn(learner, job, run)
    save_trained(learner, learner.train_steps, job)
    return learner
