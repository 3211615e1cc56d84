"""How fast the navigator's choice gathers experience on all of the machine's cores, beside one."""

import os
import time
from typing import Any

import torch

from episodic_aif.agents.navigator.choice.curriculum import Curriculum
from episodic_aif.agents.navigator.choice.network import SHIPPED, choice_of
from episodic_aif.agents.navigator.choice.pool import Pool
from episodic_aif.agents.navigator.choice.settings import ChoiceSettings

ROUNDS = 3  # that are timed, after one that compiles


def bench_gathering() -> list[dict[str, Any]]:
    """The two play the same rounds, in turn."""
    torch.set_num_threads(1)
    settings, network, cores = ChoiceSettings(), choice_of(SHIPPED), os.cpu_count() or 1
    pools = [Pool(settings, Curriculum().passed, seed=0) for _ in range(2)]
    seconds = [0.0, 0.0]
    for number in range(1 + ROUNDS):
        for k, threads in enumerate((cores, 1)):
            started = time.perf_counter()
            pools[k].gather(network, Curriculum(), threads)
            seconds[k] += (time.perf_counter() - started) * (number > 0)
    ours, peer = (ROUNDS * settings.rollout * settings.side_by_side / each for each in seconds)
    name, unit = f"gathering on {cores} threads", "decisions a second"
    return [{"name": name, "ours": ours, "peer": peer, "peer_name": "one thread", "unit": unit}]
