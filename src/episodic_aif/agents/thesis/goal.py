"""A goal that is given as pictures. The way there is learned from the jumps that the agent has kept."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.rehearsal import TRACED_JUMPS, Jumps, RemainderLearning
from episodic_aif.agents.thesis.remainder import Remainder
from episodic_aif.agents.thesis.settings import RemainderSettings
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.memory.replay import Priorities
from episodic_aif.networks.layers import perceptron
from episodic_aif.training.soap import Soap

SETTINGS = RemainderSettings(discount=0.97, batch_size=128, learning_rate=0.003)
RECOGNISER_UPDATES, REMAINDER_UPDATES = 200, 1200
BLUR = 0.5  # the noise on a picture's state, in the spread of the kept states
NEAREST_SHARE = 0.005  # of the kept states: those most like the pictures count as the goal


class Goal(NamedTuple):
    recogniser: nn.Module  # [B, S] -> how like the pictures a state is, [B, 1]
    threshold: Tensor
    remainder: Remainder

    def outcome(self, state: Tensor, steps: Tensor) -> Tensor:
        """Of arriving in these states after so many steps, [..., 1]. Staying at the goal adds up to 1."""
        there = (self.recogniser(state) - self.threshold).sigmoid()
        return there * steps[..., None] * (1 - SETTINGS.discount)


def learn_goal(model: GenerativeModel, bank: EpisodicBank, pictures: np.ndarray, seed: int) -> Goal:
    rng, kept = np.random.default_rng(seed), model.tensor(bank.mean)
    with torch.no_grad():
        shown = model.encode(pictures).mean
    jumps = Jumps(model, bank, "dead_reckoning")
    inputs = model.percept(shown, shown.new_zeros(len(shown), model.body_size)).shape[1]
    with torch.random.fork_rng(devices=[]):  # the caller's own random state is left alone
        torch.default_generator.manual_seed(seed)
        recogniser = perceptron(model.settings.state_size, 64, 1).to(model.device)
        remainder = Remainder(SETTINGS, inputs, model.task.num_actions, np.ones((1, 1), np.float32), False)
    with torch.enable_grad():
        _tell_apart(recogniser, shown, kept, rng)
        threshold = recogniser.requires_grad_(False)(kept).quantile(1 - NEAREST_SHARE)
        goal = Goal(recogniser, threshold, remainder.to(model.device))
        _learn_the_way(goal, jumps, rng)
    return goal


def _tell_apart(recogniser: nn.Module, shown: Tensor, kept: Tensor, rng: np.random.Generator) -> None:
    """The pictures' states from the kept ones. Both are blurred, so that noise is no sign of either."""
    optimiser, count = torch.optim.Adam(recogniser.parameters(), SETTINGS.learning_rate), SETTINGS.batch_size
    labels, blur = (torch.arange(2 * count, device=kept.device) < count).float(), BLUR * kept.std(0)
    for _ in range(RECOGNISER_UPDATES):
        states = torch.cat([each[rng.integers(len(each), size=count)] for each in (shown, kept)])
        states = states + blur * states.new_tensor(rng.standard_normal(states.shape))
        binary_cross_entropy_with_logits(recogniser(states)[:, 0], labels).backward()
        optimiser.step()
        optimiser.zero_grad()


def _learn_the_way(goal: Goal, jumps: Jumps, rng: np.random.Generator) -> None:
    model, learning, count = jumps.model, RemainderLearning(goal.remainder), len(jumps.starts)
    optimiser, priorities = (
        Soap(learning.network.parameters(), SETTINGS.learning_rate),
        Priorities(count, 0.5),
    )
    steps = model.tensor(jumps.bank.gap * model.task.action_repeat)
    outcomes = goal.outcome(model.tensor(jumps.bank.mean).roll(-1, dims=0), steps).cpu().numpy()
    jumps.bank = jumps.bank._replace(outcomes=outcomes * float(model.outcome_scale))
    priorities.update(np.arange(count), outcomes[jumps.starts, 0] + outcomes.mean())
    for update in range(REMAINDER_UPDATES):
        index, _ = priorities.sample(SETTINGS.batch_size, count, 0, rng)
        error = learning.error(model, jumps.stretch(jumps.starts[index], TRACED_JUMPS))
        error.mean().backward()
        optimiser.param_groups[0]["lr"] = SETTINGS.learning_rate * min(
            1, 2 * (1 - update / REMAINDER_UPDATES)
        )
        optimiser.step()
        optimiser.zero_grad()
        learning.follow(jumps, rng)
        priorities.update(index, error.detach().mean(0).sqrt().cpu().numpy())
