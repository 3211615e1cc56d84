"""Letting an agent play: a number of steps of one arena, or whole episodes of many."""

import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from episodic_aif.agents.base import Agent
from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.interface import BASIC_ACTIONS, COLOURS, Arenas, Step
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.arena.suites import EPISODE_STEPS
from episodic_aif.progress import progress_bar
from episodic_aif.seeds import derive

MOST_ARENAS = 50
STEPS_PER_ARENA = 2000
ENDLESS_STEPS = 1000  # where an arena with no time limit is cut
TRIALS_AT_ONCE = 256
PLAYERS_AT_ONCE = 4  # each Unity player is a large process


@dataclass(frozen=True)
class Run:
    """A row for each step that the arenas took side by side."""

    steps: np.ndarray  # int [T]: arena steps in that row
    reward: np.ndarray  # [T]
    eaten: np.ndarray  # int [T, 3]
    episodes: int  # begun

    def totals(self) -> dict[str, float]:
        counts = dict(zip(COLOURS, self.eaten.sum(0).tolist(), strict=True))
        return {
            "steps": int(self.steps.sum()),
            "episodes": self.episodes,
            "reward": self.reward.sum().item(),
        } | counts


@dataclass(frozen=True)
class Trials(Run):
    """A row for each episode."""

    names: list[str]
    passed: np.ndarray  # bool [T]

    def pass_rates(self, groups: list[str]) -> dict[str, float]:
        """By the group that each row belongs to."""
        return {
            group: self.passed[np.array(groups) == group].mean().item() for group in dict.fromkeys(groups)
        }


def steps_of(agent: Agent, arenas: Arenas) -> Iterator[Step]:
    """Play on for as long as the caller asks."""
    observation, first = arenas.reset(), np.ones(len(arenas), bool)
    while True:
        step = arenas.step(BASIC_ACTIONS[agent.act(observation.frames, observation.velocity, first)])
        yield step
        observation, first = step.observation, step.ended


def play_steps(
    agent: Agent, config: ArenaConfig, steps: int, seed: int, player: Path | None = None, label: str = "play"
) -> Run:
    """Exactly `steps` steps, split over arenas side by side."""
    count = min(PLAYERS_AT_ONCE if player else MOST_ARENAS, math.ceil(steps / STEPS_PER_ARENA))
    counted = np.minimum(count, steps - np.arange(0, steps, count))  # the last row may leave arenas out
    reward, eaten = np.zeros(len(counted)), np.zeros((len(counted), len(COLOURS)), int)
    episodes, first = 0, np.ones(count, bool)
    arenas = open_arenas(
        [config] * count, seed=seed, resolution=agent.resolution, max_steps=EPISODE_STEPS, player=player
    )
    with closing(arenas), progress_bar(label, steps, "step") as bar:
        for (row, size), step in zip(enumerate(counted.tolist()), steps_of(agent, arenas), strict=False):
            reward[row], eaten[row] = step.reward[:size].sum(), step.eaten[:size].sum(0)
            episodes += int(first[:size].sum())
            first = step.ended
            bar.update(size)
    return Run(counted, reward, eaten, episodes)


def play_trials(
    agent: Agent,
    configs: Mapping[str, ArenaConfig],
    trials: int,
    seed: int,
    max_steps: int | None = None,
    player: Path | None = None,
    label: str = "play",
) -> Trials:
    """`trials` episodes of each arena. With no `max_steps` they run to their own end, if they have one."""
    names = [name for name in configs for _ in range(trials)]
    steps, reward = np.zeros(len(names), int), np.zeros(len(names))
    eaten, passed = np.zeros((len(names), len(COLOURS)), int), np.zeros(len(names), bool)
    at_once = PLAYERS_AT_ONCE if player else TRIALS_AT_ONCE
    with progress_bar(label, len(names), "episode") as bar:
        for start in range(0, len(names), at_once):
            batch = [configs[name] for name in names[start : start + at_once]]
            cuts = [max_steps or _own_cut(config) for config in batch]
            arenas = open_arenas(
                batch, seed=derive(seed, start), resolution=agent.resolution, max_steps=cuts, player=player
            )
            playing = np.arange(len(batch))
            with closing(arenas):
                for step in steps_of(agent, arenas):
                    rows = start + playing
                    steps[rows] += 1
                    reward[rows] += step.reward[playing]
                    eaten[rows] += step.eaten[playing]
                    passed[rows] = step.passed[playing]
                    playing = playing[~step.ended[playing]]
                    bar.update(len(rows) - len(playing))
                    if not len(playing):
                        break
    return Trials(steps, reward, eaten, len(names), names, passed)


def _own_cut(config: ArenaConfig) -> int:
    return 0 if all(arena.time_limit for arena in config.arenas) else ENDLESS_STEPS
