"""The embedded arena's speed beside Miniworld's, and how its time and memory grow."""

import importlib.util
import math
import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from episodic_aif.arena.embedded import CrowdedArenaWarning, EmbeddedArenas
from episodic_aif.arena.files import arena_files, load_arena_file
from episodic_aif.arena.interface import Rays
from episodic_aif.arena.spec import Arena, ArenaConfig, Item
from episodic_aif.arena.suites import EPISODE_STEPS, random_arena
from episodic_aif.arena.tasks.built_in import for_training
from episodic_aif.errors import UserError

Clock = Callable[[], float]

PEER = "MiniWorld-OneRoom-v0"
RESOLUTION = 32
BATCH = 256
ROUNDS = 5  # each figure is the median of this many
PEER_TIMEOUT = 180  # seconds


def bench_arena(suite: Path | None) -> list[dict[str, Any]]:
    """Every step takes a random action and draws a frame or casts rays, and restarts are included."""
    files = [load_arena_file(file) for file in arena_files(suite)] if suite else []
    peer = _peer_speed()
    frames = _speed([random_arena()] * BATCH)
    rays = _speed([random_arena()] * BATCH, camera=False, rays=Rays(per_side=7, max_degrees=30))
    rows = [
        _row(f"random suite, {BATCH} arenas", frames, peer),
        _row("the same with 15 rays alone", rays, frames, peer_name="with frames"),
        _row("random suite, one Gymnasium env", _gymnasium_speed("episodic_aif.arena:AnimalAI-v0"), peer),
    ]
    rows.append(_row("generated tasks, each new", *generated_speeds(), peer_name="made beforehand"))
    if importlib.util.find_spec("stable_baselines3"):
        rows.append(_row("Stable-Baselines3 VecEnv", *_vector_speeds(), peer_name="make_vec"))
    if files:
        with warnings.catch_warnings(action="ignore", category=CrowdedArenaWarning):
            speed = _speed(files * math.ceil(BATCH / len(files)), rounds=1)
        rows.append(_row(f"average over {len(files)} arena files", speed, peer))

    many = [random_arena()] * 4 * BATCH
    two, one = (_speed(many, steps=100, threads=threads, clock=time.perf_counter) for threads in (2, 1))
    rows.append(_row("two threads", two, one, peer_name="one thread"))
    for name, large, small, small_name in (
        ("200 objects", [_cluttered(200)] * 32, [_cluttered(20)] * 32, "20 objects"),
        ("1,000 arenas", [random_arena()] * 1000, [random_arena()] * 100, "100 arenas"),
    ):
        times = [1000 * len(configs) / _speed(configs, steps=100) for configs in (large, small)]
        rows.append(_row(f"{name}: time", times[0], times[1], "ms per batch step", small_name))
        rows.append(_row(f"{name}: memory", _peak_memory(large), _peak_memory(small), "MB", small_name))
    return rows


def _row(name: str, ours: float, peer: float, unit: str = "steps/s", peer_name: str = PEER) -> dict[str, Any]:
    return {"name": f"arena: {name}", "ours": ours, "peer": peer, "unit": unit, "peer_name": peer_name}


