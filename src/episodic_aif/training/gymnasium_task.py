"""A Gymnasium environment as a task to learn."""

from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

import gymnasium
import numpy as np

from episodic_aif.errors import UserError
from episodic_aif.seeds import derive
from episodic_aif.training.task import OTHER_REWARD, Consequence, nothing_yet
from episodic_aif.training.task_settings import TaskCard, TaskSettings

LONGEST_VECTOR = 1024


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


class GymnasiumTask:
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
        result = nothing_yet(len(actions), 1)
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
