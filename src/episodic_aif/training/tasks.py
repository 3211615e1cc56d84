"""What `tem-value` can train on, one decision at a time: arenas, or a Gymnasium environment."""

import math
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import gymnasium
import numpy as np

from episodic_aif.agents.value.model_settings import TaskCard
from episodic_aif.agents.value.settings import TaskSettings
from episodic_aif.arena import suites
from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.embedded import check_supported
from episodic_aif.arena.files import arena_files, load_arena_file
from episodic_aif.arena.interface import BASIC_ACTIONS, COLOURS, LEFT, RIGHT, Observation
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.errors import UserError
from episodic_aif.seeds import derive

VALIDATION_STEPS_PER_COPY = 500
MOST_COPIES = 50

Policy = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # frames, velocity, first -> actions


class Consequence(NamedTuple):
    reward: np.ndarray  # [N]
    outcomes: np.ndarray  # [N, outcomes]
    terminated: np.ndarray  # bool [N]
    truncated: np.ndarray  # bool [N]


class Task(Protocol):
    """N copies side by side. An episode that ends restarts at once."""

    card: TaskCard
    frames: np.ndarray  # uint8 [N, H, W, 3]
    velocity: np.ndarray  # [N, 3]

    def advance(self, actions: np.ndarray) -> Consequence: ...

    def state_dict(self) -> dict[str, np.ndarray]: ...

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None: ...

    def close(self) -> None: ...


def open_task(settings: TaskSettings, copies: int, seed: int, player: str | None = None) -> Task:
    if settings.gymnasium_id:
        return _GymnasiumTask(settings.gymnasium_id, settings, copies, seed)
    return _ArenaTask(settings, copies, seed, Path(player) if player else None)


def play_task(
    policy: Policy, settings: TaskSettings, steps: int, seed: int, player: str | None = None
) -> dict[str, float]:
    """Totals over at least `steps` steps of fresh copies."""
    copies = min(
        settings.side_by_side if player else MOST_COPIES, math.ceil(steps / VALIDATION_STEPS_PER_COPY)
    )
    decisions = math.ceil(steps / (copies * settings.action_repeat))
    with closing(open_task(settings, copies, seed, player)) as task:
        first, reward, outcomes = np.ones(copies, bool), 0.0, np.zeros(len(task.card.outcomes))
        for _ in range(decisions):
            result = task.advance(policy(task.frames, task.velocity, first))
            first = result.terminated | result.truncated
            reward += result.reward.sum().item()
            outcomes += result.outcomes.sum(0)
    counts = dict(zip(task.card.outcomes, outcomes.tolist(), strict=True))
    return {"steps": decisions * copies * settings.action_repeat, **counts, "reward": reward}


def _nothing_yet(copies: int, outcomes: int) -> Consequence:
    return Consequence(np.zeros(copies), np.zeros((copies, outcomes)), *np.zeros((2, copies), bool))


def _arena_config(name: str, player: Path | None) -> ArenaConfig:
    if suite := {"random": suites.random_arena, "dark": suites.dark_arena}.get(name):
        return suite()
    configs = [load_arena_file(file) for file in arena_files(Path(name).expanduser())]
    if player is None:
        for config in configs:
            check_supported(config)
    return ArenaConfig(tuple(arena for config in configs for arena in config.arenas), True, name)


