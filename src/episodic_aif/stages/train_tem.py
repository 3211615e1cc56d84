"""Stage `train_tem`: the subjective-timescale model learns from the episodic bank."""

from episodic_aif.agents.thesis.files import load_model
from episodic_aif.agents.thesis.subjective import SubjectiveTraining
from episodic_aif.arena.interface import DEGREES_PER_STEP
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.seeds import derive
from episodic_aif.stages.collect import shown_frames
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.learning import learn, save_trained
from episodic_aif.stages.tracking import Run


def train_tem(job: Job, run: Run) -> None:
    learner = SubjectiveTraining(
        load_model(job.inputs["pretrain_prb"]),
        job.params.train_tem,
        EpisodicBank.load(job.inputs["accumulate"] / "bank.npz"),
        DEGREES_PER_STEP * job.params.arena.action_repeat,
        shown_frames(job.inputs["collect"]),
        derive(job.seed, "training", "tem"),
    )
    learn(learner, job, run)
    save_trained(learner, job.record_of("accumulate")["train_steps"], job)
