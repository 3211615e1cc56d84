"""A generative model joined to a planner."""

from pathlib import Path
from typing import Self

import numpy as np
import torch
from pydantic import Field

from episodic_aif import storage
from episodic_aif.agents.base import Agent
from episodic_aif.agents.thesis.files import load_model, save_model
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.habit import habit_divergence, top_down_precision
from episodic_aif.agents.thesis.imagination import Imagination
from episodic_aif.agents.thesis.transition import NUM_ACTIONS
from episodic_aif.errors import UserError
from episodic_aif.planning import mcts, mpc
from episodic_aif.planning.world import NO_ACTION, Plan
from episodic_aif.settings import Settings


class Behaviour(Settings):
    planner: mpc.MPCSettings | mcts.MCTSSettings
    action_repeat: int = Field(ge=1)
    """Arena steps in a decision."""
    jump_decisions: int = Field(1, ge=1)
    """Decisions that a planned step lasts when it is carried out."""
    train_steps: int = 0


class PlanningAgent(Agent):
    def __init__(self, model: GenerativeModel, behaviour: Behaviour, rng: np.random.Generator) -> None:
        self.model, self.behaviour, self.rng = model, behaviour, rng
        self.resolution = model.autoencoder.resolution
        self.train_steps = behaviour.train_steps
        self.world = Imagination(model, rng)
        self.start(0)

    def start(self, arenas: int) -> None:
        """Forget all plans, and get ready for this many arenas."""
        self.precision = np.full(arenas, self.model.settings.top_down_precision.d, np.float32)
        self.action_probabilities = np.zeros((arenas, NUM_ACTIONS), np.float32)  # P(a) of the latest plans
        self._paths: list[list[int]] = [[] for _ in range(arenas)]  # decisions still to take, last first
        self._restarted = np.ones(arenas, bool)
        self._held = np.zeros(arenas, int)
        self._clock = 0

    def _act(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        if frames.shape[1:3] != (self.resolution, self.resolution):
            raise UserError(
                f"this agent sees {self.resolution}x{self.resolution} frames, "
                f"not {frames.shape[1]}x{frames.shape[2]}"
            )
        if len(frames) != len(self._held) or first.all():
            self.start(len(frames))
        # All arenas decide on one clock, so that their searches share a batch. An episode
        # that starts between two decisions inherits the held action until the next.
        self._restarted |= first
        if self._clock % self.behaviour.action_repeat == 0:
            self._held = self.decide(frames, self._restarted)
            self._restarted[:] = False
        self._clock += 1
        return self._held.copy()

    def decide(self, frames: np.ndarray, first: np.ndarray) -> np.ndarray:
        """One decision in each arena. Only those whose path has run out are planned anew."""
        self.precision[first] = self.model.settings.top_down_precision.d
        idle = [arena for arena, path in enumerate(self._paths) if first[arena] or not path]
        if idle:
            plan = self._plan(frames[idle], idle)
            for arena, path in zip(idle, plan.path, strict=True):
                self._paths[arena] = (
                    path[path != NO_ACTION].repeat(self.behaviour.jump_decisions)[::-1].tolist()
                )
        return np.array([path.pop() for path in self._paths], int)

    @torch.inference_mode()
    def _plan(self, frames: np.ndarray, arenas: list[int]) -> Plan:
        model, planner = self.model, self.behaviour.planner
        state = model.autoencoder.encode(model.autoencoder.pixels(frames)).mean
        root = self.world.latent(model.believe(state, state.new_tensor(self.precision[arenas])))
        if isinstance(planner, mpc.MPCSettings):
            plan = mpc.search(self.world, root, planner, self.rng)
        else:
            plan = mcts.search(self.world, root, planner, self.rng)
        self.imagined_steps = self.world.steps
        self.action_probabilities[arenas] = plan.action_probabilities
        divergence = habit_divergence(model.habit(state), state.new_tensor(plan.action_probabilities))
        self.precision[arenas] = (
            top_down_precision(divergence, model.settings.top_down_precision).cpu().numpy()
        )
        return plan

    def save(self, folder: Path) -> None:
        save_model(self.model, folder)
        storage.save_json(folder / "agent.json", "planning agent", self.behaviour.model_dump(mode="json"))

    @classmethod
    def load(cls, folder: Path, seed: int, device: str = "cpu") -> Self:
        with storage.reading(folder / "agent.json"):
            behaviour = Behaviour.model_validate(storage.load_json(folder / "agent.json", "planning agent"))
        return cls(load_model(folder, device), behaviour, np.random.default_rng(seed))
