"""A goal that is given as pictures. The way there is learned from the jumps that the agent has kept."""

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.thesis.autoencoder import FrameAutoencoder
from episodic_aif.agents.thesis.generative import DECODED_AT_ONCE, GenerativeModel
from episodic_aif.agents.thesis.rehearsal import TRACED_JUMPS, Jumps, RemainderLearning
from episodic_aif.agents.thesis.remainder import Remainder
from episodic_aif.agents.thesis.settings import RemainderSettings
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.memory.replay import Priorities
from episodic_aif.training.soap import Soap, annealed

SETTINGS = RemainderSettings(discount=0.97, learning_rate=0.003)
UPDATES, PRIORITY_EXPONENT = 1200, 0.5
NEAREST_SHARE = 0.005  # of the kept states: those most like the pictures count as the goal


class Goal:
    def __init__(self, model: GenerativeModel, bank: EpisodicBank, pictures: np.ndarray, seed: int) -> None:
        assert isinstance(model.autoencoder, FrameAutoencoder)
        self._autoencoder, pixels = model.autoencoder, model.autoencoder.inputs(pictures)
        rarity = self._autoencoder.rarity(pixels).expand_as(pixels).flatten(1)
        self._pixels, self._weights = pixels.flatten(1), rarity / rarity.sum(1, keepdim=True)  # [K, H W 3]
        distances = self._distance(model.tensor(bank.mean))
        self._edge, beyond = distances.quantile(distances.new_tensor([NEAREST_SHARE, 2 * NEAREST_SHARE]))
        self._softness = ((beyond - self._edge) / 2).clamp(min=1e-9)

        one_policy = np.ones((1, 1), np.float32)
        with torch.random.fork_rng(devices=[]):  # the caller's own random state is left alone
            torch.default_generator.manual_seed(seed)
            remainder = Remainder(SETTINGS, model.percept_size, model.task.num_actions, one_policy, False)
        self.remainder = remainder.to(model.device)
        outcomes = self._outcome(distances.roll(-1), model.tensor(bank.gap * model.task.action_repeat))
        relabelled = bank._replace(outcomes=(outcomes * model.outcome_scale).cpu().numpy())
        self._learn_the_way(Jumps(model, relabelled, "dead_reckoning"), np.random.default_rng(seed))

    def outcome(self, state: Tensor, steps: Tensor) -> Tensor:
        """Of arriving in the states [B, S] after so many steps, [B, 1]. Staying at the goal adds up to 1."""
        return self._outcome(self._distance(state), steps)

    def _outcome(self, distance: Tensor, steps: Tensor) -> Tensor:
        there = ((self._edge - distance) / self._softness).sigmoid()
        return (there * steps * (1 - SETTINGS.discount))[:, None]

    @torch.no_grad()
    def _distance(self, states: Tensor) -> Tensor:
        """From each state's frame to the nearest picture, whose rare colours weigh most. [B, S] -> [B]."""
        weighted, nearest = self._weights * self._pixels, []
        own = (weighted * self._pixels).sum(1)
        for chunk in states.split(DECODED_AT_ONCE):
            seen = self._autoencoder.expected(chunk).flatten(1)
            nearest.append((seen.square() @ self._weights.T - 2 * seen @ weighted.T + own).amin(1))
        return torch.cat(nearest)

    @torch.enable_grad()
    def _learn_the_way(self, jumps: Jumps, rng: np.random.Generator) -> None:
        learning, count = RemainderLearning(self.remainder), len(jumps.starts)
        optimiser = Soap(learning.network.parameters(), SETTINGS.learning_rate)
        priorities, outcomes = Priorities(count, PRIORITY_EXPONENT), jumps.bank.outcomes[jumps.starts, 0]
        priorities.update(np.arange(count), outcomes + outcomes.mean())
        for update in range(UPDATES):
            index, _ = priorities.sample(SETTINGS.batch_size, count, 0, rng)
            error = learning.error(jumps.model, jumps.stretch(jumps.starts[index], TRACED_JUMPS))
            error.mean().backward()
            optimiser.param_groups[0]["lr"] = SETTINGS.learning_rate * annealed(update, UPDATES)
            optimiser.step()
            optimiser.zero_grad()
            learning.follow(jumps, rng)
            priorities.update(index, error.detach().mean(0).sqrt().cpu().numpy())