class _ArenaTask:
    def __init__(self, settings: TaskSettings, copies: int, seed: int, player: Path | None) -> None:
        self.card = TaskCard(
            outcomes=COLOURS,
            preference=(1, 1, -1),
            num_actions=len(BASIC_ACTIONS),
            turns=(LEFT, RIGHT),
            resolution=settings.resolution,
            action_repeat=settings.action_repeat,
        )
        self._arenas = open_arenas(
            [_arena_config(settings.arenas, player)] * copies,
            seed=seed,
            resolution=settings.resolution,
            max_steps=suites.EPISODE_STEPS,
            player=player,
        )
        self._see(self._arenas.reset())

    def _see(self, observation: Observation) -> None:
        self.frames, self.velocity = observation.frames, observation.velocity

    def advance(self, actions: np.ndarray) -> Consequence:
        reward, outcomes, terminated, truncated = result = _nothing_yet(len(actions), len(COLOURS))
        for _ in range(self.card.action_repeat):
            step = self._arenas.step(BASIC_ACTIONS[actions])
            reward += step.reward
            outcomes += step.eaten
            terminated |= step.terminated
            truncated |= step.truncated
        self._see(step.observation)
        return result

    def state_dict(self) -> dict[str, np.ndarray]:
        return self._arenas.state_dict()

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self._see(self._arenas.load_state_dict(state))

    def close(self) -> None:
        self._arenas.close()


def _is_picture(space: gymnasium.Space) -> bool:
    shape = space.shape or ()
    return space.dtype == np.uint8 and len(shape) == 3 and shape[2] == 3


class _GymnasiumTask:
    """Frames are its observations if those are RGB, and else what it renders. It reports no velocity."""

    def __init__(self, name: str, settings: TaskSettings, copies: int, seed: int) -> None:
        def make(**more: Any) -> gymnasium.Env:
            options: dict[str, Any] = settings.gymnasium_options | more
            try:
                return gymnasium.make(name, **options)
            except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
                raise UserError(f"cannot make the Gymnasium environment {name}: {error}") from error

        with closing(make()) as sample:
            actions, self._rendered = sample.action_space, not _is_picture(sample.observation_space)
            if not isinstance(actions, gymnasium.spaces.Discrete) or not 2 <= actions.n <= 64:
                raise UserError(f"{name} needs from 2 to 64 discrete actions, and has {actions}")
            if self._rendered and "rgb_array" not in sample.metadata.get("render_modes", ()):
                raise UserError(f"{name} neither observes nor renders RGB frames")
        turns = settings.gymnasium_turns
        if turns and len(set(turns) & set(range(actions.n))) != 2:
            raise UserError(f"gymnasium_turns must be two different actions from 0 to {actions.n - 1}")
        self.card = TaskCard(
            outcomes=("reward",),
            preference=(1,),
            num_actions=int(actions.n),
            turns=turns,
            resolution=settings.resolution,
            action_repeat=settings.action_repeat,
        )
        self._first_action, self._seed, self._decisions = int(actions.start), seed, 0
        self._copies = [make(render_mode="rgb_array") if self._rendered else make() for _ in range(copies)]
        self.velocity = np.zeros((copies, 3), np.float32)
        self._restart()

    def _restart(self) -> None:
        seeds = (derive(self._seed, self._decisions, index) >> 32 for index in range(len(self._copies)))
        starts = zip(self._copies, seeds, strict=True)
        self.frames = np.stack([self._frame(copy, copy.reset(seed=seed)[0]) for copy, seed in starts])

    def _frame(self, copy: gymnasium.Env, observation: Any) -> np.ndarray:
        """Sampled, not blended: blending would make up colours."""
        picture = np.asarray(copy.render() if self._rendered else observation, np.uint8)
        centres = (np.arange(self.card.resolution) + 0.5) / self.card.resolution
        return picture[(centres * picture.shape[0]).astype(int)][:, (centres * picture.shape[1]).astype(int)]

    def advance(self, actions: np.ndarray) -> Consequence:
        result, frames = _nothing_yet(len(actions), 1), []
        for index, copy in enumerate(self._copies):
            for _ in range(self.card.action_repeat):
                observation, reward, terminated, truncated, _ = copy.step(
                    self._first_action + int(actions[index])
                )
                result.reward[index] += float(reward)
                if terminated or truncated:
                    result.terminated[index], result.truncated[index] = terminated, truncated
                    observation = copy.reset()[0]
                    break
            frames.append(self._frame(copy, observation))
        result.outcomes[:, 0] = result.reward
        self.frames, self._decisions = np.stack(frames), self._decisions + 1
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
