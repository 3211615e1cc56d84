"""A round of experience in one group of arenas, and the returns that followed each decision."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from episodic_aif.agents.navigator.choice import guidance
from episodic_aif.agents.navigator.choice.curriculum import Task
from episodic_aif.agents.navigator.choice.network import Choice
from episodic_aif.agents.navigator.choice.policy import PRECISION, Deliberation, deliberate, draw
from episodic_aif.agents.navigator.choice.practice import Lived, Practice
from episodic_aif.agents.navigator.choice.settings import ChoiceSettings
from episodic_aif.agents.navigator.choice.terms import INFORMATION, TIME
from episodic_aif.agents.navigator.prospects.situation import Situation

# An episode that looks hopeless may be given up, since little is learned from the rest of it.
HOPELESS, PATIENCE, GIVING_UP = 0.1, 25, 0.05  # expected food; decisions; the chance at each after that


class Round(NamedTuple):
    """D decisions in all, with no first axis for the arenas."""

    situation: Situation
    action: np.ndarray  # int [D]
    log_probability: np.ndarray  # [D, A]
    pull: np.ndarray  # -precision G [D, A]
    weights: np.ndarray  # [D, T]
    returns: np.ndarray  # [D, T]
    gains: np.ndarray  # the returns, less what was expected [D, T]
    progress: np.ndarray  # units that it soon gained along the hinted way [D]
    kept: np.ndarray  # 1 where the next glance made a memory [D]


def joined(situations: Iterable[Situation]) -> Situation:
    return Situation(*map(np.concatenate, zip(*situations, strict=True)))


def advantages(
    outcomes: np.ndarray,
    expected: np.ndarray,
    ended: np.ndarray,
    cut: np.ndarray,
    discount: float,
    trace: float,
) -> np.ndarray:
    """Generalised advantage estimation, for each term apart (eq. N11).

    `outcomes` is [R, N, T], and `expected` [R + 1, N, T]. Bool [R, N] `ended` marks the last decision of an
    episode, and `cut` those that gave one up: what would have followed them is not known.
    """
    gains, gain = np.zeros_like(outcomes), np.zeros_like(outcomes[0])
    for t in reversed(range(len(outcomes))):
        goes_on = ~ended[t, :, None]
        error = outcomes[t] + discount * goes_on * expected[t + 1] - expected[t]
        gains[t] = gain = (error + discount * trace * goes_on * gain) * ~cut[t, :, None]
    return gains


class Experience:
    """It shares nothing with another group but the network, which it only reads."""

    def __init__(self, settings: ChoiceSettings, practice: Practice, seed: int) -> None:
        self._settings, self._practice, self._seed = settings, practice, seed
        self._survey = practice.glance()
        self.hopeless_for = np.zeros(len(practice.mind), int)
        self.decisions: list[tuple[np.ndarray, np.ndarray]] = []  # each that `act` has been given

    def act(self, action: np.ndarray, give_up: np.ndarray) -> Lived:
        self.decisions.append((action, give_up))
        lived, before = self._practice.act(action, give_up), self._survey.entropy
        self._survey = self._practice.glance()
        lived.outcomes[:, INFORMATION] = (before - self._survey.entropy) * ~lived.ended  # eq. N7
        return lived

    def gather(self, network: Choice) -> tuple[Round, list[tuple[Task, bool]]]:
        """Also returns whether each task that ended was passed."""
        settings, aware = self._settings, self._practice.awareness
        rng = np.random.default_rng([self._seed, len(self.decisions)])
        rows, situations, thoughts, verdicts = [], [], [], []
        path = np.tile(aware.mind.bodies, (settings.rollout + 1, 1))  # before each decision, and at the end
        for t in range(settings.rollout):
            weights, thought = self._think(network)
            situations.append(self._survey.situation)
            action = draw(thought.log_probability, rng.random(len(weights)))
            food = (thought.outcomes * weights.clip(min=0))[:, :TIME].sum(1)
            self.hopeless_for = (self.hopeless_for + 1) * (food < HOPELESS)
            lived = self.act(action, (self.hopeless_for > PATIENCE) & (rng.random(len(food)) < GIVING_UP))
            self.hopeless_for[lived.ended] = 0
            rows.append((action, weights, lived.outcomes, lived.ended, lived.cut, aware.kept))
            path[t + 1] = aware.mind.bodies
            thoughts.append(thought)
            verdicts += lived.verdicts
        action, weights, outcomes, ended, cut, kept = map(np.stack, zip(*rows, strict=True))
        habit, _, log_probability, expected = map(np.stack, zip(*thoughts, strict=True))
        onwards = np.concatenate([expected, self._think(network)[1].outcomes[None]])
        gains = advantages(outcomes, onwards, ended, cut, settings.discount, settings.trace)

        situation = joined(situations)
        bearing = guidance.hinted_bearing(situation).reshape(action.shape)
        overshoot = guidance.overshoot(situation, action.ravel()).reshape(action.shape)
        progress = guidance.credit(guidance.progress(bearing, path[:-1], path[1:]), ended) - overshoot
        floats = log_probability, log_probability - habit, weights, expected + gains, gains, progress, kept
        flat = (np.concatenate(part, dtype=np.float32) for part in floats)
        return Round(situation, action.ravel(), *flat), verdicts

    def _think(self, network: Choice) -> tuple[np.ndarray, Deliberation]:
        weights = self._practice.weights.copy()
        weights[:, INFORMATION] *= self._settings.information_weight
        return weights, deliberate(network, self._survey.situation, weights, PRECISION)
