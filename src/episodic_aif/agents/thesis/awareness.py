"""What the agent makes of each moment: its state, its surprise, and whether it becomes a memory."""

import numpy as np
import torch

from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.memory.gate import Gate, Rule
from episodic_aif.memory.store import EpisodicStore, Memory
from episodic_aif.networks.gaussian import Gaussian

MOST_MEMORIES = 500  # of one episode. Past this the oldest go, so that an endless episode has a bounded cost


class Awareness:
    def __init__(self, model: GenerativeModel, rule: Rule | None, arenas: int) -> None:
        self.model, self._gate = model, rule and Gate(rule, arenas)
        self.feels_surprise = model.card.timescale == "objective" or model.one_step is not None
        self.posterior = Gaussian(*torch.zeros(2, arenas, model.settings.state_size, device=model.device))
        self.body = model.body(np.zeros((arenas, 3)), np.full(arenas, model.task.num_actions))
        self.surprise, self.remembered = np.zeros(arenas, np.float32), np.zeros(arenas, bool)
        self._age = np.zeros(arenas, int)  # steps since each episode's first decision
        self._stores = [EpisodicStore[np.ndarray](MOST_MEMORIES, "oldest") for _ in range(arenas)]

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
        for arena in np.flatnonzero(self.remembered):
            store = self._stores[arena]
            if first[arena]:
                store.memories.clear()
            store.add(Memory(0, self._age[arena], self.surprise[arena], frames[arena].copy()))

    def memories(self) -> list[np.recarray]:
        task = self.model.task
        frame = (
            (np.float32, task.vector_size) if task.vector_size else (np.uint8, (task.resolution,) * 2 + (3,))
        )
        fields = [("step", int), ("surprise", np.float32), ("frame", *frame)]
        return [
            np.array([each[1:] for each in store.memories], fields).view(np.recarray)
            for store in self._stores
        ]
