"""What an agent can learn by acting in, one decision at a time: arenas, or a Gymnasium environment."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import gymnasium
import numpy as np

from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.competition import rules_for
from episodic_aif.arena.interface import ACTION_SETS, COLOURS, LEFT, RIGHT, Observation
from episodic_aif.arena.playlists import to_learn_in
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.errors import UserError
from episodic_aif.seeds import derive
from episodic_aif.training.job import Job, Journal
from episodic_aif.training.task_settings import Policy, TaskCard, TaskSettings, TaskTraining

VALIDATION_STEPS_PER_COPY = 500
MOST_COPIES = 50
SETTLING_STEPS = 2500
LONGEST_VECTOR = 1024
OTHER_REWARD = "reward"
PAYING_OBJECTS = {"DeathZone", "HotZone", "DataZone", "SpawnerButton"}  # which pay or cost without a meal

Validate = Callable[
    [Policy, int], dict[str, float]
]  # a policy and its training steps -> a point of its curve


class Consequence(NamedTuple):
    reward: np.ndarray  # [N]
    outcomes: np.ndarray  # [N, outcomes]
    terminated: np.ndarray  # bool [N]
    truncated: np.ndarray  # bool [N]


class Task(Protocol):
    """N copies side by side. An episode that ends restarts at once."""

    card: TaskCard
    frames: np.ndarray  # uint8 [N, H, W, 3]; or float32 [N, vector size]
    velocity: np.ndarray  # [N, 3]
    led_to: np.ndarray  # the frames after the latest decision: an episode's last, where it ended one
    led_to_velocity: np.ndarray

    def advance(self, actions: np.ndarray) -> Consequence: ...

    def state_dict(self) -> dict[str, np.ndarray]: ...

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None: ...

    def close(self) -> None: ...


def open_task(settings: TaskSettings, copies: int, seed: int, player: str | None = None) -> Task:
    settings = settings.settled()
    if settings.gymnasium_id:
        return _GymnasiumTask(settings.gymnasium_id, settings, copies, seed)
    return ArenaTask(settings, copies, seed, player)


def copies_for(steps: int, most: int = MOST_COPIES) -> int:
    return min(most, math.ceil(steps / VALIDATION_STEPS_PER_COPY))


def decisions(policy: Policy, task: Task, steps: int) -> Iterator[tuple[np.ndarray, Consequence]]:
    """Play a fresh task for at least `steps` steps. Each decision gives `first` [N], and what came of it."""
    first = np.ones(len(task.frames), bool)
    for _ in range(math.ceil(steps / (len(first) * task.card.action_repeat))):
        result = task.advance(policy(task.frames, task.velocity, first))
        yield first, result
        first = result.terminated | result.truncated


def play_task(
    policy: Policy, settings: TaskSettings, steps: int, seed: int, player: str | None = None
) -> dict[str, float]:
    """Totals over at least `steps` steps of fresh copies."""
    copies = copies_for(steps, settings.side_by_side if player else MOST_COPIES)
    with closing(open_task(settings, copies, seed, player)) as task:
        played, reward, outcomes = 0, 0.0, np.zeros(len(task.card.outcomes))
        for _, result in decisions(policy, task, steps):
            played += copies * task.card.action_repeat
            reward += result.reward.sum().item()
            outcomes += result.outcomes.sum(0)
    counts = dict(zip(task.card.outcomes, outcomes.tolist(), strict=True))
    return {"steps": played, **counts, "reward": reward}


def validator(settings: TaskTraining, job: Job, journal: Journal) -> Validate | None:
    """Every agent's learning curve is played in the same way, and in the same arenas."""

    def validate(policy: Policy, train_steps: int) -> dict[str, float]:
        seed = derive(job.seed, "learning curve", train_steps)
        totals = play_task(policy, settings.task, settings.validation_steps, seed, job.params.arena.player)
        journal.log_metrics({f"validation/{name}": total for name, total in totals.items()}, train_steps)
        return {"train_steps": train_steps, **totals}

    return validate if settings.validation_steps else None


