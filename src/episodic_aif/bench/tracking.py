"""What Lightning and MLflow together add to pre-training, beside the same updates in a bare loop."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import torch

from episodic_aif.agents.thesis.experience import Experience, record_random_actions
from episodic_aif.agents.thesis.generative import GenerativeModel, ModelCard
from episodic_aif.agents.thesis.pretraining import Pretraining
from episodic_aif.stages.params import Params
from episodic_aif.stages.tracking import Tracker
from episodic_aif.training.trainer import fit

UPDATES = Params().pretrain.updates
WARM_UP_STEPS = 5000


def bench_tracking(updates: int = UPDATES) -> list[dict[str, Any]]:
    """The tracked run has all its reports, images and checkpoints, and opens and ends its MLflow run."""
    params = Params().changed({"pretrain.updates": updates, "expected_free_energy.fit.final_rounds": 1})
    with tempfile.TemporaryDirectory() as folder:
        tracker = Tracker.connect(Path(folder), "bench", own=True)
        with pretraining(params.changed({"pretrain.updates": 10})) as learner:
            _bare(learner)  # compiles, and fills torch's caches
        with pretraining(params) as learner:
            bare = _bare(learner)
        with pretraining(params) as learner:
            tracked = tracked_seconds(learner, params, tracker)
    name = f"tracking: {updates:,} updates with Lightning and MLflow"
    return [{"name": name, "ours": tracked, "peer": bare, "unit": "s", "peer_name": "a bare loop"}]


@contextmanager
def pretraining(params: Params) -> Iterator[Pretraining]:
    """The PRB's learner, as the pipeline sets it up."""
    torch.set_num_threads(1)
    warm_up = record_random_actions(params.arena, WARM_UP_STEPS, params.collect.longest_hold, 0)
    with closing(Experience(params.arena, 1)) as experience:
        model = GenerativeModel(
            ModelCard(
                task=experience.card, model=params.model, expected_free_energy=params.expected_free_energy
            )
        )
        yield Pretraining(model, params.pretrain, params.mpc, params.replay, experience, warm_up, warm_up, 0)


def tracked_seconds(learner: Pretraining, params: Params, tracker: Tracker) -> float:
    started = time.perf_counter()
    with tracker.run("bench", "bench", {}, {}) as run:
        fit(learner, run, tracker.project / "last.ckpt", params.runtime.checkpoint_seconds, "cpu", "tracked")
    return time.perf_counter() - started


def _bare(learner: Pretraining) -> float:
    started = time.perf_counter()
    optimisers = learner.configure_optimizers()
    while learner.done < learner.updates:
        learner.loss().backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        learner.done += 1
    learner.finish()
    return time.perf_counter() - started
