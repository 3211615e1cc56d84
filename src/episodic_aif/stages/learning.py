"""What the training stages share: how a learner is run and saved."""

from episodic_aif.agents.thesis.files import save_model
from episodic_aif.agents.thesis.model_learner import ModelLearner
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.tracking import Run
from episodic_aif.training.learner import Learner
from episodic_aif.training.trainer import fit


def learn(learner: Learner, job: Job, run: Run) -> None:
    fit(learner, run, job.checkpoint, job.params.runtime.checkpoint_seconds, job.device(), job.name)


def save_trained(learner: ModelLearner, train_steps: int, job: Job) -> None:
    save_model(learner.model, job.out)
    job.save_record(train_steps, history=learner.history)
