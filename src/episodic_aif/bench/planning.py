"""Speed of the tree search: batched against one arena at a time, and the fitted G against the exact."""

import time
from contextlib import closing
from typing import Any

import numpy as np
import torch

from episodic_aif.agents.thesis.experience import Experience
from episodic_aif.agents.thesis.generative import GenerativeModel, ModelCard
from episodic_aif.agents.thesis.imagination import Imagination
from episodic_aif.agents.thesis.settings import ExpectedFreeEnergySettings
from episodic_aif.agents.thesis.stage_settings import PRBPlannerSettings
from episodic_aif.evaluation.suites import MOST_ARENAS
from episodic_aif.planning import mcts
from episodic_aif.training.settings import ArenaSettings

REPEATS = 5


def bench_planning() -> list[dict[str, Any]]:
    """The default one-step model and search, on one thread. Their cost does not depend on the weights."""
    torch.set_num_threads(1)
    batched = _decisions_per_second(MOST_ARENAS, fitted=True, repeats=4 * REPEATS)
    single = _decisions_per_second(1, fitted=True, repeats=20 * REPEATS)
    exact = _decisions_per_second(MOST_ARENAS, fitted=False, repeats=REPEATS // 2)
    rows = [
        ("planning: batched MCTS", single, "one arena at a time"),
        ("planning: fitted G", exact, "exact G"),
    ]
    return [
        {"name": name, "ours": batched, "peer": peer, "unit": "decisions/s", "peer_name": peer_name}
        for name, peer, peer_name in rows
    ]


def _decisions_per_second(arenas: int, fitted: bool, repeats: int) -> float:
    rng = np.random.default_rng(0)
    with closing(Experience(ArenaSettings(side_by_side=arenas), 0)) as experience:
        card = ModelCard(task=experience.card, expected_free_energy=ExpectedFreeEnergySettings(fitted=fitted))
        model = GenerativeModel(card)
        body = model.body(experience.task.velocity, experience.previous)
    world = Imagination(model, rng)
    states = torch.from_numpy(rng.standard_normal((arenas, model.settings.state_size), np.float32))
    root = world.latent(model.believe(states, body))
    mcts.search(world, root, PRBPlannerSettings(loops=2), rng)  # the first call is slower
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        mcts.search(world, root, PRBPlannerSettings(), rng)
        seconds.append(time.perf_counter() - started)
    return arenas / float(np.median(seconds))
