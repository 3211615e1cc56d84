"""Letting an agent play side by side: a number of steps, or one episode in each arena."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from episodic_aif.agents.base import Agent
from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.interface import ACTION_SETS, COLOURS, Arenas, Observation, Rays, Step
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.evaluation.episodes import Arrays, Episodes
from episodic_aif.evaluation.recording import Recorder, Tally, Visits
from episodic_aif.evaluation.shift import Shift
from episodic_aif.seeds import derive
from episodic_aif.training.task_settings import TaskSettings
from episodic_aif.training.tasks import copies_for, decisions, open_task

CURVE_POINTS = 100

Progress = Callable[[int], object]


class Recording(NamedTuple):
    paths: bool = False
    beliefs: bool = False
    frames: bool = False  # and all else that makes an episode a demonstration
    visits: bool = False
    spool: Path | None = None  # the folder in which the frames wait


UNRECORDED = Recording()


class Turn(NamedTuple):
    """One step of N arenas."""

    seen: Observation  # what the agent acted on
    first: np.ndarray  # bool [N]: that was the start of an episode
    counted: np.ndarray  # bool [N]: the step belongs to the suite
    action: np.ndarray  # int [N], among the agent's actions
    step: Step


def arenas_for(agent: Agent, configs: Sequence[ArenaConfig], **options: Any) -> Arenas:
    """With the senses that the agent declares. The options are those of `open_arenas`."""
    rays = Rays() if "rays" in agent.senses else None
    return open_arenas(configs, resolution=agent.resolution, rays=rays, **options)


def _choose(agent: Agent, seen: Observation, first: np.ndarray, reward: np.ndarray) -> np.ndarray:
    """`reward` is that of the step before, which an episode's first step does not have."""
    earned = np.where(first, 0, reward).astype(np.float32)
    senses: dict[str, Any] = {"reward": earned, "health": seen.health, "rays": seen.rays}
    return agent.act(seen.frames, seen.velocity, first, **{name: senses[name] for name in agent.senses})


class Game:
    """An agent in its arenas, and the account of what it does there. All that plays an arena does so here."""

    def __init__(
        self, agent: Agent, arenas: Arenas, recording: Recording = UNRECORDED, shift: Shift | None = None
    ) -> None:
        self._agent, self._arenas, self._recording, self._shift = agent, arenas, recording, shift
        self._tally = Tally(len(arenas))
        self._visits = Visits(arenas) if recording.visits else None
        recorded = recording.paths or recording.beliefs or recording.frames
        self._recorder = Recorder(recording.spool) if recorded else None
        self._imagined = 0.0  # model steps that were planned for steps of the suite
        self._seen = arenas.reset()
        self._first, self._reward = np.ones(len(arenas), bool), np.zeros(len(arenas))

    def play_steps(self, steps: int, progress: Progress) -> Episodes:
        """Exactly `steps` steps in all, so each arena's last episode is cut short."""
        count = len(self._arenas)
        rows = math.ceil(steps / count)
        marks = set(np.linspace(0, rows - 1, CURVE_POINTS + 1).round().astype(int).tolist())
        curve = {name: list[float]() for name in ("steps", "reward", *COLOURS)}
        done, reward, eaten = 0, 0.0, np.zeros(len(COLOURS), int)
        for row in range(rows):
            size = min(count, steps - done)  # the last row may leave arenas out
            step = self._advance(np.arange(count) < size, None).step
            done, reward = done + size, reward + step.reward[:size].sum().item()
            eaten += step.eaten[:size].sum(0)
            if row in marks:
                for points, total in zip(curve.values(), (done, reward, *eaten.tolist()), strict=True):
                    points.append(total)
            progress(size)
        episodes = self._episodes(curve)
        del episodes.table["passed"]
        return episodes

    def play_once(self, progress: Progress) -> Episodes:
        """One episode in each arena."""
        for turn in self.turns():
            progress(int((turn.counted & turn.step.ended).sum()))
        return self._episodes({})

    def turns(self) -> Iterator[Turn]:
        """One episode in each arena, step by step."""
        playing = np.ones(len(self._arenas), bool)
        while playing.any():
            # An agent with one random stream would draw differently if the other arenas stopped.
            turn = self._advance(playing, None if self._agent.one_stream else playing)
            yield turn
            if (playing & turn.step.ended).any():
                playing = playing & ~turn.step.ended
                if not self._agent.one_stream:
                    self._agent.retire(~playing)

    def _advance(self, counted: np.ndarray, active: np.ndarray | None) -> Turn:
        agent, seen, first = self._agent, self._seen, self._first
        self._tally.begin(first & counted)
        if self._visits:
            self._visits.begin(first, self._tally.episode)
        if self._recorder:
            self._recorder.begin(self._arenas, first & counted, self._tally.episode)
        if self._shift:
            seen = seen._replace(frames=self._shift(seen.frames, first))
        imagined = agent.imagined_steps
        action = _choose(agent, seen, first, self._reward)
        self._imagined += (agent.imagined_steps - imagined) * counted.mean()  # not finished arenas' share
        step = self._arenas.step(ACTION_SETS[agent.actions][action], active)
        self._tally.add(counted, step)
        turn = Turn(seen, first, counted, action, step)
        if self._visits:
            self._visits.add(counted, step, agent)
        if self._recorder:
            self._recorder.add(counted, self._noted(turn), agent.beliefs() if self._recording.beliefs else {})
        self._seen, self._first, self._reward = step.observation, step.ended, step.reward
        return turn

    def _noted(self, turn: Turn) -> Arrays:
        """What steps.npz holds of a step, besides the agent's beliefs."""
        noted = {
            "episode": self._tally.episode,
            "position": turn.seen.position,
            "action": turn.action.astype(np.int8),
            "reward": turn.step.reward,
        }
        if self._visits:
            noted["visit"] = self._visits.visit
        if self._recording.frames:
            noted["frames"] = turn.seen.frames
            noted["velocity"] = turn.seen.velocity
            noted["full_action"] = ACTION_SETS[self._agent.actions][turn.action].astype(np.int8)
            noted["terminated"] = turn.step.terminated
        return noted

    def _episodes(self, curve: dict[str, list[float]]) -> Episodes:
        episodes = Episodes(self._tally.table(), curve=curve, imagined_steps=round(self._imagined))
        if self._visits:
            episodes = replace(episodes, visits=self._visits.table())
        if self._recorder:
            return replace(episodes, steps=self._recorder.steps(), objects=self._recorder.objects())
        return episodes


def play_gymnasium(agent: Agent | None, settings: TaskSettings, steps: int, seed: int) -> Episodes:
    """At least `steps` steps of the environment that the agent learned. With no agent, actions are random."""
    copies = copies_for(steps)
    tally, rng = Tally(copies), np.random.default_rng(derive(seed, "random actions"))
    with closing(open_task(settings, copies, seed)) as task:
        policy = (
            agent.policy_in(task.card)
            if agent
            else lambda *_: rng.integers(task.card.num_actions, size=copies)
        )
        for first, result in decisions(policy, task, steps):
            tally.begin(first)
            tally.add_reward(np.ones(copies, bool), result.reward, task.card.action_repeat)
    table = tally.table()
    return Episodes({name: table[name] for name in ("steps", "reward")})