def _cluttered(objects: int) -> ArenaConfig:
    names = ("Wall", "Ramp", "LightBlock", "GoodGoalMulti")
    items = tuple(Item(name, sizes=((1, 1, 1),) * (objects // len(names))) for name in names)
    return ArenaConfig((Arena(items, time_limit=EPISODE_STEPS),))


def _median_rate(
    step: Callable[[Any], object], actions: np.ndarray, clock: Clock = time.process_time
) -> float:
    """Actions per second. `actions` is [rounds, steps, ...]. Other work disturbs CPU time the least."""
    rates = []
    for round_of_actions in actions:
        start = clock()
        for action in round_of_actions:
            step(action)
        rates.append(round_of_actions.size / (clock() - start))
    return statistics.median(rates)


def _speed(
    configs: Sequence[ArenaConfig],
    steps: int = EPISODE_STEPS,
    rounds: int = ROUNDS,
    clock: Clock = time.process_time,
    **options: Any,
) -> float:
    arenas = EmbeddedArenas(configs, seed=0, resolution=RESOLUTION, max_steps=EPISODE_STEPS, **options)
    arenas.reset()
    actions = np.random.default_rng(0).integers(9, size=(rounds, steps, len(configs)))
    speed = _median_rate(arenas.step, actions, clock)
    arenas.close()
    return speed


def _peak_memory(configs: Sequence[ArenaConfig]) -> float:
    tracemalloc.start()
    try:
        arenas = EmbeddedArenas(configs, seed=0, resolution=RESOLUTION)
        arenas.reset()
        arenas.step(np.zeros(len(configs), int))
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def _gymnasium_speed(name: str, **settings: Any) -> float:
    with closing(gymnasium.make(name, **settings)) as env:
        env.reset(seed=0)

        def step(action: int) -> None:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

        env.action_space.seed(0)
        actions = [[env.action_space.sample() for _ in range(1000)] for _ in range(ROUNDS)]
        return _median_rate(step, np.array(actions))


def _in_turns(*both: Any, steps: int) -> tuple[float, float]:
    """The speeds of two vector environments. They take turns, so that other work disturbs them alike."""
    rounds = np.random.default_rng(0).integers(9, size=(ROUNDS, 1, steps, BATCH))
    ours, theirs = np.median([[_median_rate(envs.step, actions) for envs in both] for actions in rounds], 0)
    return ours, theirs


def _started(arena: Any = None) -> gymnasium.vector.VectorEnv:
    envs = gymnasium.make_vec("episodic_aif.arena:AnimalAI-v0", BATCH, arena=arena)
    envs.reset(seed=0)
    return envs


def _vector_speeds() -> tuple[float, float]:
    from episodic_aif.arena import AnimalAIVecEnv

    ours = AnimalAIVecEnv(BATCH, seed=0)
    ours.reset()
    return _in_turns(ours, _started(), steps=EPISODE_STEPS // ROUNDS)


def generated_speeds() -> tuple[float, float]:
    """A new task in each episode, against such tasks made beforehand. A round is about an episode long."""
    return _in_turns(_started("generated"), _started(for_training("generated", 0)), steps=EPISODE_STEPS)


def _peer_speed() -> float:
    """Miniworld needs a display from the moment it is imported, so it runs in a process of its own."""
    if importlib.util.find_spec("miniworld") is None:
        raise UserError("this benchmark needs Miniworld: pip install 'miniworld>=2.1'")
    command = [sys.executable, "-m", __name__]
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        if shutil.which("xvfb-run") is None:
            raise UserError(
                "Miniworld needs a display, or Xvfb and Mesa: apt install xvfb xauth libglu1-mesa"
            )
        command = [
            "xvfb-run",
            "--auto-servernum",
            "--server-args=-screen 0 640x480x24 -nolisten tcp",
            *command,
        ]
    one_thread = os.environ | {"LP_NUM_THREADS": "0"}  # Mesa then draws in the calling thread
    with subprocess.Popen(
        command, env=one_thread, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, process_group=0
    ) as process:
        try:
            lines = process.communicate(timeout=PEER_TIMEOUT)[0].splitlines()
        except subprocess.TimeoutExpired:
            raise UserError(f"Miniworld did not finish within {PEER_TIMEOUT} seconds") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
    speeds = [float(line.removeprefix(PEER)) for line in lines if line.startswith(PEER)]
    if not speeds:
        raise UserError(f"Miniworld failed to run: {lines[-1] if lines else 'it printed nothing'}")
    return speeds[0]


if __name__ == "__main__":
    print(PEER, _gymnasium_speed(f"miniworld:{PEER}", obs_width=RESOLUTION, obs_height=RESOLUTION))
