"""`tem-value`: it plans over episodic jumps, under preferences that can change at any time."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from pydantic import Field

from episodic_aif import storage
from episodic_aif.agents.base import Beliefs, DecidingAgent, Panel
from episodic_aif.agents.family import Loading
from episodic_aif.agents.value.imagination import Imagination
from episodic_aif.agents.value.model import ValueModel
from episodic_aif.agents.value.model_settings import ValueModelSettings
from episodic_aif.arena.interface import COLOURS
from episodic_aif.errors import UserError
from episodic_aif.memory.gate import Gate, Rule
from episodic_aif.memory.jumps import JumpSettings
from episodic_aif.networks.layers import MIRRORED_VELOCITY
from episodic_aif.networks.palette import is_dark
from episodic_aif.networks.weights import load_weights, save_weights
from episodic_aif.planning.jump_search import JumpSearchSettings, search
from episodic_aif.planning.remainder import policies_to_try
from episodic_aif.planning.world import best_action
from episodic_aif.settings import Settings
from episodic_aif.training.task_settings import TaskCard

KIND, CARD = "value agent", "value_agent.json"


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


class ValueAgent(DecidingAgent):
    """It is deterministic. After a decision, `belief` and `terms` say what lay behind it."""

    def __init__(self, model: ValueModel, behaviour: ValueBehaviour, rule: Rule) -> None:
        self.model, self.behaviour, self.rule = model, behaviour, rule
        self.resolution, self.train_steps = model.task.resolution, behaviour.train_steps
        self.actions, self.action_repeat = model.task.actions, model.task.action_repeat
        self.knows_arenas, self.preference = model.task.outcomes == COLOURS, np.array(model.task.preference)
        self.learned_rules = model.task.rules
        self._world = Imagination(model, behaviour.search.forbid_reversal)
        self._views = 2 if behaviour.mirror and model.task.turns else 1
        self.start(0)

    def prefer(self, weights: Mapping[str, float]) -> None:
        outcomes = self.model.task.outcomes
        if unknown := set(weights) - set(outcomes):
            raise UserError(f"this agent knows no outcome {min(unknown)}, only {', '.join(outcomes)}")
        self.preference = np.array(
            [weights.get(*pair) for pair in zip(outcomes, self.preference, strict=True)]
        )

    def start(self, arenas: int) -> None:
        model, actions, views = self.model, self.model.task.num_actions, self._views * arenas
        self.action = np.zeros(arenas, int)  # the latest taken
        # Those of the mirrored views follow the arenas' own.
        self.belief = np.zeros((views, model.percept_size + model.context_size), np.float32)
        self.carried = np.zeros((views, 2 * model.context_size), np.float32)
        self.memories = Gate(self.rule, views)
        self.terms = np.zeros((arenas, actions, len(self.model.evidence_names)))  # of G, [N, A, E]
        self.surprise, self.remembered = np.zeros(views, np.float32), np.zeros(views, bool)

    @torch.inference_mode()
    def decide(
        self,
        frames: np.ndarray,
        velocity: np.ndarray,
        first: np.ndarray,
        preferences: np.ndarray | None = None,
    ) -> np.ndarray:
        """One decision in each arena, under its own preferences [N, outcomes] if those are given."""
        if not np.isfinite(velocity).all():
            raise UserError("velocity must be finite")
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
        expected = model.step(before, action)
        blind = dark & ~first & self.behaviour.imagine_in_the_dark
        if blind.any():  # with nothing to see, the posterior is the prediction
            posterior.mean[blind] = model.step(before[blind], action[blind]).mean
        percept = torch.cat([posterior.mean, model.body(velocity, previous)], 1)
        self.surprise = posterior.kl(expected).numpy() * ~(dark | first)
        self.remembered = self.memories.tick(self.surprise, first)
        if model.context:
            taken = self.remembered if model.settings.context == "episodic" else np.ones_like(first)
            self.carried = model.carry(percept, torch.from_numpy(self.carried), first, taken).numpy()
        self.belief = np.hstack([percept.numpy(), self.carried[:, : model.context_size]])

    def _aims(self, preferences: np.ndarray) -> np.ndarray:
        """The evidence's weights, then the policies to try."""
        largest = np.abs(preferences).max(1, keepdims=True)
        scaled = preferences / np.where(largest > 0, largest, 1)
        information = np.tile(self.behaviour.information_weights, (len(scaled), 1))
        return np.hstack(
            [scaled, information, policies_to_try(scaled, self.model.policies)], dtype=np.float32
        )

    def beliefs(self) -> Beliefs:
        """Between two decisions nothing is perceived: there is no surprise, and G is the last decision's."""
        arenas, terms = len(self.action), self.terms.transpose(2, 0, 1).astype(np.float32)
        return {
            "decided": np.full(arenas, self.decided),
            "surprise": self.surprise[:arenas] * self.decided,
            "memory": self.remembered[:arenas] & self.decided,
        } | {
            f"G/{name}": self._for_each_action(term, np.inf)
            for name, term in zip(self.model.evidence_names, terms, strict=True)
        }

    def panel(self) -> Panel:
        from episodic_aif.agents.value.mind import MindPanel  # late, since acting draws nothing

        return MindPanel(self)

    def save(self, folder: Path) -> None:
        save_weights(self.model, Path(folder))
        card = _Card(task=self.model.task, model=self.model.settings, behaviour=self.behaviour)
        storage.save_json(Path(folder, CARD), KIND, card.model_dump(mode="json"))


def load(folder: Path, loading: Loading = Loading()) -> ValueAgent:  # noqa: B008  (it is immutable)
    with storage.reading(folder / CARD):
        card = _Card.model_validate(storage.load_json(folder / CARD, KIND))
    model = ValueModel(card.model, card.task)
    load_weights(model, folder)
    jumps = card.behaviour.jumps.trusting(loading.code, folder)
    return ValueAgent(model, card.behaviour.model_copy(update={"jumps": jumps}), jumps.open_rule())
