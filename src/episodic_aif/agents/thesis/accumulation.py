"""Memory accumulation: an agent acts, and the moments that surprise it go into the episodic bank."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch

from episodic_aif import storage
from episodic_aif.agents.thesis.agent import Behaviour, PlanningAgent
from episodic_aif.agents.thesis.experience import Experience, Transitions
from episodic_aif.agents.thesis.files import load_model
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.networks.gaussian import Gaussian
from episodic_aif.progress import progress_bar
from episodic_aif.seeds import derive
from episodic_aif.training.arena_task import ArenaTask
from episodic_aif.training.job import Job, Journal

FILMED_ARENAS, FILMED_DECISIONS = 4, 1000
MOST_OVERRUN = 10  # times the steps that were asked for


class Trace(NamedTuple):
    """The moment before each of T decisions in N arenas. Only the report reads this."""

    first: np.ndarray  # bool [T, N]
    surprise: np.ndarray  # [T, N]
    is_memory: np.ndarray  # bool [T, N]
    sphere_distance: np.ndarray  # [T, N]; NaN where that is unknown
    frames: np.ndarray  # of the first arenas and decisions, uint8 [T, N, H, W, 3]

    def save(self, path: Path) -> None:
        storage.save_arrays(path, "trace", self._asdict(), compress=True)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**storage.load_arrays(path, "trace"))


class Gathered(NamedTuple):
    bank: EpisodicBank
    trace: Trace
    steps: int
    reward: float


def fill_bank(job: Job, journal: Journal) -> None:
    """Stage `accumulate`, in which the PRB agent acts."""
    settings, seed = job.params.accumulate, derive(job.seed, "training", "accumulate")
    model = load_model(job.inputs["pretrain_prb"], job.device(), job.code)
    behaviour = Behaviour(
        planner=job.params.mpc.model_copy(update={"precision": settings.precision}),
        action_repeat=model.task.action_repeat,
        jump_decisions=None if settings.hold else 1,
        memory=settings.memory,
    )
    agent = PlanningAgent(model, behaviour, np.random.default_rng(seed))
    agent.random_share = settings.random_share or None
    with (
        closing(Experience(job.params.arena, derive(seed, "arenas"))) as experience,
        progress_bar(job.name, experience.decisions_in(settings.steps), "decision") as bar,
    ):
        bank, trace, steps, _ = accumulate(agent, experience, settings.steps, bar.update)
    bank.save(job.out / "bank.npz")
    trace.save(job.out / "trace.npz")
    job.save_record(job.record_of("pretrain_prb")["train_steps"] + steps)
    median = float(np.median(trace.surprise))
    journal.log_metrics(
        {
            "memory/count": bank.size,
            "memory/steps_per_memory": steps / bank.size,
            "memory/median_surprise": median,
        }
    )


@torch.inference_mode()
def accumulate(
    agent: PlanningAgent, experience: Experience, steps: int, progress: Callable[[], object] = lambda: None
) -> Gathered:
    """Play new episodes. The first and the last moment of each are always memories.

    A context is learned from whole episodes, so an agent with one plays on until half the copies end one.
    """
    task, memories, reward = experience.task, _Memories(agent.networks, len(experience)), 0.0
    moments, film, decisions = [], [], experience.decisions_in(steps)
    finished = np.full(len(experience), not agent.networks.reader)
    for decision in range(MOST_OVERRUN * decisions):
        if decision >= decisions and finished.mean() >= 1 / 2:
            break
        first, unknown = experience.first, np.full(len(experience), np.nan)
        action = agent.decide(task.frames, task.velocity, first)
        aware, distance = (
            agent.awareness,
            task.arenas.sphere_distance() if isinstance(task, ArenaTask) else unknown,
        )
        moments.append((first, aware.surprise, aware.remembered, distance))
        if decision < FILMED_DECISIONS:
            film.append(task.frames[:FILMED_ARENAS].copy())
        kept = np.flatnonzero(aware.remembered)
        memories.add(
            kept, aware.posterior.take(kept), task.frames[kept], task.velocity[kept], aware.surprise[kept]
        )

        memories.pass_through(experience.advance(action, agent.action_probabilities))
        reward += experience.reward.sum()
        finished |= experience.first
        progress()
    first, surprise, is_memory, distance = map(np.stack, zip(*moments, strict=True))
    trace = Trace(first, surprise, is_memory, distance, np.stack(film))
    return Gathered(memories.bank(), trace, first.size * agent.action_repeat, reward)


class _Memories:
    """Those of N arenas in the order in which they form, each with the jump that led to it."""

    def __init__(self, model: GenerativeModel, arenas: int) -> None:
        self.model, self._columns, self._actions = model, defaultdict[str, list](list), list[np.ndarray]()
        self._jump = {  # the one under way in each arena
            "gap": np.zeros(arenas, int),
            "outcomes": np.zeros((arenas, len(model.task.outcomes)), np.float32),
            "terminated": np.zeros(arenas, bool),
        }

    def add(
        self,
        arenas: np.ndarray,
        state: Gaussian,
        frames: np.ndarray,
        velocity: np.ndarray,
        surprise: np.ndarray,
    ) -> None:
        sight = self.model.preference.evidence(self.model.autoencoder.inputs(frames))
        for name, values in {**state._asdict(), "sight": sight}.items():
            self._columns[name].append(values.cpu().numpy())
        for name, array in {"arena": arenas, "velocity": velocity, "surprise": surprise}.items():
            self._columns[name].append(array)
        for name, so_far in self._jump.items():
            self._columns[name].append(so_far[arenas])
            so_far[arenas] = 0

    def pass_through(self, decision: Transitions) -> None:
        self._actions.append(decision.action)
        self._jump["gap"] += 1
        self._jump["outcomes"] += decision.outcomes
        self._jump["terminated"] |= decision.terminated
        if len(over := np.flatnonzero(decision.ended)):
            last, unmeasured = decision.take(over), np.zeros(len(over), np.float32)
            self.add(
                over, self.model.encode(last.next_frames), last.next_frames, last.next_velocity, unmeasured
            )

    def bank(self) -> EpisodicBank:
        """The jumps that are still under way are left out."""
        columns = {name: np.concatenate(parts) for name, parts in self._columns.items()}
        order = np.argsort(columns.pop("arena"), kind="stable")
        columns = {name: column[order] for name, column in columns.items()}
        for name in self._jump:  # in the bank, a jump belongs to the memory that it leaves
            columns[name] = np.roll(columns[name], -1, axis=0)
        actions = np.stack(self._actions, axis=1)  # [N, T]
        finished = np.arange(actions.shape[1]) < actions.shape[1] - self._jump["gap"][:, None]
        return EpisodicBank(**columns, actions=actions[finished])
