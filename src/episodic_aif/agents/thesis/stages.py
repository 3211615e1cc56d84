"""The stages that train networks: `pretrain_online`, `pretrain_prb` and `train_tem`."""

from contextlib import closing
from pathlib import Path

import numpy as np

from episodic_aif import storage
from episodic_aif.agents.thesis.experience import Experience, Transitions
from episodic_aif.agents.thesis.files import load_model, save_experience, save_model
from episodic_aif.agents.thesis.generative import GenerativeModel, ModelCard
from episodic_aif.agents.thesis.model_learner import ModelLearner
from episodic_aif.agents.thesis.pretraining import Pretraining
from episodic_aif.agents.thesis.stage_settings import FREE_ENERGIES, ReplaySettings
from episodic_aif.agents.thesis.store import record_in
from episodic_aif.agents.thesis.subjective import SubjectiveTraining, subjective_model
from episodic_aif.errors import UserError
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.seeds import derive
from episodic_aif.training.job import Job, Journal
from episodic_aif.training.trainer import fit

BUFFER_SAMPLE, SCORED_AT_ONCE = 5000, 250  # transitions kept for the report


def pretrain_online(job: Job, journal: Journal) -> None:
    _pretrain(job, journal, None)


def pretrain_prb(job: Job, journal: Journal) -> None:
    learner = _pretrain(job, journal, job.params.replay)
    index = np.random.default_rng(job.seed).permutation(len(learner.buffer))[:BUFFER_SAMPLE]
    batches = [learner.buffer[part] for part in np.array_split(index, 1 + len(index) // SCORED_AT_ONCE)]
    terms = [learner.free_energies(batch) for batch in batches]
    sample = {
        "frames": np.concatenate([batch.next_frames for batch in batches]),
        "free_energies": np.hstack(
            [[each[name].cpu().numpy() for name in FREE_ENERGIES] for each in terms]
        ).T,
    }
    storage.save_arrays(job.out / "buffer_sample.npz", "buffer sample", sample, compress=True)


def train_tem(job: Job, journal: Journal) -> None:
    """The subjective-timescale model learns from the episodic bank."""
    params, seed = job.params, derive(job.seed, "training", "tem")
    job.device()
    model = subjective_model(load_model(job.inputs["pretrain_prb"], code=job.code), params.train_tem, seed)
    if job.start_from:
        _carry_on(model, job.start_from, job.code)
    bank, memory = EpisodicBank.load(job.inputs["accumulate"] / "bank.npz"), params.accumulate.memory
    learner = SubjectiveTraining(
        model, params.train_tem, bank, params.arena, memory, _collected(job, "held_out"), seed
    )
    _learn(learner, job, journal)
    kept = learner.rehearsed.jumps.bank.some_episodes(params.train_tem.kept_memories, learner.rng)
    save_experience(kept, job.out)
    steps = job.record_of("accumulate")["train_steps"] + learner.rehearsed.steps
    job.save_record(steps, history=learner.history, memory=memory.model_dump(mode="json"))


def _pretrain(job: Job, journal: Journal, replay: ReplaySettings | None) -> Pretraining:
    """Both arms start from the same weights and the same arenas."""
    params, seed = job.params, derive(job.seed, "training", "pretrain")
    job.device()
    warm_up, held_out = _collected(job, "warm_up"), _collected(job, "held_out")
    with closing(Experience(params.arena, derive(seed, "arenas"))) as experience:
        card = ModelCard(
            task=experience.card, model=params.model, expected_free_energy=params.expected_free_energy
        )
        model = GenerativeModel(card, seed)
        learner = Pretraining(model, params.pretrain, params.mpc, replay, experience, warm_up, held_out, seed)
        earlier_steps = _carry_on(model, job.start_from, job.code) if job.start_from else 0
        _learn(learner, job, journal)
    job.save_record(earlier_steps + learner.train_steps, history=learner.history)
    return learner


def _collected(job: Job, name: str) -> Transitions:
    return Transitions.load(job.inputs["collect"] / f"{name}.npz")


def _carry_on(model: GenerativeModel, folder: Path, code: tuple[str, ...]) -> int:
    """Take over the saved networks that this model goes on to train. Returns the steps behind them."""
    saved = load_model(folder, code=code)  # and not the agent, whose memory rule is not needed
    parts = ["autoencoder"] if model.card.timescale == "objective" else []
    saved.task.check_fits(model.task)
    if saved.card.timescale == model.card.timescale:
        parts += ["transition", "habit", "fitted", "consequences", "reader", "remainder.futures"]
    theirs, ours = dict(saved.named_modules()), dict(model.named_modules())
    try:
        for part in set(parts) & theirs.keys() & ours.keys():
            ours[part].load_state_dict(theirs[part].state_dict())
    except RuntimeError:
        differing = [
            f"model.{key}: {value}" for key, value in saved.settings if value != getattr(model.settings, key)
        ]
        raise UserError(
            f"start_from: the networks in {folder} have other sizes: "
            f"use the settings in its model.json{''.join(f', {each}' for each in differing)}"
        ) from None
    return record_in(folder)["train_steps"]


def _learn(learner: ModelLearner, job: Job, journal: Journal) -> None:
    fit(learner, journal, job.checkpoint, job.params.runtime.checkpoint_seconds, job.device(), job.name)
    save_model(learner.model, job.out)
