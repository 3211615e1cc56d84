"""The arena as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from episodic_aif.arena.adapters.batch import METADATA, PLAN_SIZE, Batch, plain_seed
from episodic_aif.arena.adapters.settings import EnvironmentSettings
from episodic_aif.arena.embedded import PlacedObject


class AnimalAIEnv(gymnasium.Env[Any, int]):
    """One arena. Its settings are listed in docs/environments.md."""

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        given = EnvironmentSettings(**settings)
        self.observation_space = given.observation_space()
        self.action_space = given.action_space()
        self.render_mode = render_mode
        self._batch = Batch(1, render_mode, given)
        self._actions = dict(enumerate(given.action_set.tolist()))
        self._frame: np.ndarray | None = None
        self._ended = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        seed = plain_seed(seed)
        self._batch.take(options)
        super().reset(seed=seed)
        start = self._batch.reset(seed, self.np_random)
        self._ended = False
        info = self._batch.start_info_of(start, 0)
        return self._show(start.frames[0], None if start.rays is None else start.rays[0]), info

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """A step takes only microseconds in the kernel, so nothing here may be batched or copied."""
        dealer = self._batch.dealer
        if not isinstance(action, (int, np.integer)) or action not in self._actions:
            action = self._unwrapped_action(action)
        if self._ended:
            dealer.reset()
        frame, rays, velocity, position, health, reward, eaten, terminated, truncated, passed, heading = (
            dealer.step_one(self._actions[action])
        )
        self._ended = terminated or truncated
        info = {
            "position": position,
            "velocity": velocity,
            "heading": heading,
            "health": health,
            "arena": dealer.names[0],
            "eaten": eaten,
            "passed": passed,
            "is_success": passed,
        }
        return self._show(frame, rays), reward, terminated, truncated, info

    def render(self) -> Any:
        return None if self._frame is None else self._batch.picture(0, self._frame)

    def objects(self) -> list[PlacedObject]:
        """What is in the arena now, the agent first."""
        return self._batch.objects()[0]

    def top_down(self, size: int = PLAN_SIZE) -> np.ndarray:
        """uint8 [size, size, 3]: a plan of the arena."""
        return self._batch.top_down(size)[0]

    def depth(self) -> np.ndarray:
        """float32 [H, W]: how far ahead each pixel's first opaque thing is. It is infinite for the sky."""
        return self._batch.depth()[0]

    def close(self) -> None:
        self._frame = None
        self._batch.close()

    def _unwrapped_action(self, action: Any) -> int:
        """From an array or a tensor that holds one action."""
        array = np.asarray(action)
        if array.size != 1 or array.dtype.kind not in "iu" or array.item() not in self._actions:
            raise self._batch.bad_action(action)
        return array.item()

    def _show(self, frame: np.ndarray, rays: np.ndarray | None) -> Any:
        if self.render_mode is not None:
            self._frame = frame.copy()
        return frame if rays is None else self._batch.settings.observe(frame, rays)
