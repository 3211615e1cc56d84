"""Stage `train_navigator`: perception learns from wandering in generated tasks, and from cluttered arenas."""

from episodic_aif import storage
from episodic_aif.agents.navigator.perception.learner import PerceptionLearner, SightLearner
from episodic_aif.agents.navigator.perception.network import WEIGHTS, Perception
from episodic_aif.agents.navigator.perception.settings import CARD, CARD_KIND
from episodic_aif.arena.embedded import quietly
from episodic_aif.seeds import derive
from episodic_aif.training.job import Job, Journal
from episodic_aif.training.task_settings import check_same_shape
from episodic_aif.training.trainer import fit


def train_navigator(job: Job, journal: Journal) -> None:
    settings = job.params.train_navigator
    start, steps = None, settings.updates * settings.batch_size
    if job.start_from:
        start = Perception.load(job.start_from / WEIGHTS)
        check_same_shape(start.settings, settings.network, "train_navigator.network.")
        steps += storage.load_json(job.start_from / CARD, CARD_KIND)["train_steps"]
    train(PerceptionLearner(settings, derive(job.seed, "training", "perception"), start), steps, job, journal)


def train(learner: SightLearner, steps: int, job: Job, journal: Journal) -> None:
    """Writes the last weights, whatever the validation said. In `steps`, each frame learned from is one."""
    job.device()  # for its thread count; the network is laid out for the CPU
    if learner.updates:
        with quietly():
            fit(learner, journal, job.checkpoint, job.params.runtime.checkpoint_seconds, "cpu", job.name)
    learner.network.save(job.out / WEIGHTS)
    storage.save_json(job.out / CARD, CARD_KIND, {"train_steps": steps})
    job.save_record(steps, history=learner.history)
