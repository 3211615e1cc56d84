"""The process theory: infer, act, and learn at the end of each trial."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from episodic_aif.discrete import checks
from episodic_aif.discrete.expected_free_energy import ExpectedFreeEnergy, imagine, roll_out
from episodic_aif.discrete.inference import Inference, Posterior, exact
from episodic_aif.discrete.model import Model
from episodic_aif.errors import UserError

NEGLIGIBLE = 1e-16


class Beliefs(NamedTuple):
    """All that the agent believes after some outcomes."""

    outcomes: np.ndarray  # [seen]
    past: Posterior  # under each policy, with its F
    future: np.ndarray  # [K, moves left, S]
    expected_free_energy: ExpectedFreeEnergy  # [K] over the moves left
    policies: np.ndarray  # [K] the posterior q
    precision: float  # gamma

    @property
    def states(self) -> np.ndarray:
        """The belief about every time in the trial, averaged over policies, [T + 1, S]."""
        return np.einsum("k,kts->ts", self.policies, np.concatenate([self.past.states, self.future], axis=1))


class Trial(NamedTuple):
    moves: list[int]  # [T]
    beliefs: list[Beliefs]  # [T + 1] one after each outcome


def infer(
    model: Model, outcomes: Sequence[int], moves: Sequence[int] = (), inference: Inference = exact
) -> Beliefs:
    """Beliefs after the outcomes of a trial so far.

    Policies that do not begin with `moves` are ruled out. Moves left out are inferred, through F.
    """
    seen = checks.indices("outcomes", outcomes, ("steps",), model.num_outcomes)
    now = len(seen) - 1
    if now > model.horizon:
        raise UserError(f"outcomes has {len(seen)} entries, but a trial has only {model.horizon + 1}")
    if len(moves) > now:
        raise UserError("moves must be shorter than outcomes: each move is followed by an outcome")
    made = checks.indices("moves", moves, (len(moves),), model.num_moves)
    followed = (model.policies[:, : len(made)] == made).all(1)
    if not followed.any():
        raise UserError(f"no policy begins with the moves {made.tolist()}")

    past = inference(model, seen)
    future, terms = roll_out(model, past.states[:, -1], model.policies[:, now:])
    free_energy = np.where(followed, past.free_energy, np.inf)
    policies, precision = policy_posterior(free_energy, terms.total, model.precision_rate)
    return Beliefs(seen, past, future, terms, policies, precision)


def policy_posterior(F: np.ndarray, G: np.ndarray, prior_rate: float) -> tuple[np.ndarray, float]:
    """Solve q = softmax(-F - G / beta) and beta = prior_rate + (q - softmax(-G / beta)) . G (eq. 2.7).

    Returns q and the precision 1 / beta. Iterating the two can oscillate or make beta negative, so
    the root is bracketed by walking downhill from the prior. There always is one: the residual is
    at least prior_rate as beta falls to 0, and negative once beta is large.
    """
    G = G - G.min()

    def residual(rate: float) -> float:
        return prior_rate + (softmax(-F - G / rate) - softmax(-G / rate)) @ G - rate

    direction = np.sign(residual(prior_rate))
    rate = prior_rate
    if direction:
        stride = 1.25**direction
        while np.sign(residual(rate * stride)) == direction:
            rate *= stride
        rate = brentq(residual, rate, rate * stride, xtol=1e-12 * rate)
    return softmax(-F - G / rate), float(1 / rate)


def move_probabilities(model: Model, beliefs: Beliefs) -> np.ndarray:
    """P(next move), [U]: the posterior summed over the policies that make it."""
    now = len(beliefs.outcomes) - 1
    if now == model.horizon:
        raise UserError("the trial is over: no move is left to choose")
    return np.bincount(model.policies[:, now], beliefs.policies, model.num_moves)


def most_probable_move(model: Model, beliefs: Beliefs) -> int:
    return int(move_probabilities(model, beliefs).argmax())


def fulfilling_move(model: Model, beliefs: Beliefs) -> int:
    """The paper's rule (eq. 2.3): the move whose outcomes diverge least from those expected."""
    considered = np.flatnonzero(move_probabilities(model, beliefs) > NEGLIGIBLE)
    now = len(beliefs.outcomes) - 1
    reached, _ = imagine(model, np.tile(beliefs.states[now], (len(considered), 1)), considered)
    expected = model.A.mean @ beliefs.states[now + 1]
    cross_entropy = -np.log(reached @ model.A.mean.T + NEGLIGIBLE) @ expected  # the KL, plus a constant
    return int(considered[cross_entropy.argmin()])


def run_trial(
    model: Model,
    first_outcome: int,
    respond: Callable[[int], int],
    choose: Callable[[Model, Beliefs], int] = most_probable_move,
    inference: Inference = exact,
) -> Trial:
    """Act in a world, given as a function from a move to its outcome. Plans afresh after each one."""
    outcomes = [first_outcome]
    trial = Trial([], [infer(model, outcomes, (), inference)])
    for _ in range(model.horizon):
        trial.moves.append(choose(model, trial.beliefs[-1]))
        outcomes.append(respond(trial.moves[-1]))
        trial.beliefs.append(infer(model, outcomes, trial.moves, inference))
    return trial


def learn(model: Model, beliefs: Beliefs) -> Model:
    """Add what a trial's last beliefs say happened to the counts of whichever of A, B and D has them."""
    seen = len(beliefs.outcomes)
    states = beliefs.states[:seen]  # [T, S]
    outcomes = np.eye(model.num_outcomes)[beliefs.outcomes]  # [T, O]
    moves = np.eye(model.num_moves)[model.policies[:, : seen - 1]]  # [K, T - 1, U]
    return Model(
        A=model.A.after(outcomes.T @ states),
        B=model.B.after(np.einsum("k,ktij,ktu->iju", beliefs.policies, beliefs.past.transitions, moves)),
        C=model.C,
        D=model.D.after(states[0]),
        policies=model.policies,
        precision_rate=model.precision_rate,
    )
