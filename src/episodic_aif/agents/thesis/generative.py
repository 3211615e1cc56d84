"""The networks together: a model that can imagine a step, and say what would come of it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from episodic_aif.agents.thesis.autoencoder import autoencoder_for
from episodic_aif.agents.thesis.consequences import ConsequenceNetwork, Consequences
from episodic_aif.agents.thesis.context import RECALL_SIZE, reader_for
from episodic_aif.agents.thesis.expected_free_energy import FittedTerms, state_information
from episodic_aif.agents.thesis.habit import Habit
from episodic_aif.agents.thesis.preference import make_preference
from episodic_aif.agents.thesis.remainder import Remainder
from episodic_aif.agents.thesis.settings import (
    ContextSettings,
    ExpectedFreeEnergySettings,
    ModelSettings,
    RemainderSettings,
)
from episodic_aif.agents.thesis.transition import (
    LENGTHS,
    OneStepTransition,
    SubjectiveTransition,
    Transition,
    takes_cues,
    users_network,
    with_action,
)
from episodic_aif.arena.interface import COLOURS
from episodic_aif.errors import UserError
from episodic_aif.networks.gaussian import Gaussian
from episodic_aif.networks.layers import TYPICAL_SPEED
from episodic_aif.planning.remainder import policies_for
from episodic_aif.settings import Settings
from episodic_aif.training.task_settings import TaskCard
from episodic_aif.user_code import CodeName

DECODED_AT_ONCE = 128  # frames; more than this falls out of a CPU's cache


class ModelCard(Settings):
    """All that is needed to build a model."""

    task: TaskCard
    model: ModelSettings = ModelSettings()
    expected_free_energy: ExpectedFreeEnergySettings = ExpectedFreeEnergySettings()
    timescale: Literal["objective", "subjective"] = "objective"
    network: CodeName = None
    """A user's, in the place of the subjective transition."""
    remainder: RemainderSettings | None = None
    practised: tuple[float, ...] | None = None
    """The outcomes' weights that the remainder learned under, if the preferences have changed since."""
    context: ContextSettings | None = None
    surprised_by_steps: bool = False
    """A subjective model also holds the one-step transition, whose surprise says when a jump ends."""


class Belief(NamedTuple):
    """Where an imagined path has got to."""

    state: Tensor  # [B, S]
    body: Tensor  # the velocity, the last action, and what it recalls of the episode, [B, 3 + A + R]
    context: Tensor  # [B, C], the transition's own memory
    precision: Tensor  # w of eq. 24, [B]

    def take(self, index: Tensor | slice) -> Self:
        return type(self)(*(part[index] for part in self))


class Step(NamedTuple):
    following: Belief
    predicted: Gaussian  # its state, [B, S]
    decisions: Tensor  # that the step lasts, in whole numbers, [B]
    consequences: Consequences | None


