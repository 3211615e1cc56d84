"""Learning from the episodic bank: its jumps as batches, and the remainder's error on them."""

import copy
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.thesis.context import Recall
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.losses import Stretch
from episodic_aif.agents.thesis.remainder import Remainder
from episodic_aif.arena.interface import DEGREES_PER_STEP
from episodic_aif.memory.action_summary import SummaryName
from episodic_aif.memory.episodic import NO_PARENT, EpisodicBank
from episodic_aif.networks.gaussian import Gaussian
from episodic_aif.planning.remainder import choices, targets

TRACED_JUMPS = 5
ACTION_GAP = 0.4
STARTS_AVERAGED = 32
FOLLOWING_RATE = 0.12  # at which the remainder follows the network that learns, in each update


class Jumps:
    """A bank, as a model sees it."""

    def __init__(self, model: GenerativeModel, bank: EpisodicBank, summary: SummaryName) -> None:
        self.model, self.bank, task = model, bank, model.task
        steers = task.in_arenas and task.actions == "basic"  # dead reckoning knows no other actions
        self.action = bank.summaries(
            DEGREES_PER_STEP * task.action_repeat, summary if steers else "first_action"
        )
        self.previous = np.where(bank.parent == NO_PARENT, task.num_actions, np.roll(self.action, 1))
        self.starts = np.flatnonzero(bank.gap)  # of jumps
        self.episode_starts = np.flatnonzero(bank.parent == NO_PARENT)

    @cached_property
    def _recall(self) -> Recall:
        """Made late, by when the model is on its device."""
        assert self.model.reader
        assert self.model.card.context
        return self.model.reader.over(self.bank, self.model.tensor(self.bank.mean), self.model.card.context)

    def body(self, index: np.ndarray) -> Tensor:
        """With what the agent recalls at these memories, int [...] -> [..., 3 + A + R]."""
        body = self.model.body(self.bank.velocity[index], self.previous[index])
        if not self.model.reader:
            return body
        return torch.cat([body, self._recall(index.ravel()).view(*index.shape, -1)], dim=-1)

    def stretch(self, starts: np.ndarray, length: int) -> Stretch:
        bank, tensor = self.bank, self.model.tensor
        index, real = bank.following(starts, length)
        leaving, arriving = index[:-1], index[1:]
        return Stretch(
            states=Gaussian(tensor(bank.mean[index]), tensor(bank.log_variance[index])),
            body=self.body(index),
            action=tensor(self.action[leaving]),
            decisions=tensor(bank.gap[leaving]).float(),
            outcomes=tensor(bank.outcomes[leaving]) / self.model.outcome_scale,
            sight=tensor(bank.sight[arriving]),
            terminated=tensor(bank.terminated[leaving]),
            real=tensor(real),
        )


class RemainderLearning:
    """Q-learning over jumps. `network` learns, and the remainder is its running average and its target."""

    def __init__(self, remainder: Remainder) -> None:
        self.remainder = remainder.requires_grad_(False)
        self.network = copy.deepcopy(remainder.futures).requires_grad_(True)

    def error(self, model: GenerativeModel, stretch: Stretch) -> Tensor:
        """The squared error of each jump's futures, [T, B]."""
        remainder, percept = self.remainder, model.percept(stretch.states.mean, stretch.body)
        with torch.no_grad():
            futures = remainder.futures(percept.flatten(0, 1)).unflatten(0, percept.shape[:2])
            futures[1:][stretch.terminated] = remainder.restart[:, None]
        decay = remainder.settings.discount ** (stretch.decisions * model.task.action_repeat)
        wanted = self._targets(model, futures, decay[..., None] * stretch.outcomes, decay, stretch)

        action = stretch.action.flatten()
        learned = self.network(percept[:-1].flatten(0, 1))[torch.arange(len(action)), :, action]
        error = learned.view(wanted.shape) - model.tensor(wanted)  # [T, B, P, E]
        error_in_g = (error * remainder.policies).sum(3)
        return (error.square().sum(3) + error_in_g.square()).mean(2) * stretch.real

    def _targets(
        self, model: GenerativeModel, futures: Tensor, evidence: Tensor, decay: Tensor, stretch: Stretch
    ) -> np.ndarray:
        action, previous = (
            stretch.action.cpu().numpy(),
            stretch.body[..., model.last_action].detach().cpu().numpy(),
        )
        forbidden = model.task.reversals(previous) & model.g_settings.forbid_reversal
        expected = choices(futures.cpu().numpy(), self.remainder.policies.cpu().numpy(), forbidden, action)
        # What did follow counts only while the agent did as that policy would (Watkins 1989).
        as_it_would = expected.best[1:] == np.roll(action, -1, axis=0)[..., None]
        trace = np.float32(self.remainder.settings.trace) * as_it_would
        return targets(
            expected,
            evidence.cpu().numpy(),
            decay.cpu().numpy(),
            trace,
            ~stretch.real.cpu().numpy(),
            ACTION_GAP,
        )

    @torch.no_grad()
    def follow(self, jumps: Jumps, rng: np.random.Generator) -> None:
        """After each update."""
        remainder, model = self.remainder, jumps.model
        for average, weights in zip(remainder.futures.parameters(), self.network.parameters(), strict=True):
            average.lerp_(weights, FOLLOWING_RATE)
        if remainder.endless:
            index = rng.choice(jumps.episode_starts, STARTS_AVERAGED)
            futures = remainder.futures(
                model.percept(model.tensor(jumps.bank.mean[index]), jumps.body(index))
            )
            best = torch.einsum("bpae,pe->bpa", futures, remainder.policies).argmax(2)
            value = futures.take_along_dim(best[..., None, None], dim=2).mean((0, 2))  # [P, E]
            remainder.restart.lerp_(value, FOLLOWING_RATE)
