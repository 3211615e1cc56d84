"""Stages `train_ppo` and `train_dqn`. They keep no checkpoint: Stable-Baselines3 cannot resume exactly."""

from contextlib import closing
from importlib.util import find_spec

from episodic_aif.agents.family import Loading
from episodic_aif.agents.peers.agent import load
from episodic_aif.agents.peers.settings import DQNSettings, PPOSettings
from episodic_aif.errors import UserError
from episodic_aif.seeds import derive
from episodic_aif.training.job import Job, Journal
from episodic_aif.training.tasks import open_task, validator


def train_ppo(job: Job, journal: Journal) -> None:
    _train("ppo", job.params.train_ppo, job, journal)


def train_dqn(job: Job, journal: Journal) -> None:
    _train("dqn", job.params.train_dqn, job, journal)


def _train(algorithm: str, settings: PPOSettings | DQNSettings, job: Job, journal: Journal) -> None:
    if not find_spec("stable_baselines3"):
        raise UserError(f"training {algorithm} needs Stable-Baselines3: pip install 'episodic-aif[peers]'")
    from episodic_aif.agents.peers.learning import train_peer

    seed, player = derive(job.seed, "training", algorithm), job.params.arena.player
    job.device()  # for its thread count; networks this small stay on the CPU
    start = load(job.start_from, Loading()) if job.start_from else None
    with closing(open_task(settings.task, settings.task.side_by_side, derive(seed, "task"), player)) as task:
        peer, curve = train_peer(settings, task, seed, validator(settings, job, journal), start, job.name)
    peer.save(job.out / "agent")
    job.save_record(peer.train_steps, task=settings.task.model_dump(mode="json"), curve=curve)
