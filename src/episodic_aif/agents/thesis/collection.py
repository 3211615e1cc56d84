"""Stage `collect`: a warm-up and a held-out set, both from random actions."""

from episodic_aif.agents.thesis.experience import record_random_actions
from episodic_aif.seeds import derive
from episodic_aif.training.job import Job, Journal


def collect(job: Job, journal: Journal) -> None:
    settings = job.params.collect
    for name, steps in (("warm_up", settings.warm_up_steps), ("held_out", settings.held_out_steps)):
        seed = derive(job.seed, "training", name)
        recording = record_random_actions(job.params.arena, steps, settings.longest_hold, seed)
        recording.save(job.out / f"{name}.npz")
        journal.log_metrics(
            {f"{name}/transitions": recording.action.size, f"{name}/episodes_ended": recording.ended.sum()}
        )
    job.save_record(train_steps=0)
