"""The batched kernel as a Stable-Baselines3 `VecEnv`."""

from dataclasses import fields
from typing import Any

import gymnasium
import numpy as np

from episodic_aif.arena.adapters.batch import METADATA, Batch, plain_seed, state_info
from episodic_aif.arena.adapters.settings import EnvironmentSettings
from episodic_aif.arena.interface import COLOURS, Observation, Step
from episodic_aif.errors import UserError

try:
    from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices
except ModuleNotFoundError as error:
    raise UserError("AnimalAIVecEnv needs Stable-Baselines3: pip install stable-baselines3") from error

_SETTINGS = {field.name for field in fields(EnvironmentSettings)}
_SHARED = "the copies share one kernel, so some cannot be changed without the others"
_UNEVENTFUL: dict[str, Any] = {
    **dict.fromkeys(("position", "velocity", "heading", "health", "arena")),
    "eaten": np.broadcast_to(np.int64(0), len(COLOURS)),  # read-only, so all can share it
    **dict.fromkeys(("passed", "is_success", "TimeLimit.truncated"), False),
}


class AnimalAIVecEnv(VecEnv):
    """`num_envs` arenas in one kernel. It takes the Gymnasium environment's settings, and a first seed."""

    def __init__(
        self, num_envs: int = 1, seed: int | None = None, render_mode: str | None = None, **settings: Any
    ) -> None:
        given = EnvironmentSettings(**settings)
        self._batch = Batch(num_envs, render_mode, given)
        self.render_mode = render_mode
        self._random = np.random.default_rng()
        self._frames: np.ndarray | None = None
        super().__init__(int(num_envs), given.observation_space(), given.action_space())
        self.metadata = dict(METADATA)
        if seed is not None:
            self.seed(plain_seed(seed))

    def reset(self) -> Any:
        """The seed that was set for the first copy holds for all."""
        seed, (options, *others) = plain_seed(self._seeds[0]), self._options
        self._reset_seeds()
        self._reset_options()
        if any(other != options for other in others):
            raise UserError(f'{_SHARED}: give one {{"arena": [...]}}, in which they start apart')
        self._batch.take(options)
        if seed is not None:
            self._random = np.random.default_rng(seed)
        start = self._batch.reset(seed, self._random)
        self.reset_infos = [self._batch.start_info_of(start, copy) for copy in range(self.num_envs)]
        return self._show(start)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = self._batch.full_actions(actions)

    def step_wait(self) -> tuple[Any, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        played = self._batch.dealer.names
        step = self._batch.dealer.step(self._actions)
        infos, ended = _infos(step, played), step.ended
        for copy in np.flatnonzero(ended).tolist():
            infos[copy]["terminal_observation"] = self._batch.one_observation(step.final, copy)
            self.reset_infos[copy] = self._batch.start_info_of(step.observation, copy)
        return self._show(step.observation), step.reward.astype(np.float32), ended, infos

    def get_images(self) -> list[np.ndarray | None]:
        if self._frames is None:
            return [None] * self.num_envs
        return [self._batch.picture(copy, frame) for copy, frame in enumerate(self._frames)]

    def close(self) -> None:
        self._frames = None
        self._batch.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """There is no environment for each copy, so this one answers for them all."""
        owner = self._batch.settings if attr_name in _SETTINGS else self
        return [getattr(owner, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """A new `arena` ends the episodes under way, so `reset` must follow."""
        self._require_all(indices)
        if attr_name == "arena":
            self._batch.take({"arena": value})
        elif attr_name in _SETTINGS:
            raise UserError(f"{attr_name} is fixed when the environment is made; only arena can be changed")
        else:
            setattr(self, attr_name, value)

    def env_method(self, method_name: str, *values: Any, indices: VecEnvIndices = None, **named: Any) -> list:
        self._require_all(indices)
        return [getattr(self, method_name)(*values, **named)] * self.num_envs

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _require_all(self, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise UserError(_SHARED)

    def _show(self, seen: Observation) -> Any:
        if self.render_mode is not None:
            self._frames = seen.frames.copy()
        return self._batch.settings.observe(seen.frames, seen.rays)


def _infos(step: Step, played: np.ndarray) -> list[dict[str, Any]]:
    """One for each copy, as Stable-Baselines3 wants.

    This loop is all that it costs beyond `make_vec`, so the rare events are put in afterwards.
    """
    final, infos = step.final, []
    numbers = state_info(final)["heading"].tolist(), final.health.tolist(), played.tolist()
    for position, velocity, heading, health, arena in zip(
        final.position, final.velocity, *numbers, strict=True
    ):
        info = _UNEVENTFUL.copy()
        info["position"] = position
        info["velocity"] = velocity
        info["heading"] = heading
        info["health"] = health
        info["arena"] = arena
        infos.append(info)
    for copy in np.flatnonzero(step.ended | step.eaten.any(1)).tolist():
        infos[copy]["eaten"] = step.eaten[copy]
        infos[copy]["passed"] = infos[copy]["is_success"] = bool(step.passed[copy])
        infos[copy]["TimeLimit.truncated"] = bool(step.truncated[copy])
    return infos