def settling_steps(settings: TaskTraining) -> int:
    """What an agent that carries on gathers before it learns again.

    Its earlier experience was not saved, and replaying just a few new steps would overwrite what it knows.
    """
    return min(SETTLING_STEPS, settings.steps // 2)


def _nothing_yet(copies: int, outcomes: int) -> Consequence:
    return Consequence(np.zeros(copies), np.zeros((copies, outcomes)), *np.zeros((2, copies), bool))


def playlists(config: ArenaConfig, copies: int) -> list[ArenaConfig]:
    """What each copy plays. A file keeps its order, and a folder's files all get an early turn."""
    sources = [arena.source for arena in config.arenas]
    starts = [index for index, source in enumerate(sources) if not index or source != sources[index - 1]]
    if len(starts) == 1 or config.randomize:
        return [config] * copies
    if len(starts) == len(sources):  # no file has an order to keep
        return [replace(config, randomize=True)] * copies
    turned = cache(lambda start: replace(config, arenas=config.arenas[start:] + config.arenas[:start]))
    return [turned(starts[copy * len(starts) // copies]) for copy in range(copies)]


class ArenaTask:
    """Every family that learns by acting in arenas steps them with this."""

    def __init__(self, settings: TaskSettings, copies: int, seed: int, player: str | None) -> None:
        config, cut = to_learn_in(
            settings.arenas, seed, recursive=settings.recursive, lenient=settings.lenient
        )
        rules = rules_for([arena.source or config.source for arena in config.arenas], settings.rules, player)
        self._actions = ACTION_SETS[settings.actions]
        objects = {item.name for arena in config.arenas for item in arena.items}
        self._pays = settings.counts_other_rewards and bool(objects & PAYING_OBJECTS)
        foraging = not objects & PAYING_OBJECTS and not any(arena.pass_mark for arena in config.arenas)
        self.card = TaskCard(
            outcomes=COLOURS + (OTHER_REWARD,) * self._pays,
            preference=(1, 1, -1) + (1,) * self._pays,
            endless=foraging if settings.endless is None else settings.endless,
            actions=settings.actions,
            num_actions=len(self._actions),
            turns=(LEFT, RIGHT),
            resolution=settings.resolution,
            action_repeat=settings.action_repeat,
            rules=rules,
        )
        self.arenas = open_arenas(
            playlists(config, copies),
            seed=seed,
            resolution=settings.resolution,
            max_steps=cut,
            player=Path(player) if player else None,
            rules=rules,
        )
        self._see(self.arenas.reset())
        self.led_to, self.led_to_velocity = self.frames, self.velocity

    def _see(self, observation: Observation) -> None:
        self.frames, self.velocity = observation.frames, observation.velocity

    def advance(self, actions: np.ndarray) -> Consequence:
        reward, outcomes, terminated, truncated = result = _nothing_yet(len(actions), len(self.card.outcomes))
        self.led_to, self.led_to_velocity = np.empty_like(self.frames), np.empty_like(self.velocity)
        for left in reversed(range(self.card.action_repeat)):
            step = self.arenas.step(self._actions[actions], draw=not left)  # only the last frame is seen
            going = ~(terminated | truncated)
            drawn = going & step.ended if left else going
            self.led_to[drawn], self.led_to_velocity[drawn] = (
                step.final.frames[drawn],
                step.final.velocity[drawn],
            )
            reward += step.reward
            outcomes[:, : len(COLOURS)] += step.eaten
            if self._pays:
                outcomes[:, -1] += step.reward * ~step.eaten.any(1)
            terminated |= step.terminated
            truncated |= step.truncated
        self._see(step.observation)
        return result

    def state_dict(self) -> dict[str, np.ndarray]:
        return self.arenas.state_dict()

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self._see(self.arenas.load_state_dict(state))

    def close(self) -> None:
        self.arenas.close()


def _picture_reader(space: gymnasium.Space) -> Callable[[Any], np.ndarray] | None:
    """From an observation to uint8 [H, W, 1 or 3], if it is a picture or a dict that holds just one."""
    if isinstance(space, gymnasium.spaces.Dict):
        found = [(key, read) for key, part in space.items() if (read := _picture_reader(part))]
        return (lambda observation: found[0][1](observation[found[0][0]])) if len(found) == 1 else None
    match space.shape if space.dtype == np.uint8 else None:
        case (_, _) | (_, _, 1 | 3):
            return np.atleast_3d
        case (1 | 3, _, _):
            return lambda observation: np.moveaxis(observation, 0, 2)
    return None


def _vector_size(name: str, space: gymnasium.Space) -> int | None:
    """Of its observations laid flat, unless they hold a picture or cannot be."""
    if _picture_reader(space) or not space.is_np_flattenable:
        return None
    if (size := gymnasium.spaces.flatdim(space)) > LONGEST_VECTOR:
        raise UserError(
            f"{name} observes {size:,} numbers: give it uint8 pictures, or at most {LONGEST_VECTOR:,}"
        )
    return size


class _GymnasiumTask:
    """Frames are its observations if those are RGB, else what it renders, else any picture that it observes.

    Settings that take vectors get them in place of frames where it observes no picture. It has no velocity.
    """

    def __init__(self, name: str, settings: TaskSettings, copies: int, seed: int) -> None:
        def make(**more: Any) -> gymnasium.Env:
            options: dict[str, Any] = settings.gymnasium_options | more
            try:
                return gymnasium.make(name, **options)
            except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
                raise UserError(f"cannot make the Gymnasium environment {name}: {error}") from error

        with closing(make()) as sample:
            actions, space = sample.action_space, sample.observation_space
            renders = "rgb_array" in sample.metadata.get("render_modes", ())
        if isinstance(actions, gymnasium.spaces.Box):
            raise UserError(f"{name} has continuous actions, {actions}, and needs from 2 to 64 discrete ones")
        if not isinstance(actions, gymnasium.spaces.Discrete) or not 2 <= actions.n <= 64:
            raise UserError(f"{name} needs from 2 to 64 discrete actions, and has {actions}")
        plain = space.dtype == np.uint8 and (space.shape or ())[2:] == (3,)
        self._read = _picture_reader(space) if plain or not renders else None
        vector_size = _vector_size(name, space) if settings.observes_vectors else None
        if vector_size:
            self._read = lambda observation: np.asarray(gymnasium.spaces.flatten(space, observation))
        if not self._read and not renders:
            raise UserError(f"{name} renders no RGB frames, and observes {space}, which is no uint8 picture")
        turns = settings.gymnasium_turns
        if turns and len(set(turns) & set(range(actions.n))) != 2:
            raise UserError(f"gymnasium_turns must be two different actions from 0 to {actions.n - 1}")
        self.card = TaskCard(
            outcomes=(OTHER_REWARD,),
            vector_size=vector_size,
            endless=bool(settings.endless),
            preference=(1,),
            num_actions=int(actions.n),
            turns=turns,
            resolution=settings.resolution,
            action_repeat=settings.action_repeat,
        )
        self._first_action, self._seed, self._decisions = int(actions.start), seed, 0
        self._copies = [make() if self._read else make(render_mode="rgb_array") for _ in range(copies)]
        self.velocity = self.led_to_velocity = np.zeros((copies, 3), np.float32)
        self._restart()

    def _restart(self) -> None:
        seeds = (derive(self._seed, self._decisions, index) >> 32 for index in range(len(self._copies)))
        starts = zip(self._copies, seeds, strict=True)
        self.frames = np.stack([self._frame(copy, copy.reset(seed=seed)[0]) for copy, seed in starts])
        self.led_to = self.frames

    def _frame(self, copy: gymnasium.Env, observation: Any) -> np.ndarray:
        """Sampled, not blended: blending would make up colours."""
        if self._read and self.card.vector_size:
            return np.asarray(self._read(observation), np.float32)
        picture = np.asarray(self._read(observation) if self._read else copy.render(), np.uint8)
        picture = np.broadcast_to(picture, (*picture.shape[:2], 3))
        centres = (np.arange(self.card.resolution) + 0.5) / self.card.resolution
        return picture[(centres * picture.shape[0]).astype(int)][:, (centres * picture.shape[1]).astype(int)]

    def advance(self, actions: np.ndarray) -> Consequence:
        result = _nothing_yet(len(actions), 1)
        self.frames, self.led_to = np.empty_like(self.frames), np.empty_like(self.frames)
        for index, copy in enumerate(self._copies):
            for _ in range(self.card.action_repeat):
                observation, reward, terminated, truncated, _ = copy.step(
                    self._first_action + int(actions[index])
                )
                result.reward[index] += float(reward)
                if terminated or truncated:
                    result.terminated[index], result.truncated[index] = terminated, truncated
                    break
            self.frames[index] = self.led_to[index] = self._frame(copy, observation)
            if terminated or truncated:
                self.frames[index] = self._frame(copy, copy.reset()[0])
        result.outcomes[:, 0] = result.reward
        self._decisions += 1
        return result

    def state_dict(self) -> dict[str, np.ndarray]:
        return {"decisions": np.array(self._decisions)}

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        """An environment cannot be saved, so new episodes start."""
        self._decisions = int(state["decisions"])
        self._restart()

    def close(self) -> None:
        for copy in self._copies:
            copy.close()
