"""What the agent makes of each moment: its state, its surprise, and whether it becomes a memory."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.thesis.context import importance, new_store
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.memory.gate import Gate, Rule
from episodic_aif.memory.store import EpisodicStore, Memory
from episodic_aif.networks.gaussian import Gaussian

MOST_MEMORIES = 500  # of one episode. Past this the oldest go, so that an endless episode has a bounded cost
SAME_STATE, SAME_VELOCITY = 0.5, 1.25  # about the spread of Q(s); and in units a second


class _Moment(NamedTuple):
    surprise: float
    frame: np.ndarray
    state: np.ndarray


class Awareness:
    def __init__(self, model: GenerativeModel, rule: Rule | None, arenas: int) -> None:
        self.model, self._gate, self._context = model, rule and Gate(rule, arenas), model.card.context
        self.feels_surprise = model.card.timescale == "objective" or model.one_step is not None
        self.posterior = Gaussian(*torch.zeros(2, arenas, model.settings.state_size, device=model.device))
        self.body = model.body(np.zeros((arenas, 3)), np.full(arenas, model.task.num_actions))
        self.surprise, self.remembered = np.zeros(arenas, np.float32), np.zeros(arenas, bool)
        self._age = np.zeros(arenas, int)  # steps since each episode's first decision
        self._last_kept = np.zeros((arenas, model.settings.state_size), np.float32)
        # The states of what each store holds, in its order, [N, moments, S].
        moments = self._context.moments if self._context else 0
        self._states = np.zeros((arenas, moments, model.settings.state_size), np.float32)
        self._stores: list[EpisodicStore[_Moment]] = [
            new_store(self._context) if self._context else EpisodicStore(MOST_MEMORIES, "oldest")
            for _ in range(arenas)
        ]

    def perceive(
        self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray, action: np.ndarray
    ) -> None:
        """`action` [N] is the one that led here."""
        model, before = self.model, (self.posterior.mean, self.body)
        self.frames, self.velocity, self.posterior = frames, velocity, model.encode(frames)
        self.body = model.body(velocity, np.where(first, model.task.num_actions, action))
        self._age = np.where(first, 0, self._age + model.task.action_repeat)
        if self.feels_surprise:
            predicted = model.next_step(*before, model.tensor(action))
            self.surprise = self.posterior.kl(predicted).cpu().numpy() * ~first
        if self._gate:
            self.remembered = self._gate.tick(self.surprise, first)
            self._keep(frames, first)

    def _keep(self, frames: np.ndarray, first: np.ndarray) -> None:
        state, rank = self.posterior.mean.cpu().numpy(), self.surprise
        if self._context:
            rank = importance(self._context, self.surprise, state - self._last_kept, first)
            self._last_kept[self.remembered] = state[self.remembered]
        for arena in np.flatnonzero(self.remembered):
            store = self._stores[arena]
            if first[arena]:
                store.memories.clear()
            moment = _Moment(self.surprise[arena], frames[arena].copy(), state[arena].copy())
            dropped = store.add(Memory(0, int(self._age[arena]), float(rank[arena]), moment))
            if self._context and not dropped:
                self._states[arena, len(store.memories) - 1] = moment.state
            elif self._context and dropped and dropped.content is not moment:
                self._states[arena] = [memory.content.state for memory in store.memories]

    def place(self, arenas: np.ndarray) -> np.ndarray:
        """The state and the velocity, each in the least change that makes it another, [B, S + 3]."""
        state = self.posterior.mean[arenas].cpu().numpy()
        return np.hstack([state / SAME_STATE, self.velocity[arenas] / SAME_VELOCITY])

    def recall(self, arenas: np.ndarray) -> tuple[Tensor, Tensor]:
        """What the context adds to these arenas' bodies [B, R], and its attention to each memory [B, K]."""
        state = self.posterior.mean[arenas]
        if not self.model.reader:
            return state[:, :0], state[:, :0]
        counts = np.array([len(self._stores[arena].memories) for arena in arenas])
        present = np.arange(counts.max()) < counts[:, None]
        moments = self._states[arenas, : counts.max()]
        return self.model.reader(state, self.model.tensor(moments), self.model.tensor(present))

    def memories(self) -> list[np.recarray]:
        task, side = self.model.task, self.model.task.resolution
        frame = (np.float32, task.vector_size) if task.vector_size else (np.uint8, (side, side, 3))
        fields = [("step", int), ("surprise", np.float32), ("frame", *frame)]
        rows = ([(each.step, *each.content[:2]) for each in store.memories] for store in self._stores)
        return [np.array(own, fields).view(np.recarray) for own in rows]
