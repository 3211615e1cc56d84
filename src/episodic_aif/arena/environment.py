"""The arena as a Gymnasium environment, and as a vector environment over the batched kernel."""

from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.engine.blueprints import check_resolution, check_supported
from episodic_aif.arena.engine.records import TICK, TICKS_PER_STEP
from episodic_aif.arena.files import load_arena_file
from episodic_aif.arena.interface import BASIC_ACTIONS, Arenas, Observation, Step
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.arena.suites import EPISODE_STEPS, random_arena
from episodic_aif.errors import UserError

_ACTION_SETS = {"full": np.arange(9), "basic": BASIC_ACTIONS}
_METADATA = {"render_modes": ["rgb_array"], "render_fps": round(1 / (TICK * TICKS_PER_STEP))}


class _Batch:
    """What the two environments share: their settings, and arenas that are opened anew for each seed."""

    def __init__(
        self,
        count: int,
        render_mode: str | None,
        *,
        arena: str | PathLike[str] | ArenaConfig | None = None,
        resolution: int = 32,
        actions: str = "full",
        max_steps: int | None = None,
        player: str | PathLike[str] | None = None,
        threads: int = 1,
    ) -> None:
        if actions not in _ACTION_SETS:
            raise UserError(f'actions must be "full" or "basic", not {actions!r}')
        if render_mode not in (None, "rgb_array"):
            raise UserError(f'render_mode must be "rgb_array" or None, not {render_mode!r}')
        if count < 1:
            raise UserError(f"num_envs must be 1 or more, not {count}")
        check_resolution(resolution)
        if arena is None:
            arena, max_steps = random_arena(), EPISODE_STEPS if max_steps is None else max_steps
        config = arena if isinstance(arena, ArenaConfig) else load_arena_file(Path(arena))
        if player is None:
            check_supported(config)
        self._configs = [config] * count
        self._options: dict[str, Any] = {"resolution": resolution, "max_steps": max_steps, "threads": threads}
        self._player = None if player is None else Path(player)
        self._actions = _ACTION_SETS[actions]
        self._arenas: Arenas | None = None
        self.observation_space = gymnasium.spaces.Box(0, 255, (resolution, resolution, 3), np.uint8)
        self.action_space: gymnasium.Space = gymnasium.spaces.Discrete(len(self._actions))

    def reset(self, seed: int | None, random: np.random.Generator) -> Observation:
        if seed is not None or self._arenas is None:
            self.close()
            seed = int(random.integers(2**63)) if seed is None else seed
            self._arenas = open_arenas(self._configs, seed=seed, player=self._player, **self._options)
        return self._arenas.reset()

    def step(self, actions: np.ndarray) -> Step:
        if self._arenas is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        if actions.dtype.kind not in "iu" or actions.astype(np.uint64).max(initial=0) >= len(self._actions):
            raise UserError(f"an action must be a whole number from 0 to {len(self._actions) - 1}")
        return self._arenas.step(self._actions[actions])

    def close(self) -> None:
        if self._arenas is not None:
            self._arenas.close()
            self._arenas = None


def _senses(observation: Observation) -> dict[str, np.ndarray]:
    return {"position": observation.position, "velocity": observation.velocity, "health": observation.health}


def _results(step: Step) -> dict[str, np.ndarray]:
    return _senses(step.final) | {"eaten": step.eaten, "passed": step.passed}


def _first(batched: dict[str, np.ndarray]) -> dict[str, Any]:
    return {key: values[0] for key, values in batched.items()}


def _masked(info: dict[str, Any], mask: np.ndarray) -> dict[str, Any]:
    """Gymnasium's form: beside each key, `_key` says which environments have it."""
    return info | {f"_{key}": mask.copy() for key in info}


class AnimalAIEnv(gymnasium.Env[np.ndarray, int]):
    """One arena. Its settings are listed in docs/arena.md."""

    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self._batch = _Batch(1, render_mode, **settings)
        self.observation_space, self.action_space = self._batch.observation_space, self._batch.action_space
        self.render_mode = render_mode
        self._frame: np.ndarray | None = None
        self._next_start: Observation | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        # An arena restarts as soon as it ends. Restarting again would skip one of a file's arenas.
        start = self._next_start if seed is None else None
        start, self._next_start = start or self._batch.reset(seed, self.np_random), None
        return self._show(start), _first(_senses(start))

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        step = self._batch.step(np.ravel(action))
        terminated, truncated = bool(step.terminated[0]), bool(step.truncated[0])
        self._next_start = step.observation if terminated or truncated else None
        return self._show(step.final), float(step.reward[0]), terminated, truncated, _first(_results(step))

    def render(self) -> Any:
        return None if self.render_mode is None or self._frame is None else self._frame.copy()

    def close(self) -> None:
        self._batch.close()
        self._next_start = None

    def _show(self, observation: Observation) -> np.ndarray:
        if self.render_mode is not None:
            self._frame = observation.frames[0].copy()
        return observation.frames[0]


class AnimalAIVectorEnv(VectorEnv):
    """`num_envs` arenas in one kernel. An episode that ends restarts within the same step."""

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        settings.setdefault("max_steps", max_episode_steps)
        self._batch = _Batch(num_envs, render_mode, **settings)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = self._batch.observation_space
        self.single_action_space = self._batch.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._frames: np.ndarray | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if not (seed is None or isinstance(seed, int)):
            raise UserError("give one whole number as the seed; each arena derives its own from it")
        if options and "reset_mask" in options:
            raise UserError("reset_mask is not supported: the arenas restart by themselves")
        super().reset(seed=seed)
        return self._show(self._batch.reset(seed, self.np_random))

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        step = self._batch.step(np.asarray(actions))
        frames, info = self._show(step.observation)
        info |= _masked({"eaten": step.eaten, "passed": step.passed}, np.ones(self.num_envs, bool))
        if (ended := step.ended).any():
            last_frames = np.full(self.num_envs, None, object)
            for index in np.flatnonzero(ended):
                last_frames[index] = step.final.frames[index].copy()
            info |= _masked({"final_obs": last_frames, "final_info": _masked(_results(step), ended)}, ended)
        return frames, step.reward, step.terminated, step.truncated, info

    def render(self) -> Any:
        return None if self._frames is None else tuple(self._frames.copy())

    def close_extras(self, **kwargs: Any) -> None:
        self._batch.close()

    def _show(self, observation: Observation) -> tuple[np.ndarray, dict[str, Any]]:
        if self.render_mode is not None:
            self._frames = observation.frames.copy()
        return observation.frames, _masked(_senses(observation), np.ones(self.num_envs, bool))
