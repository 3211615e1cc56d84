"""How pre-training's time and memory grow with its length, and the size of a full replay buffer."""

import multiprocessing
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import psutil

from episodic_aif.agents.thesis.buffer import TransitionBuffer
from episodic_aif.agents.thesis.experience import Experience
from episodic_aif.agents.thesis.stage_settings import ReplaySettings
from episodic_aif.stages.params import Params
from episodic_aif.stages.tracking import Tracker

T = TypeVar("T")
UPDATES = 300
TRANSITIONS = 100_000
ALLOWED_MEGABYTES = 400


def bench_scaling(updates: int = UPDATES) -> list[dict[str, Any]]:
    """Each figure comes from a new process, and memory is that process's resident peak."""
    buffer = _apart(buffer_megabytes, TRANSITIONS)  # first, so that it does any compiling
    short, long = (_apart(_pretrain, count, updates // 2) for count in (updates, 10 * updates))
    name, peer = f"{10 * updates:,} updates", f"{updates:,} updates"
    rows = [
        (f"{name}: time", long[0], short[0], "s", peer),
        (f"{name}: memory", long[1], short[1], "MB", peer),
        (f"{TRANSITIONS:,} transitions in the PRB", buffer, ALLOWED_MEGABYTES, "MB", "the allowance"),
    ]
    return [
        {"name": f"scaling: {name}", "ours": ours, "peer": peer, "unit": unit, "peer_name": peer_name}
        for name, ours, peer, unit, peer_name in rows
    ]


def buffer_megabytes(transitions: int) -> float:
    """How far the process grows while a buffer fills from the arenas, and then turns over by a fifth."""
    settings, rng = Params().arena, np.random.default_rng(0)
    with closing(Experience(settings, 0)) as experience:
        count, actions = len(experience), experience.card.num_actions
        uniform = np.full((count, actions), 1 / actions, np.float32)
        experience.advance(np.zeros(count, int), uniform)
        before = psutil.Process().memory_info().rss
        buffer = TransitionBuffer(ReplaySettings(capacity=transitions), count)
        for _ in range(6 * transitions // (5 * count)):
            buffer.add(experience.advance(rng.integers(actions, size=count), uniform), rng.random(count))
        return (psutil.Process().memory_info().rss - before) / 1e6


def _pretrain(updates: int, full_after: int) -> tuple[float, float]:
    """Seconds and peak megabytes, with a buffer that is full after that many updates."""
    from episodic_aif.bench.tracking import pretraining, tracked_seconds

    changes = {
        "pretrain.updates": updates,
        "replay.capacity": max(2, full_after) * Params().pretrain.batch_size,
        "expected_free_energy.fit.final_rounds": 1,  # a fixed cost, which would flatter the long run
    }
    params = Params().changed(changes)
    with tempfile.TemporaryDirectory() as folder, pretraining(params) as learner:
        seconds = tracked_seconds(learner, params, Tracker.connect(Path(folder), "bench", own=True))
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _apart(function: Callable[..., T], *arguments: Any) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()
