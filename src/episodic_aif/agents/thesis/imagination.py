"""A generative model with preferences, in the form that the planners take."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.thesis.expected_free_energy import ExpectedFreeEnergy
from episodic_aif.agents.thesis.generative import Belief, GenerativeModel, Step
from episodic_aif.agents.thesis.goal import Goal
from episodic_aif.agents.thesis.remainder import Remainder
from episodic_aif.planning.world import Imagined

TERMS = ExpectedFreeEnergy._fields


class _Latent(NamedTuple):
    belief: Belief
    weights: np.ndarray  # the log preference for each outcome, [B, E]
    liking: np.ndarray  # of the last sight, [B]


class Imagination:
    """A `World` whose latent is a belief and its preferences, laid flat.

    With a step of t arena steps, outcomes o, log preferences c, and d = discount^t, the extrinsic term is
    -d c.o, less the liking of what comes in sight, which counts for the share 1 - d of all time to come.
    A learned remainder knows what a sight leads to, so with one the liking is left out.
    """

    def __init__(self, model: GenerativeModel, rng: np.random.Generator, remainder: bool = True) -> None:
        self.model, self.rng = model, rng
        self.num_actions, self.steps = model.task.num_actions, 0
        self.learned: Remainder | None = model.remainder if remainder else None
        self.goal: Goal | None = None
        sizes = [model.settings.state_size, model.body_size, model.transition.context_size, 1]
        self._bounds = np.cumsum(sizes).tolist()

    def aim_at(self, goal: Goal) -> None:
        """Being at the goal becomes the only outcome."""
        self.goal, self.learned = goal, goal.remainder

    @property
    def discount(self) -> float | None:
        return self.learned.settings.discount if self.learned else self.model.g_settings.discount

    @property
    def has_remainder(self) -> bool:
        return self.discount is not None

    def latent(self, belief: Belief, weights: np.ndarray | None = None) -> np.ndarray:
        """The root of a search. Each row may have log preferences of its own, [B, E]."""
        if weights is None:
            usual = np.ones(1, np.float32) if self.goal else self.model.outcome_weights()
            weights = np.tile(usual, (len(belief.state), 1))
        return self._flat(_Latent(belief, weights, np.zeros(len(weights), np.float32)))

    def _flat(self, latent: _Latent) -> np.ndarray:
        belief = torch.column_stack(latent.belief).detach().cpu().numpy()
        return np.column_stack([belief, latent.weights, latent.liking])

    def _parts(self, latent: np.ndarray) -> _Latent:
        state, body, context, precision, _ = self.model.tensor(latent).tensor_split(self._bounds, dim=1)
        belief = Belief(state, body, context, precision[:, 0])
        return _Latent(belief, latent[:, self._bounds[-1] : -1], latent[:, -1])

    @torch.inference_mode()
    def step(self, latent: np.ndarray, action: np.ndarray) -> Imagined:
        self.steps += len(action)
        return self.foresee(latent, action, self.rng, self.model.g_settings.sample_rollouts)[0]

    def foresee(
        self, latent: np.ndarray, action: np.ndarray, rng: np.random.Generator, drawn: bool = False
    ) -> tuple[Imagined, Step]:
        """The next state is `drawn`, or else is the mean."""
        model, settings, taken = self.model, self.model.g_settings, self.model.tensor(action)
        belief, weights, _ = self._parts(latent)
        step = model.advance(belief, taken, rng if drawn else None)
        if settings.fitted:
            parts = model.fitted(model.fitted.inputs(belief.state, taken, step.predicted))
        else:
            parts = model.exact_parts(belief, taken, rng)

        expected, steps = step.consequences, step.decisions * model.task.action_repeat
        decay = (self.discount or 1) ** steps
        liking = (expected.sight if expected else parts[:, :-2]) @ model.preference.weights
        liking = liking * settings.sight_weight * (not self.learned)
        ends = expected.end_logit.sigmoid() if expected else torch.zeros_like(decay)
        gain = (1 - ends) * liking * (1 - decay if self.discount else 1)
        if expected:
            gain = gain + settings.outcome_weight * decay * self._worth(step, steps, ends, weights)

        terms = ExpectedFreeEnergy(-gain, parts[:, -2], parts[:, -1]).weighted(settings)
        following = self._flat(_Latent(step.following, weights, liking.cpu().numpy()))
        return Imagined(following, terms.cpu().numpy(), (decay * (1 - ends)).cpu().numpy()), step

    def _worth(self, step: Step, steps: Tensor, ends: Tensor, weights: np.ndarray) -> Tensor:
        """Of a step's outcomes, and of the new episode that it may lead to, [B]."""
        assert step.consequences
        outcomes = self.goal.outcome(step.following.state, steps) if self.goal else step.consequences.outcomes
        worth = (outcomes * self.model.tensor(weights)).sum(1)
        if self.learned and self.learned.endless:
            worth = worth - ends * self.model.tensor(self.learned.g_of_restarting(weights))
        return worth

    @torch.inference_mode()
    def remainder(self, latent: np.ndarray) -> np.ndarray:
        settings, terms = self.model.g_settings, np.zeros((len(latent), self.num_actions, len(TERMS)))
        belief, weights, liking = self._parts(latent)
        if self.learned:
            percept = self.model.percept(belief.state, belief.body)
            terms[..., 0] = settings.outcome_weight * self.learned.g(percept, weights)
        elif self.discount:
            terms[..., 0] = -liking[:, None]  # the last sight is taken to go on
        return settings.extrinsic_weight * terms

    def forbidden(self, latent: np.ndarray) -> np.ndarray:
        previous = latent[:, self._bounds[0] :][:, self.model.last_action]
        return self.model.task.reversals(previous) & self.model.g_settings.forbid_reversal

    @torch.inference_mode()
    def habit(self, latent: np.ndarray) -> np.ndarray:
        return self.model.habit(self.model.tensor(latent[:, : self._bounds[0]])).exp().cpu().numpy()