class GenerativeModel(nn.Module):
    outcome_scale: Tensor  # the networks count outcomes in this unit, whatever the size of a task's rewards

    def __init__(self, card: ModelCard, seed: int = 0) -> None:
        super().__init__()
        self.card, self.task, actions = card, card.task, card.task.num_actions
        self.g_settings = card.expected_free_energy
        self.settings = settings = card.model.model_copy(
            update={"state_size": card.task.vector_size or card.model.state_size}
        )
        self.last_action = slice(3, 3 + actions)  # within a body
        self.body_size = 3 + actions + RECALL_SIZE * bool(card.context)
        self._told_body, self._told_one_step = self.body_size * settings.body, (3 + actions) * settings.body
        self._timed = card.timescale == "subjective" and settings.consequences
        cues = self._told_body + LENGTHS * self._timed
        self.percept_size = percept = settings.state_size + self._told_body
        with torch.random.fork_rng(devices=[]):  # the caller's own random state is left alone
            torch.default_generator.manual_seed(seed)
            self.autoencoder = autoencoder_for(settings, card.task)
            kind = OneStepTransition if card.timescale == "objective" else SubjectiveTransition
            self.transition: Transition = (
                users_network(card.network, settings, actions, cues)
                if card.network
                else kind(settings, actions, cues)
            )
            self.habit = Habit(settings, actions)
            self.preference = make_preference(self.g_settings.preference, card.task)
            sights = len(self.preference.weights)
            self.fitted = FittedTerms(settings.state_size, actions, sights + 2)
            self.consequences, self.one_step, self.remainder = None, None, None
            if settings.consequences:
                sizes = percept + actions, settings.hidden_size, len(card.task.outcomes), sights
                self.consequences = ConsequenceNetwork(*sizes)
            if card.surprised_by_steps:
                self.one_step = OneStepTransition(settings, actions, self._told_one_step)
            if card.remainder:
                alone = len(COLOURS) if card.task.in_arenas and card.remainder.other_preferences else 0
                policies = policies_for(card.practised or self.outcome_weights().tolist(), alone)
                self.remainder = Remainder(card.remainder, percept, actions, policies, card.task.endless)
            self.reader = reader_for(card.context, settings.state_size) if card.context else None
        self.register_buffer("outcome_scale", torch.tensor(1.0), persistent=settings.consequences)
        self._takes_cues = takes_cues(self.transition)

    @property
    def device(self) -> torch.device:
        return self.fitted.offset.device

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def outcome_weights(self) -> np.ndarray:
        """The log preference for each outcome, scaled so that the largest is 1, [E]."""
        colours = self.g_settings.preference.model_dump(include=set(COLOURS))
        pairs = zip(self.task.outcomes, self.task.preference, strict=True)
        weights = np.array([colours.get(*pair) for pair in pairs], np.float32)
        return weights / (np.abs(weights).max() or 1)

    def prefer(self, weights: Mapping[str, float]) -> None:
        """Give new weights to the named colours."""
        if not self.task.in_arenas:
            raise UserError("this agent learned a Gymnasium environment, whose one outcome is its reward")
        if self.g_settings.preference.kind != "colours":
            raise UserError("this agent prefers an image, which has no weights for colours")
        practised = self.card.practised or tuple(self.outcome_weights().tolist())
        preference = self.g_settings.preference.model_copy(update=weights)
        self.g_settings = self.g_settings.model_copy(update={"preference": preference})
        self.card = self.card.model_copy(
            update={"expected_free_energy": self.g_settings, "practised": practised}
        )
        self.preference.weights.copy_(make_preference(preference, self.task).weights)

    def encode(self, frames: np.ndarray) -> Gaussian:
        return self.autoencoder.encode(self.autoencoder.inputs(frames))

    def body(self, velocity: np.ndarray, previous: np.ndarray) -> Tensor:
        """[..., 3], int [...] -> [..., 3 + A]. The number of actions stands for "none yet"."""
        last = previous[..., None] == np.arange(self.task.num_actions)
        return self.tensor(np.concatenate([velocity / TYPICAL_SPEED, last], axis=-1, dtype=np.float32))

    def percept(self, state: Tensor, body: Tensor) -> Tensor:
        """The state, with as much of the body as the networks are told."""
        return torch.cat([state, body[..., : self._told_body]], dim=-1)

    def believe(self, state: Tensor, body: Tensor, precision: Tensor | None = None) -> Belief:
        """The start of a rollout, with a zero context. The precision defaults to d.

        A body with nothing recalled is taken to begin an episode, whose one memory is this state.
        """
        if self.reader and body.shape[1] < self.body_size:
            recalled, _ = self.reader(state, state[:, None], state.new_ones(len(state), 1, dtype=torch.bool))
            body = torch.cat([body, recalled], dim=1)
        if precision is None:
            precision = state.new_full((len(state),), self.settings.top_down_precision.d)
        return Belief(state, body, state.new_zeros(len(state), self.transition.context_size), precision)

    def next_step(self, state: Tensor, body: Tensor, action: Tensor) -> Gaussian:
        """P(s'|s, a) one decision on, whatever this model's timescale."""
        return (self.one_step or self.transition)(
            state, action, state[:, :0], None, body[:, : self._told_one_step]
        )[0]

    def predict(
        self, belief: Belief, action: Tensor, decisions: Tensor, masks: np.random.Generator | None
    ) -> tuple[Gaussian, Tensor]:
        """The state after a step that lasts so long, and the next context.

        A jump's end is told apart by its length, or the imagined frame would blur all the lengths together.
        """
        cues = belief.body[:, : self._told_body]
        if self._timed:
            cues = torch.cat([cues, one_hot(decisions.long().clamp(1, LENGTHS) - 1, LENGTHS)], dim=1)
        return self.transition(belief.state, action, belief.context, masks, *[cues] * self._takes_cues)

    def expect(self, state: Tensor, body: Tensor, action: Tensor) -> Consequences | None:
        if self.consequences is None:
            return None
        return self.consequences(with_action(self.percept(state, body), action, self.task.num_actions))

    def advance(self, belief: Belief, action: Tensor, draws: np.random.Generator | None) -> Step:
        """The next state is drawn under a dropout mask, or else is the mean."""
        expected = self.expect(belief.state, belief.body, action)
        decisions = torch.ones_like(belief.precision)
        if expected and self._timed:
            decisions = expected.decisions.round().clamp(min=1)
        predicted, context = self.predict(belief, action, decisions, draws)
        predicted = predicted.sharpened(belief.precision)
        state = predicted.mean if draws is None else predicted.sample(draws)
        velocity = expected.velocity if expected else belief.body[:, :3]
        recalled = belief.body[:, self.last_action.stop :]
        body = torch.cat([with_action(velocity, action, self.task.num_actions), recalled], dim=1)
        return Step(Belief(state, body, context, belief.precision), predicted, decisions, expected)

    def exact_parts(self, belief: Belief, action: Tensor, rng: np.random.Generator) -> Tensor:
        """Eq. 23 by Monte Carlo: under each of M masks, draw a state and decode it.

        -> [B, V + 2]: the preference's evidence, then the two information terms.
        """
        masks = self.g_settings.dropout_samples
        rows = torch.arange(len(action), device=action.device)
        parts = []
        for chunk in rows.split(max(1, DECODED_AT_ONCE // masks)):
            copies, by_mask = chunk.repeat(masks), (masks, len(chunk))
            drawn = self.advance(belief.take(copies), action[copies], rng)
            seen = self.autoencoder.expected(drawn.following.state)  # [M B, H, W, 3]
            predicted, re_encoded = (
                Gaussian(*(part.unflatten(0, by_mask) for part in each))
                for each in (drawn.predicted, self.autoencoder.encode(seen))
            )
            evidence = self.preference.evidence(seen).unflatten(0, by_mask).mean(0)
            information = (
                state_information(predicted, re_encoded),
                self.autoencoder.parameter_information(seen.unflatten(0, by_mask)),
            )
            parts.append(torch.column_stack([evidence, *information]))
        return torch.cat(parts)
