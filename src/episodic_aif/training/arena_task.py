"""Arenas as a task to learn."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.competition import rules_for
from episodic_aif.arena.interface import ACTION_SETS, COLOURS, LEFT, RIGHT, Observation
from episodic_aif.arena.playlists import to_learn_in
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.training.task import OTHER_REWARD, Consequence, nothing_yet
from episodic_aif.training.task_settings import TaskCard, TaskSettings

PAYING_OBJECTS = {"DeathZone", "HotZone", "DataZone", "SpawnerButton"}  # which pay or cost without a meal


def playlists(config: ArenaConfig, copies: int) -> list[ArenaConfig]:
    """What each copy plays. A file keeps its order, and a folder's files all get an early turn."""
    sources = [arena.source for arena in config.arenas]
    starts = [index for index, source in enumerate(sources) if not index or source != sources[index - 1]]
    if len(starts) == 1 or config.randomize:
        return [config] * copies
    if len(starts) == len(sources):  # no file has an order to keep
        return [replace(config, randomize=True)] * copies
    turned = cache(lambda start: replace(config, arenas=config.arenas[start:] + config.arenas[:start]))
    return [turned(starts[copy * len(starts) // copies]) for copy in range(copies)]


class ArenaTask:
    """Every family that learns by acting in arenas steps them with this."""

    def __init__(self, settings: TaskSettings, copies: int, seed: int, player: str | None) -> None:
        config, cut = to_learn_in(
            settings.arenas, seed, recursive=settings.recursive, lenient=settings.lenient
        )
        rules = rules_for([arena.source or config.source for arena in config.arenas], settings.rules, player)
        self._actions = ACTION_SETS[settings.actions]
        objects = {item.name for arena in config.arenas for item in arena.items}
        self._pays = settings.counts_other_rewards and bool(objects & PAYING_OBJECTS)
        foraging = not objects & PAYING_OBJECTS and not any(arena.pass_mark for arena in config.arenas)
        self.card = TaskCard(
            outcomes=COLOURS + (OTHER_REWARD,) * self._pays,
            preference=(1, 1, -1) + (1,) * self._pays,
            endless=foraging if settings.endless is None else settings.endless,
            actions=settings.actions,
            num_actions=len(self._actions),
            turns=(LEFT, RIGHT),
            resolution=settings.resolution,
            action_repeat=settings.action_repeat,
            rules=rules,
        )
        self.arenas = open_arenas(
            playlists(config, copies),
            seed=seed,
            resolution=settings.resolution,
            max_steps=cut,
            player=Path(player) if player else None,
            rules=rules,
        )
        self._see(self.arenas.reset())
        self.led_to, self.led_to_velocity = self.frames, self.velocity

    def _see(self, observation: Observation) -> None:
        self.frames, self.velocity = observation.frames, observation.velocity

    def advance(self, actions: np.ndarray) -> Consequence:
        reward, outcomes, terminated, truncated = result = nothing_yet(len(actions), len(self.card.outcomes))
        self.led_to, self.led_to_velocity = np.empty_like(self.frames), np.empty_like(self.velocity)
        for left in reversed(range(self.card.action_repeat)):
            step = self.arenas.step(self._actions[actions], draw=not left)  # only the last frame is seen
            going = ~(terminated | truncated)
            drawn = going & step.ended if left else going
            self.led_to[drawn], self.led_to_velocity[drawn] = (
                step.final.frames[drawn],
                step.final.velocity[drawn],
            )
            reward += step.reward
            outcomes[:, : len(COLOURS)] += step.eaten
            if self._pays:
                outcomes[:, -1] += step.reward * ~step.eaten.any(1)
            terminated |= step.terminated
            truncated |= step.truncated
        self._see(step.observation)
        return result

    def state_dict(self) -> dict[str, np.ndarray]:
        return self.arenas.state_dict()

    def load_state_dict(self, state: Mapping[str, np.ndarray]) -> None:
        self._see(self.arenas.load_state_dict(state))

    def close(self) -> None:
        self.arenas.close()
