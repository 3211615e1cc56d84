"""Stage `train_value`: `tem-value` learns its task, and is validated as it goes."""

from collections.abc import Mapping
from contextlib import closing

from episodic_aif.agents.value.agent import ValueAgent
from episodic_aif.agents.value.learner import ValueLearner
from episodic_aif.seeds import derive
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.tracking import Run
from episodic_aif.training.tasks import open_task, play_task
from episodic_aif.training.trainer import fit


def train_value(job: Job, run: Run) -> None:
    """The agent that is kept is the last one, whatever the validation said."""
    settings, seed = job.params.train_value, derive(job.seed, "training", "value")
    player = job.params.arena.player
    job.device()  # for its thread count; networks this small stay on the CPU

    def validate(agent: ValueAgent) -> Mapping[str, float]:
        arenas = derive(job.seed, "learning curve", agent.train_steps)
        totals = play_task(agent.decide, settings.task, settings.validation_steps, arenas, player)
        run.log_metrics({f"validation/{name}": total for name, total in totals.items()}, agent.train_steps)
        return totals

    with closing(open_task(settings.task, settings.task.side_by_side, derive(seed, "task"), player)) as task:
        learner = ValueLearner(settings, task, seed, validate if settings.validation_steps else None)
        fit(learner, run, job.checkpoint, job.params.runtime.checkpoint_seconds, "cpu", job.name)
    agent = learner.agent()
    agent.save(job.out / "agent")
    job.save_record(
        agent.train_steps,
        task=settings.task.model_dump(mode="json"),
        curve=learner.curve,
        history=learner.history,
    )
