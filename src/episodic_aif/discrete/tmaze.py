"""The T-maze of Friston et al. (2017), section 3.1. A state's index is 2 * place + context."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from episodic_aif.discrete.agent import Beliefs, Trial, learn, most_probable_move, run_trial
from episodic_aif.discrete.model import Dirichlet, Model
from episodic_aif.discrete.settings import TMazeSettings

PLACES = ("centre", "left", "right", "cue")
CONTEXTS = ("left", "right")
OUTCOMES = ("centre", "left-win", "left-loss", "right-win", "right-loss", "cue-says-left", "cue-says-right")
CENTRE, LEFT, RIGHT, CUE = range(4)
POLICIES = (
    *((CENTRE, place) for place in range(4)),
    (LEFT, LEFT),
    (RIGHT, RIGHT),
    *((CUE, place) for place in range(4)),
)
POLICY_NAMES = tuple(f"{PLACES[first]}, {PLACES[second]}" for first, second in POLICIES)


class MazeTrial(NamedTuple):
    context: int
    trial: Trial
    learned_left: float  # the mean of D's belief that the reward is on the left, after this trial

    @property
    def outcomes(self) -> list[str]:
        return [OUTCOMES[outcome] for outcome in self.trial.beliefs[-1].outcomes]


def build(settings: TMazeSettings) -> Model:
    p, c = settings.reward_probability, settings.utility
    A = np.zeros((7, 8))
    A[0, 0:2] = 1
    A[1:3, 2:4] = [[p, 1 - p], [1 - p, p]]
    A[3:5, 4:6] = [[1 - p, p], [p, 1 - p]]
    A[5:7, 6:8] = np.eye(2)

    B = np.zeros((8, 8, 4))
    for place, context, move in np.ndindex(4, 2, 4):
        reached = place if place in (LEFT, RIGHT) else move
        B[2 * reached + context, 2 * place + context, move] = 1

    D = Dirichlet([settings.context_count] * 2 + [0] * 6)
    return Model(A, B, [0, c, -c, c, -c, 0, 0], D, POLICIES, settings.precision_rate)


def _maze(truth: Model, context: int, pays: bool, rng: np.random.Generator) -> Callable[[int], int]:
    """The real maze for one trial: a function from a move to its outcome."""
    state = 2 * CENTRE + context

    def respond(move: int) -> int:
        nonlocal state
        state = int(truth.B.mean[:, state, move].argmax())
        outcome = OUTCOMES[rng.choice(truth.num_outcomes, p=truth.A.mean[:, state])]
        return OUTCOMES.index(outcome if pays else outcome.replace("win", "loss"))

    return respond


def simulate(
    settings: TMazeSettings,
    rng: np.random.Generator,
    choose: Callable[[Model, Beliefs], int] = most_probable_move,
) -> list[MazeTrial]:
    """Run the trials in turn. The agent knows A and B, and learns which context is the usual one."""
    truth = model = build(settings)
    history = []
    for number in range(1, settings.trials + 1):
        context = number % 2 if number <= settings.alternating_trials else 0
        maze = _maze(truth, context, number != settings.forced_loss_trial, rng)
        trial = run_trial(model, OUTCOMES.index("centre"), maze, choose)
        model = learn(model, trial.beliefs[-1])
        history.append(MazeTrial(context, trial, float(model.D.mean[0])))
    return history
