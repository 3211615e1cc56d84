"""Between two spells of acting, all experience is relived under the current model, and lessons are drawn.

That gives every decision a fresh surprise, jump, return and priority, so no target or priority is ever stale.
Axes: T decisions, N copies, and those of model.py.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.value.model import ValueModel
from episodic_aif.agents.value.recall import Recalled, recall
from episodic_aif.agents.value.settings import ValueSettings
from episodic_aif.agents.value.stream import Stream
from episodic_aif.memory.gate import Rule
from episodic_aif.memory.jumps import find_jumps
from episodic_aif.memory.sum_tree import SumTree
from episodic_aif.networks.gaussian import Gaussian
from episodic_aif.networks.layers import MIRRORED_VELOCITY
from episodic_aif.planning.remainder import choices, targets

ACTION_GAP = 0.7
LEAST_PRIORITY = 0.1  # of the mean error, so that every decision can be drawn
RELIVED_AT_ONCE = 512


class Lessons(NamedTuple):
    """Drawn decisions [B]. In half of them the transition learns one decision, and in half a whole jump."""

    tallies: Tensor  # [B, columns, rows, K]
    percept: Tensor  # [B, S + 3 + A]
    action: Tensor  # int [B]
    returns: Tensor  # the target of the action's futures, [B, P, E]
    jump: Tensor  # 0 or 1, [B]
    evidence: Tensor  # [B, E]
    discount: Tensor  # [B]
    arrived: Tensor  # 1 where G runs on into the next row, [B]
    seen: Tensor  # 1 where it also showed a frame, [B]
    next_mean: Tensor  # [B, S]
    next_log_variance: Tensor  # [B, S]
    next_velocity: Tensor  # [B, 3]
    next_futures: Tensor  # [B, P, A, E]
    # The rest are empty unless the model has a use for them.
    sequence: Tensor  # the jump's actions, one-hot and padded with zeros, [B, L, A]
    window: Tensor  # the last percepts that the LSTM took in, [B, W, S + 3 + A]
    window_first: Tensor  # bool [B, W]
    carried: Tensor  # into the window, [B, 2 C]


class _Relived(NamedTuple):
    """The T + 1 rows of a stream, flattened to [(T + 1) N]."""

    tallies: Tensor
    action: Tensor
    imagined: Tensor  # bool: the frame was black, and the belief is a prediction
    posterior: Gaussian
    informative: np.ndarray  # bool [T, N]: the same episode went on, and showed a frame
    surprise: np.ndarray  # [T, N]
    recalled: Recalled
    futures: Tensor


@torch.no_grad()
def consolidate(
    model: ValueModel,
    stream: Stream,
    weights: np.ndarray,
    count: int,
    settings: ValueSettings,
    rule: Rule,
    rng: np.random.Generator,
) -> tuple[Lessons, dict[str, float]]:
    """`count` lessons, and figures to report. `weights` [P, E] are what each policy makes of the evidence."""
    rows, copies = stream.rows, stream.action.shape[1]
    terminated, truncated = stream.terminated[:rows], stream.truncated[:rows] & ~stream.terminated[:rows]
    ended, outcomes = terminated | truncated, stream.outcomes[:rows]
    mirrored = (rng.random(copies) < 0.5) & settings.mirror & bool(model.task.turns)
    relived = _relive(model, stream, mirrored, settings, rule)
    surprise, percept = relived.surprise, relived.recalled.percept

    evidence = _evidence(model, stream, surprise, relived.informative, settings.discount)
    discount = np.float32(settings.discount) * (~terminated | settings.task.endless)
    action = relived.action.view(rows + 1, copies).numpy()
    breaks = ended | outcomes.any(2) | ((action[1:] != action[:-1]) & (not model.action_code))
    jumps = find_jumps(surprise, breaks, evidence, discount, rule)

    futures = relived.futures.unflatten(0, action.shape).numpy()  # [T + 1, N, P, A, E]
    forbidden = model.reversals(percept.numpy()).reshape(*action.shape, -1) & settings.search.forbid_reversal
    expected = choices(futures, weights, forbidden, action[:-1])
    trace = np.full_like(discount, settings.trace)[..., None]
    returns = targets(expected, evidence, discount, trace, truncated, ACTION_GAP)

    error = np.sqrt(np.square(np.einsum("tnpe,pe->tnp", returns - expected.taken, weights)).mean(2))
    # A decision that was cut short has no known return. One made blind would fit the networks to their own
    # drifting guesses, so it teaches only through the returns of the decisions before it.
    excluded = truncated | relived.imagined.view(rows + 1, copies)[:-1].numpy()
    index = _draw(error, excluded, count, settings.priority_exponent, rng)
    jump = np.arange(count) % 2 == 1
    last = index + copies * jump * (jumps.length.ravel()[index] - 1)  # the last decision that it covers
    arrival, arrived = last + copies, (~truncated & (discount > 0)).ravel()[last]

    def drawn(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array.reshape(rows * copies, *array.shape[2:])[index])

    whole, size = torch.from_numpy(jump), model.settings.state_size
    covered = index[:, None] + copies * np.arange(jumps.length.max() if model.action_code else 0)
    sequence = np.where(covered <= last[:, None], action.take(covered, mode="clip"), model.task.num_actions)
    window, first, carried = relived.recalled.windows(index) if model.context else torch.zeros(3, count, 0)
    lessons = Lessons(
        tallies=relived.tallies[index],
        percept=percept[index],
        action=relived.action[index],
        returns=drawn(returns),
        jump=whole.float(),
        evidence=torch.where(whole[:, None], drawn(jumps.evidence), drawn(evidence)),
        discount=torch.where(whole, drawn(jumps.discount), drawn(discount)),
        arrived=torch.from_numpy(arrived).float(),
        seen=torch.from_numpy(arrived).float() * ~relived.imagined[arrival],
        next_mean=relived.posterior.mean[arrival],
        next_log_variance=relived.posterior.log_variance[arrival],
        next_velocity=percept[arrival, size : size + 3],
        next_futures=relived.futures[arrival],
        sequence=model.one_hot[sequence],
        window=window,
        window_first=first,
        carried=carried,
    )
    figures = {
        "memory/surprise": np.median(surprise),
        "memory/jump_length": jumps.length.mean(),
        "replay/drawn_batch": error.ravel()[index].mean(),
        "replay/whole_buffer": error.mean(),
    }
    return lessons, {name: float(figure) for name, figure in figures.items()}


def _relive(
    model: ValueModel, stream: Stream, mirrored: np.ndarray, settings: ValueSettings, rule: Rule
) -> _Relived:
    """The copies that `mirrored` [N] marks are relived in a mirror."""
    kept, copies = slice(stream.rows + 1), len(mirrored)
    frames = np.where(mirrored[:, None, None, None], stream.tallies[kept, :, ::-1], stream.tallies[kept])
    velocity = np.where(mirrored[:, None], stream.velocity[kept] * MIRRORED_VELOCITY, stream.velocity[kept])
    actions = np.where(mirrored, model.mirrored_action[stream.action[kept]], stream.action[kept])
    first = np.vstack([np.ones(copies, bool), (stream.terminated | stream.truncated)[: stream.rows]])
    previous = np.where(first, model.task.num_actions, np.roll(actions, 1, axis=0))
    imagined = (stream.dark[kept] & ~first & settings.imagine_in_the_dark).ravel()

    tallies, action = torch.from_numpy(frames).flatten(0, 1), torch.from_numpy(actions).flatten()
    posterior = Gaussian(
        *map(torch.cat, zip(*map(model.encode, tallies.split(RELIVED_AT_ONCE)), strict=True))
    )
    percept = torch.cat([posterior.mean, model.body(velocity.reshape(-1, 3), previous.ravel())], 1)
    waiting = imagined.copy()
    while waiting.any():  # one decision further into every blackout at once
        ready = np.flatnonzero(waiting & ~np.roll(waiting, copies))
        state = model.step(percept[ready - copies], action[ready - copies])
        percept[ready, : model.settings.state_size], waiting[ready] = state.mean, False

    predictions = map(model.step, *(part[:-copies].split(RELIVED_AT_ONCE) for part in (percept, action)))
    predicted = Gaussian(*map(torch.cat, zip(*predictions, strict=True)))
    informative = (~first & ~stream.dark[kept])[1:]
    following = Gaussian(*(part[copies:] for part in posterior))
    surprise = following.kl(predicted).view(-1, copies).numpy() * informative

    recalled = recall(model, percept, first, surprise, rule)
    belief = torch.cat([percept, recalled.carried[:, : model.context_size]], 1)
    futures = torch.cat([model.futures(part) for part in belief.split(RELIVED_AT_ONCE)])
    blind = torch.from_numpy(imagined)
    return _Relived(tallies, action, blind, posterior, informative, surprise, recalled, futures)


def _evidence(
    model: ValueModel, stream: Stream, surprise: np.ndarray, informative: np.ndarray, discount: float
) -> np.ndarray:
    """[T, N, E]. Information that stays one deviation above its median adds up to one outcome."""

    def excess(information: np.ndarray) -> np.ndarray:
        usual = information[stream.led_to_light()]  # or any frame would seem news beside the black ones
        deviations = (information - np.median(usual)) / (usual.std() + 1e-6)
        return deviations.clip(0, 4) * (1 - discount) * informative

    outcomes = stream.outcomes[: stream.rows]
    met = outcomes != 0
    counts = met.sum((0, 1)) + 1  # an outcome seen n times teaches about 1 / 2n nats
    colours = excess(model.palette.novelty(stream.tallies[1 : stream.rows + 1]))
    novelty = colours / 2 + met @ (counts.min() / counts)
    return np.dstack([outcomes, excess(np.log1p(surprise)), novelty]).astype(np.float32)


def _draw(
    error: np.ndarray, excluded: np.ndarray, count: int, exponent: float, rng: np.random.Generator
) -> np.ndarray:
    """Prioritised replay, eq. 27."""
    priority = (error.astype(float) + LEAST_PRIORITY * error.mean() + 1e-9) ** exponent
    tree = SumTree(error.size)
    tree[np.arange(error.size)] = (priority * ~excluded).ravel()
    return tree.sample(count, rng)
