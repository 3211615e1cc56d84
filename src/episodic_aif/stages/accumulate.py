"""Stage `accumulate`: `prb-mpc` acts, and its surprises fill the episodic bank."""

from contextlib import closing

import numpy as np

from episodic_aif.agents.thesis import accumulation
from episodic_aif.agents.thesis.agent import Behaviour, PlanningAgent
from episodic_aif.agents.thesis.files import load_model
from episodic_aif.seeds import derive
from episodic_aif.stages.jobs import Job
from episodic_aif.stages.tracking import Run
from episodic_aif.training.experience import Experience


def accumulate(job: Job, run: Run) -> None:
    params, seed = job.params, derive(job.seed, "training", "accumulate")
    planner = params.mpc.model_copy(update={"precision": params.accumulate.precision})
    behaviour = Behaviour(planner=planner, action_repeat=params.arena.action_repeat)
    model = load_model(job.inputs["pretrain_prb"], job.device())
    agent = PlanningAgent(model, behaviour, np.random.default_rng(seed))
    with closing(Experience(params.arena, derive(seed, "arenas"))) as experience:
        bank, trace = accumulation.accumulate(agent, experience, params.accumulate, job.name)
    bank.save(job.out / "bank.npz")
    trace.save(job.out / "trace.npz")
    steps = int(np.isfinite(trace.surprise).sum()) * params.arena.action_repeat
    job.save_record(job.record_of("pretrain_prb")["train_steps"] + steps)
    run.log_metrics(
        {
            "memory/count": len(bank),
            "memory/decisions_per_memory": len(trace.surprise) / len(bank),
            "memory/median_surprise": float(np.nanmedian(trace.surprise)),
        }
    )
