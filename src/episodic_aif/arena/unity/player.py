"""One Unity player process, driven through the `animalai` client."""

import atexit
import contextlib
import logging
import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from animalai import AnimalAIEnvironment
from mlagents_envs import env_utils, logging_util
from mlagents_envs.base_env import ActionTuple
from mlagents_envs.exception import UnityException

from episodic_aif.arena.interface import RAY_TAGS, RAY_WIDTH, Observation, Rays
from episodic_aif.arena.unity.link import LoopbackLink, PlayerFault
from episodic_aif.errors import UserError

_SECONDS_TO_QUIT = 3
_SILENT_STEPS = 100  # a player that asks for no action in this many steps has no agent


class Senses(NamedTuple):
    resolution: int  # 0 without the camera
    grayscale: bool
    rays: Rays | None

    def keywords(self) -> dict[str, Any]:
        """As the client takes them."""
        camera = {
            "useCamera": self.resolution > 0,
            "resolution": self.resolution,
            "grayscale": self.grayscale,
        }
        if self.rays is None:
            return camera
        if self.rays.max_degrees % 1:
            raise UserError(
                f"the Unity player takes the rays' angle in whole degrees, not {self.rays.max_degrees}"
            )
        fan = {"raysPerSide": self.rays.per_side, "rayMaxDegrees": int(self.rays.max_degrees)}
        return camera | fan | {"useRayCasts": True}


class Report(NamedTuple):
    observation: Observation  # of one arena, without the leading axis
    reward: float
    ended: bool


def check_player(path: Path) -> None:
    if not path.exists():
        raise UserError(f"there is no Unity player at {path}; nothing is downloaded: see docs/unity.md")
    if path.is_dir() and path.suffix != ".app":
        raise UserError(f"{path} is a folder; give the Unity player's executable inside it")
    if not os.access(path, os.X_OK):
        raise UserError(f"the Unity player {path} is not executable; allow it with chmod +x")
    found = env_utils.validate_environment_path(str(path.absolute()))
    if found is None or not Path(found).is_relative_to(path.absolute()):
        raise UserError(
            f"the animalai client cannot launch {path}: it misreads a path with brackets, with .app, .exe "
            "or .x86 before its end, or with another system's suffix"
        )


class _Client(AnimalAIEnvironment):
    """Constructing this only takes a port. `launch` runs the client's constructor, which may fail."""

    def __init__(self, timeout: float) -> None:
        self._link = LoopbackLink(timeout)
        self._process: subprocess.Popen | None = None
        self._closing = threading.Lock()

    def launch(self, **options: Any) -> None:
        # The client logs to standard output, and at its default level lets the player write there too.
        logging_util.set_log_level(logging.ERROR)
        super().__init__(base_port=self._link.port, **options)

    def _get_communicator(self, *_: Any) -> LoopbackLink:
        return self._link

    def _poll_process(self) -> None:
        if (process := self._process) and (code := process.poll()) is not None:
            raise PlayerFault(f"was ended by signal {-code}" if code < 0 else f"exited with code {code}")

    def _close(self, timeout: float | None = None) -> None:
        with self._closing:
            self._link.close()
            process, self._process = self._process, None
            if process is None:
                return
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_QUIT if timeout is None else timeout)
            # The player leads its own group, which holds whatever a wrapper such as xvfb-run started.
            if hasattr(os, "killpg"):
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()


class Player:
    def __init__(self, path: Path, *, seed: int, senses: Senses, timeout: float) -> None:
        self._path = path
        self._seed = seed
        self._senses = senses
        self._client = _Client(timeout)
        self._launched = False

    def start(self, arena_file: Path) -> Report:
        """Begin an episode in the file's first arena, launching the player the first time."""
        with self._faults_reported():
            if self._launched:
                self._client.reset(str(arena_file))
            else:
                self._launched = True
                self._client.launch(
                    file_name=str(self._path.absolute()),
                    arenas_configurations=str(arena_file),
                    seed=self._seed,
                    **self._senses.keywords(),
                )
        return self.carry_on()

    def act(self, action: int) -> Report:
        with self._faults_reported():
            command = ActionTuple(discrete=np.array([divmod(action, 3)], dtype=np.int32))
            self._client.set_actions(next(iter(self._client.behavior_specs)), command)
            self._client.step()
            return self._wait(for_ending=True)

    def carry_on(self) -> Report:
        """The start of the episode that the player has begun by itself."""
        with self._faults_reported():
            return self._wait(for_ending=False)

    def close(self, at_once: bool = False) -> None:
        self._client._close(0 if at_once else None)
        atexit.unregister(self._client._close)

    def _wait(self, for_ending: bool) -> Report:
        """One message may hold an ending, the next request for an action, both or neither."""
        for _ in range(_SILENT_STEPS):
            for behaviour in self._client.behavior_specs:
                asking, ended = self._client.get_steps(behaviour)
                if for_ending and len(ended):
                    return self._report(ended, ended=True)
                if len(asking):
                    return self._report(asking, ended=False)
            self._client.step()
        raise PlayerFault("runs but shows no agent; it may have refused the arena")

    def _report(self, steps: Any, ended: bool) -> Report:
        side, grayscale, fan = self._senses
        picture, count = (1 if grayscale else 3, side, side), len(fan.degrees) if fan else 0
        shapes = [array.shape for array in steps.obs]
        width = max(RAY_WIDTH, shapes[-2][-1] // count) if count and len(shapes) > 1 else RAY_WIDTH
        if shapes != [shape for shape in [(1, *picture), (1, count * width), (1, 7)] if all(shape)]:
            raise PlayerFault(f"sent observations of shapes {shapes}, unlike Animal-AI 4")
        seen = self._client.get_obs_dict(steps.obs)
        frame = np.rint(255 * np.reshape(seen["camera"], picture)).astype(np.uint8).transpose(1, 2, 0)
        # Players after 4.3.1 add tags at the end. Without them, an agent's input is the same everywhere.
        rays = np.delete(np.reshape(seen["rays"], (count, width)), slice(len(RAY_TAGS), -2), axis=1).ravel()
        observation = Observation(
            frame, seen["velocity"], seen["position"], seen["health"], rays if fan else None
        )
        return Report(observation, float(steps.reward[0]), ended)

    @contextlib.contextmanager
    def _faults_reported(self) -> Iterator[None]:
        try:
            yield
        except (PlayerFault, UnityException, OSError) as error:
            self._client._close(0)
            cause = str(error).partition("\n")[0]
            told = cause if isinstance(error, PlayerFault) else f"failed: {cause}"
            raise UserError(f"the Unity player {self._path} {told}") from error
