"""A task as Stable-Baselines3 sees it."""

from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from episodic_aif.agents.peers.network import Senses
from episodic_aif.agents.peers.settings import PeerSettings
from episodic_aif.networks.palette import Palette, is_dark
from episodic_aif.training.task import Task

PALETTE_EVERY = 25  # decisions


class Copies(VecEnv):
    """The palette learns from the frames on the way. Like `tem-value`'s, it leaves out the black ones."""

    render_mode = None

    def __init__(self, task: Task, settings: PeerSettings, palette: Palette) -> None:
        self.task, self.palette, self.endless = task, palette, settings.task.endless
        self.senses = Senses(settings, task.card, palette, settings.forbid_reversal)
        self.frequency, self._frames = palette.frequency(), [task.frames.copy()]
        self._learn_colours()
        space = gymnasium.spaces.Box(0, 255, self.reset().shape[1:], np.uint8)
        super().__init__(len(task.frames), space, gymnasium.spaces.Discrete(task.card.num_actions))

    def _learn_colours(self) -> None:
        frames = np.concatenate(self._frames)
        self.palette.learn(frames[~is_dark(frames)])
        self.frequency.copy_(self.palette.frequency())
        self._frames.clear()

    def reset(self) -> np.ndarray:
        first = np.ones(len(self.task.frames), bool)
        self._observations = self.senses.observe(self.task.frames, self.task.velocity, first)
        return self._observations

    def step_async(self, actions: np.ndarray) -> None:
        self._result = self.task.advance(self.senses.carry_out(actions))

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        reward, _, terminated, truncated = self._result
        ended = terminated | truncated
        done = ended & ~(terminated & self.endless)
        # An episode that is cut short is valued from its last decision's senses.
        infos = [
            {"terminal_observation": last, "TimeLimit.truncated": cut} if end else {}
            for last, end, cut in zip(self._observations, done, truncated & ~terminated, strict=True)
        ]
        self._frames.append(self.task.frames.copy())
        if len(self._frames) == PALETTE_EVERY:
            self._learn_colours()
        self._observations = self.senses.observe(self.task.frames, self.task.velocity, ended)
        return self._observations, reward.astype(np.float32), done, infos

    def close(self) -> None:
        self.task.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **more: Any) -> list[Any]:
        return [getattr(self, method_name)(*arguments, **more)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: Any = None) -> list[bool]:
        return [False] * self.num_envs
