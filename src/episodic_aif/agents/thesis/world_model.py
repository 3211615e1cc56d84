"""An agent's world model as a notebook uses it: NumPy goes in and comes out, with N first."""

from typing import NamedTuple

import numpy as np
import torch

from episodic_aif.agents.base import torch_threads
from episodic_aif.agents.thesis.imagination import TERMS, Imagination
from episodic_aif.arena.interface import BASIC_ACTIONS
from episodic_aif.errors import UserError


class Future(NamedTuple):
    """J imagined jumps from each of N states."""

    frames: np.ndarray  # where each ends, uint8 [N, J, H, W, 3]
    steps: np.ndarray  # that each lasts, int [N, J]
    outcomes: np.ndarray  # expected on the way, [N, J, outcomes]
    G: dict[str, np.ndarray]  # each term of each jump's expected free energy, [N, J]


class WorldModel:
    def __init__(self, world: Imagination, actions: str | None = None) -> None:
        """`actions` are those that its agent answers in."""
        self._world, self._model, task = world, world.model, world.model.task
        self.outcomes = task.outcomes if world.model.consequences else ()
        self.actions = np.arange(task.num_actions) if actions in (None, task.actions) else BASIC_ACTIONS

    def check(self, frames: np.ndarray, velocity: np.ndarray) -> None:
        task, side = self._model.task, self._model.task.resolution
        if task.vector_size and (frames.shape[1:] != (task.vector_size,) or not np.isfinite(frames).all()):
            raise UserError(
                f"this agent observes finite vectors [N, {task.vector_size}], not {list(frames.shape)}"
            )
        if not task.vector_size and (frames.dtype != np.uint8 or frames.shape[1:] != (side, side, 3)):
            raise UserError(
                f"this agent sees {side}x{side} frames, as uint8 [N, {side}, {side}, 3], "
                f"not {frames.dtype} {list(frames.shape)}"
            )
        if velocity.shape != (len(frames), 3) or not np.isfinite(velocity).all():
            raise UserError(f"{len(frames)} frames need a finite velocity [{len(frames)}, 3]")

    @torch_threads(1)
    @torch.inference_mode()
    def encode(self, frames: np.ndarray, velocity: np.ndarray | None = None) -> np.ndarray:
        """uint8 [N, H, W, 3], [N, 3] -> float32 [N, S + 3]: the mean of Q(s), then the velocity."""
        frames = np.asarray(frames)
        velocity = np.zeros((len(frames), 3)) if velocity is None else np.asarray(velocity)
        self.check(frames, velocity)
        return np.hstack([self._model.encode(frames).mean.cpu().numpy(), velocity], dtype=np.float32)

    @torch_threads(1)
    @torch.inference_mode()
    def decode(self, state: np.ndarray) -> np.ndarray:
        """-> uint8 [N, H, W, 3], or the vectors that it observes."""
        return self._model.autoencoder.observations(self._model.tensor(self._checked(state)[:, :-3]))

    @torch_threads(1)
    @torch.inference_mode()
    def imagine(
        self, state: np.ndarray, actions: np.ndarray, rng: np.random.Generator | None = None
    ) -> Future:
        """One jump for each of the actions, int [N, J]. With `rng`, states are drawn, not the means."""
        model, state = self._model, self._checked(state)
        chosen = self._choices(np.asarray(actions), len(state))
        body = model.body(state[:, -3:], np.full(len(state), model.task.num_actions))
        latent = self._world.latent(model.believe(model.tensor(state[:, :-3]), body))
        frames, steps, outcomes, terms = [], [], [], []
        for action in chosen.T:
            imagined, step = self._world.foresee(latent, action, rng or np.random.default_rng(0), bool(rng))
            latent, expected = imagined.latent, step.consequences
            frames.append(model.autoencoder.observations(step.following.state))
            steps.append(step.decisions.long().cpu().numpy() * model.task.action_repeat)
            outcomes.append(
                (expected.outcomes * model.outcome_scale).cpu().numpy() if expected else state[:, :0]
            )
            terms.append(imagined.terms)
        g = np.stack(terms, axis=1)
        by_name = {name: g[..., index] for index, name in enumerate(TERMS)}
        return Future(np.stack(frames, axis=1), np.stack(steps, axis=1), np.stack(outcomes, axis=1), by_name)

    def _checked(self, state: np.ndarray) -> np.ndarray:
        state, size = np.array(state, np.float32), self._model.settings.state_size + 3
        if state.ndim != 2 or state.shape[1] != size:
            raise UserError(f"states are [N, {size}], as `encode` gives them, not {list(state.shape)}")
        if not np.isfinite(state).all():
            raise UserError("states must be finite")
        return state

    def _choices(self, actions: np.ndarray, count: int) -> np.ndarray:
        if actions.ndim != 2 or len(actions) != count or not actions.size or actions.dtype.kind not in "iu":
            raise UserError(
                f"{count} states need actions int [{count}, J], not {actions.dtype} {list(actions.shape)}"
            )
        matches = actions[..., None] == self.actions
        if not matches.any(-1).all():
            names = " (forward, left and right)" * (self.actions is BASIC_ACTIONS)
            unknown = actions[~matches.any(-1)][0]
            raise UserError(
                f"this agent takes the actions {self.actions.tolist()}{names}, and never {unknown}"
            )
        return matches.argmax(-1)
