"""The arena as a Gymnasium vector environment, over the batched kernel."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from episodic_aif.arena.adapters.batch import (
    METADATA,
    PLAN_SIZE,
    Batch,
    plain_seed,
    results_info,
    start_info,
    state_info,
)
from episodic_aif.arena.adapters.dealers import overwrite
from episodic_aif.arena.adapters.settings import EnvironmentSettings
from episodic_aif.arena.embedded import PlacedObject
from episodic_aif.arena.interface import Observation, Step
from episodic_aif.errors import UserError


def _masked(info: dict[str, Any], mask: np.ndarray) -> dict[str, Any]:
    """Gymnasium's form: beside each key, `_key` says which environments have it."""
    return info | {f"_{key}": mask.copy() for key in info}


class AnimalAIVectorEnv(VectorEnv):
    """`num_envs` arenas in one kernel. An episode that ends restarts in the same step, or in the next."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        **settings: Any,
    ) -> None:
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        if mode not in (AutoresetMode.SAME_STEP.value, AutoresetMode.NEXT_STEP.value):
            raise UserError(f"autoreset_mode must be AutoresetMode.SAME_STEP or NEXT_STEP, not {mode!r}")
        self.autoreset_mode = AutoresetMode(mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        given = EnvironmentSettings(**settings)
        self._batch = Batch(num_envs, render_mode, given)
        self.num_envs, self.render_mode = int(num_envs), render_mode
        self.single_observation_space = given.observation_space()
        self.single_action_space = given.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._everywhere = np.ones(self.num_envs, bool)
        self._arena_ids: dict[str, int] = {}  # `info` holds no text, which a tensor could not
        self._numbered = np.zeros(0), np.zeros(0)  # the latest names, and their ids
        self._frames: np.ndarray | None = None
        self._restarts: tuple[np.ndarray, Observation] | None = None  # which arenas ended, and what follows

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        seed = plain_seed(seed)
        if options and "reset_mask" in options:
            raise UserError("reset_mask is not supported: the arenas restart by themselves")
        self._batch.take(options)
        super().reset(seed=seed)
        self._restarts = None
        start = self._batch.reset(seed, self.np_random)
        return self._show(start), _masked(
            start_info(start) | self._ids(self._batch.dealer.names), self._everywhere
        )

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        dealer = self._batch.dealer
        played, actions = dealer.names, self._batch.full_actions(actions)
        if self.autoreset_mode == AutoresetMode.NEXT_STEP:
            step = self._step_or_restart(actions)
            seen, names, endings = step.final, played, {}
        else:
            step = dealer.step(actions)
            seen, names, endings = step.observation, dealer.names, self._endings(step, played)
        info = state_info(seen) | results_info(step.eaten, step.passed) | self._ids(names)
        info = _masked(info, self._everywhere) | endings
        return self._show(seen), step.reward, step.terminated, step.truncated, info

    @property
    def arena_names(self) -> list[str]:
        """What each number in `info["arena_id"]` stands for. It grows as new arenas come up."""
        return list(self._arena_ids)

    def objects(self) -> list[list[PlacedObject]]:
        """This and the next two give, for each copy, what a single environment does."""
        return self._batch.objects()

    def top_down(self, size: int = PLAN_SIZE) -> np.ndarray:
        return self._batch.top_down(size)

    def depth(self) -> np.ndarray:
        return self._batch.depth()

    def render(self) -> Any:
        if self._frames is None:
            return None
        return tuple(self._batch.picture(index, frame) for index, frame in enumerate(self._frames))

    def close_extras(self, **kwargs: Any) -> None:
        self._frames = None
        self._batch.close()

    def _step_or_restart(self, actions: np.ndarray) -> Step:
        """The arenas restart at once, so one that has ended sits this step out and shows its start."""
        if self._restarts is None:
            step = self._batch.dealer.step(actions)
        else:
            ended, starts = self._restarts
            step = self._batch.dealer.step(actions, active=~ended)
            overwrite(step.final, ended, starts)
        self._restarts = None
        if (ended := step.ended).any():
            starts = Observation._make(None if sense is None else sense[ended] for sense in step.observation)
            self._restarts = ended, starts
        return step

    def _endings(self, step: Step, played: np.ndarray) -> dict[str, Any]:
        """Gymnasium's own array of objects would do for neither TorchRL nor a conversion to tensors."""
        if not (ended := step.ended).any():
            return {}
        last = self._batch.settings.observe(step.final.frames, step.final.rays)
        if isinstance(last, dict):
            last = [self._batch.one_observation(step.final, copy) for copy in range(self.num_envs)]
        info = state_info(step.final) | results_info(step.eaten, step.passed) | self._ids(played)
        return _masked({"final_obs": last, "final_info": _masked(info, ended)}, ended)

    def _ids(self, names: np.ndarray) -> dict[str, np.ndarray]:
        """A dealer makes a new array of names only when an episode begins."""
        if names is not self._numbered[0]:
            ids = [self._arena_ids.setdefault(name, len(self._arena_ids)) for name in names.tolist()]
            self._numbered = names, np.array(ids)
        return {"arena_id": self._numbered[1].copy()}

    def _show(self, seen: Observation) -> Any:
        if self.render_mode is not None:
            self._frames = seen.frames.copy()
        return self._batch.settings.observe(seen.frames, seen.rays)
