"""Stage `train_choice`: the habit and G learn from acting in generated tasks."""

import torch

from episodic_aif.agents.navigator.choice.learner import ChoiceLearner
from episodic_aif.agents.navigator.choice.network import WEIGHTS, choice_of
from episodic_aif.agents.navigator.settings import GLANCE
from episodic_aif.seeds import derive
from episodic_aif.training.job import Job, Journal
from episodic_aif.training.trainer import fit


def train_choice(job: Job, journal: Journal) -> None:
    """Writes the last weights."""
    settings = job.params.train_choice
    # The threads gather experience. Were torch to use them too, its sums would depend on their number.
    torch.set_num_threads(1)
    start = choice_of(job.start_from) if job.start_from else None
    seed = derive(job.seed, "training", "choice")
    learner = ChoiceLearner(settings, seed, start, job.params.runtime.threads)
    fit(learner, journal, job.checkpoint, job.params.runtime.checkpoint_seconds, "cpu", job.name)
    learner.network.save(job.out / WEIGHTS)
    steps = settings.updates * settings.side_by_side * settings.rollout * GLANCE
    job.save_record(steps, history=learner.history)
