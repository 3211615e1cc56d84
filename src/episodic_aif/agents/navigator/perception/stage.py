"""Stage `train_navigator`: perception learns from generated arenas. The rest is not trained."""

from episodic_aif import storage
from episodic_aif.agents.navigator.perception.learner import PerceptionLearner
from episodic_aif.agents.navigator.perception.network import WEIGHTS
from episodic_aif.agents.navigator.perception.settings import CARD, CARD_KIND
from episodic_aif.seeds import derive
from episodic_aif.training.job import Job, Journal
from episodic_aif.training.trainer import fit


def train_navigator(job: Job, journal: Journal) -> None:
    """Writes the last weights, whatever the validation said. Each frame learned from counts as a step."""
    settings = job.params.train_navigator
    job.device()  # for its thread count; the network is laid out for the CPU
    learner = PerceptionLearner(settings, derive(job.seed, "training", "perception"))
    fit(learner, journal, job.checkpoint, job.params.runtime.checkpoint_seconds, "cpu", job.name)
    learner.network.save(job.out / WEIGHTS)
    frames = settings.updates * settings.batch_size
    storage.save_json(job.out / CARD, CARD_KIND, {"train_steps": frames})
    job.save_record(frames, history=learner.history)
