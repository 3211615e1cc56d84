"""`tem-value`: it plans over episodic jumps, under preferences that can change at any time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np
import torch
from pydantic import Field

from episodic_aif import storage
from episodic_aif.agents.base import Agent
from episodic_aif.agents.value.model import ValueModel
from episodic_aif.agents.value.model_settings import TaskCard, ValueModelSettings
from episodic_aif.errors import UserError
from episodic_aif.memory.jumps import JumpSettings, MemoryClock
from episodic_aif.planning.jump_search import JumpSearchSettings, best_action, search
from episodic_aif.settings import Settings

KIND, CARD, WEIGHTS = "value agent", "value_agent.json", "weights.npz"
MIRRORED_VELOCITY = np.array([-1, 1, 1], np.float32)


class ValueBehaviour(Settings):
    search: JumpSearchSettings = JumpSearchSettings()
    jumps: JumpSettings = JumpSettings()
    mirror: bool = True
    """G is averaged over the view and its mirror image."""
    imagine_in_the_dark: bool = True
    information_weights: tuple[float, float] = (0.0, 0.0)
    train_steps: int = Field(0, ge=0)


class _Card(Settings):
    task: TaskCard
    model: ValueModelSettings
    behaviour: ValueBehaviour


def is_dark(frames: np.ndarray) -> np.ndarray:
    """uint8 [N, H, W, 3] -> bool [N]."""
    return np.logical_not(frames.any((1, 2, 3)))


class _Imagination:
    """The model as a planner sees it. A latent is a belief, the evidence's weights and the policies."""

    def __init__(self, model: ValueModel, forbid_reversal: bool) -> None:
        self.model, self.forbid_reversal = model, forbid_reversal
        self.num_actions, self.steps = model.task.num_actions, 0
        self._policies = -len(model.policies)
        self._weights = self._policies - len(model.evidence_names)

    def jump(self, latent: np.ndarray, action: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if not (codes := self.model.settings.action_codes):
            return self._jump(latent, action, None)
        tried = torch.eye(codes).repeat(len(action), 1)
        following, terms, discount = self._jump(latent.repeat(codes, 0), action.repeat(codes), tried)
        totals = terms.sum(1) + discount * self.remainder(following).sum(2).min(1)
        best = totals.reshape(-1, codes).argmin(1) + codes * np.arange(len(action))
        return following[best], terms[best], discount[best]

    def _jump(
        self, latent: np.ndarray, action: np.ndarray, code: torch.Tensor | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        self.steps += len(latent)
        belief = torch.from_numpy(latent[:, : self._weights])
        predicted = self.model.predict(belief, torch.from_numpy(action), torch.ones(len(action)), code)
        terms = -predicted.evidence.numpy() * latent[:, self._weights : self._policies]
        following = np.hstack([predicted.belief.numpy(), latent[:, self._weights :]])
        return following, terms, predicted.discount.numpy()

    def remainder(self, latent: np.ndarray) -> np.ndarray:
        """Each action is followed by whichever policy then serves these preferences best."""
        futures = self.model.futures(torch.from_numpy(latent[:, : self._weights])).numpy()  # [B, P, A, E]
        weights, tried = latent[:, self._weights : self._policies], latent[:, self._policies :, None] > 0
        policy = np.where(tried, np.einsum("bpae,be->bpa", futures, weights), -np.inf).argmax(1)  # [B, A]
        return (
            -futures[np.arange(len(latent))[:, None], policy, np.arange(self.num_actions)] * weights[:, None]
        )

    def forbidden(self, latent: np.ndarray) -> np.ndarray:
        return self.model.reversals(latent[:, : self._weights]) & self.forbid_reversal


class ValueAgent(Agent):
    """It is deterministic. After a decision, `belief` and `terms` say what lay behind it."""

    def __init__(self, model: ValueModel, behaviour: ValueBehaviour) -> None:
        self.model, self.behaviour = model, behaviour
        self.resolution, self.train_steps = model.task.resolution, behaviour.train_steps
        self.outcomes, self.preference = model.task.outcomes, np.array(model.task.preference)
        self._world = _Imagination(model, behaviour.search.forbid_reversal)
        self._views = 2 if behaviour.mirror and model.task.turns else 1
        self.start(0)

    def prefer(self, weights: Mapping[str, float]) -> None:
        """Give new log preferences to the named outcomes."""
        outcomes = self.outcomes
        if unknown := set(weights) - set(outcomes):
            raise UserError(f"this agent knows no outcome {min(unknown)}, only {', '.join(outcomes)}")
        self.preference = np.array(
            [weights.get(*pair) for pair in zip(outcomes, self.preference, strict=True)]
        )

    def start(self, arenas: int) -> None:
        """Forget the episodes under way, and get ready for this many arenas."""
        model, actions, views = self.model, self.model.task.num_actions, self._views * arenas
        self.action = np.zeros(arenas, int)  # the latest taken
        # Those of the mirrored views follow the arenas' own.
        self.belief = np.zeros((views, model.percept_size + model.context_size), np.float32)
        self.carried = np.zeros((views, 2 * model.context_size), np.float32)
        self.memories = MemoryClock(views, self.behaviour.jumps)
        self.terms = np.zeros((arenas, actions, len(self.model.evidence_names)))  # of G, [N, A, E]
        self._restarted = np.ones(arenas, bool)
        self._clock = 0

    def _act(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> np.ndarray:
        if min(frames.shape[1:3]) < max(self.model.palette.shape[:2]):
            raise UserError(
                f"this agent needs frames of at least {max(self.model.palette.shape[:2])} pixels a side"
            )
        if not np.isfinite(velocity).all():
            raise UserError("velocity must be finite")
        if len(frames) != len(self.action) or first.all():
            self.start(len(frames))
        # All arenas decide on one clock, so that their searches share a batch. An episode
        # that starts between two decisions inherits the held action until the next.
        self._restarted |= first
        if self._clock % self.model.task.action_repeat == 0 and len(frames):
            self.decide(frames, velocity, self._restarted)
            self._restarted[:] = False
        self._clock += 1
        return self.action.copy()

    @torch.inference_mode()
    def decide(
        self,
        frames: np.ndarray,
        velocity: np.ndarray,
        first: np.ndarray,
        preferences: np.ndarray | None = None,
    ) -> np.ndarray:
        """One decision in each arena, under its own preferences [N, outcomes] if those are given."""
        if len(frames) != len(self.action):
            self.start(len(frames))
        self._perceive(frames, velocity, first)
        aims = self._aims(self.preference[None] if preferences is None else preferences)
        latent = np.hstack([self.belief, np.tile(aims, (len(self.belief) // len(aims), 1))])
        terms = search(self._world, latent, self.behaviour.search.jumps, self.behaviour.search.trust)
        arenas = len(frames)
        if self._views == 2:
            terms = (terms[:arenas] + terms[arenas:, self.model.mirrored_action[:-1]]) / 2
        self.terms, self.imagined_steps = terms, self._world.steps
        self.action = best_action(terms, self._world.forbidden(latent[:arenas]))
        return self.action.copy()

    def _perceive(self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray) -> None:
        model, tallies = self.model, self.model.palette.tally(frames)
        previous = np.where(first, model.task.num_actions, self.action)
        dark, first = np.tile(is_dark(frames), self._views), np.tile(first, self._views)
        if self._views == 2:
            tallies, velocity = (
                np.vstack([tallies, tallies[:, ::-1]]),
                np.vstack([velocity, velocity * MIRRORED_VELOCITY]),
            )
            previous = np.r_[previous, model.mirrored_action[previous]]
        posterior = model.encode(torch.from_numpy(tallies))
        before, action = torch.from_numpy(self.belief), torch.from_numpy(previous)
        blind = dark & ~first & self.behaviour.imagine_in_the_dark
        if blind.any():  # with nothing to see, the posterior is the prediction
            posterior.mean[blind] = model.step(before[blind], action[blind]).mean
        percept = torch.cat([posterior.mean, model.body(velocity, previous)], 1)
        if model.context:
            taken = np.ones_like(first)
            if model.settings.context == "episodic":
                taken = self.memories.tick(posterior.kl(model.step(before, action)).numpy() * ~dark, first)
            self.carried = model.carry(percept, torch.from_numpy(self.carried), first, taken).numpy()
        self.belief = np.hstack([percept.numpy(), self.carried[:, : model.context_size]])

    def _aims(self, preferences: np.ndarray) -> np.ndarray:
        """The evidence's weights, then the policies to try: the one with these preferences, else all."""
        largest = np.abs(preferences).max(1, keepdims=True)
        scaled = preferences / np.where(largest > 0, largest, 1)
        exact = (scaled[:, None] == self.model.policies).all(2)
        information = np.tile(self.behaviour.information_weights, (len(scaled), 1))
        return np.hstack([scaled, information, exact | ~exact.any(1, keepdims=True)], dtype=np.float32)

    def save(self, folder: Path) -> None:
        weights = {name: value.numpy() for name, value in self.model.state_dict().items()}
        storage.save_arrays(folder / WEIGHTS, "set of weights", weights, compress=True)
        card = _Card(task=self.model.task, model=self.model.settings, behaviour=self.behaviour)
        storage.save_json(folder / CARD, KIND, card.model_dump(mode="json"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with storage.reading(folder / CARD):
            card = _Card.model_validate(storage.load_json(folder / CARD, KIND))
        model = ValueModel(card.model, card.task)
        weights = storage.load_arrays(folder / WEIGHTS, "set of weights")
        with storage.reading(folder / WEIGHTS):
            if not all(np.isfinite(value).all() for value in weights.values()):
                raise ValueError("a weight is not finite")
            model.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})
        return cls(model, card.behaviour)
