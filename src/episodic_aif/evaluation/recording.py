"""Keeping account while an agent plays N arenas side by side: of each episode, visit and step."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from episodic_aif.agents.base import Agent
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.interface import COLOURS, Arenas, Step
from episodic_aif.errors import UserError
from episodic_aif.evaluation.episodes import OBJECT, VISIT, Arrays, joined
from episodic_aif.evaluation.spool import Spool, blocks, spooled

_ROW = np.dtype(
    [
        ("episode", "i4"),
        ("steps", "i8"),
        ("reward", "f8"),
        ("eaten", "i8", len(COLOURS)),
        ("passed", "?"),
        ("end", "f4", 3),
        ("route", "u8"),
    ]
)
_MIX = np.uint64(0x100000001B3)  # the prime of the FNV hash


class Tally:
    """Episodes are numbered as they begin. `counted`, bool [N], marks the steps that belong to the suite."""

    def __init__(self, arenas: int) -> None:
        self._open, self._closed, self._begun = np.zeros(arenas, _ROW), list[np.ndarray](), 0

    @property
    def episode(self) -> np.ndarray:
        """int [N]: the one that each arena is in."""
        return self._open["episode"]

    def begin(self, first: np.ndarray) -> None:
        if count := int(first.sum()):
            self._closed.append(self._open[first])
            self._open[first] = 0
            self._open["episode"][first] = self._begun + np.arange(count)
            self._begun += count

    def add_reward(self, counted: np.ndarray, reward: np.ndarray, steps: int = 1) -> None:
        self._open["steps"] += counted * steps
        self._open["reward"] += counted * reward

    def add(self, counted: np.ndarray, step: Step) -> None:
        self.add_reward(counted, step.reward)
        self._open["eaten"] += counted[:, None] * step.eaten
        self._open["passed"] |= counted & step.passed
        position = step.final.position[counted]
        self._open["end"][counted] = position
        bits = np.ascontiguousarray(position, np.float32).view(np.uint32).astype(np.uint64)
        route = self._open["route"][counted]
        self._open["route"][counted] = ((route * _MIX + bits[:, 0]) * _MIX + bits[:, 1]) * _MIX + bits[:, 2]

    def table(self) -> Arrays:
        rows = np.concatenate([*self._closed, self._open])
        rows = np.sort(rows[rows["steps"] > 0], order="episode")
        eaten = dict(zip(COLOURS, rows["eaten"].T, strict=True))
        return {name: rows[name] for name in ("steps", "reward", "passed", "end", "route")} | eaten


class Visits:
    """Each arena of an episode of merged arenas is a visit. The step that completes one belongs to it."""

    def __init__(self, arenas: Arenas) -> None:
        self._arenas = arenas
        self._open, self._closed = np.zeros(len(arenas), VISIT), list[np.ndarray]()
        self._playing = np.zeros(len(arenas), int)

    @property
    def visit(self) -> np.ndarray:
        """int [N]: the one that each arena is in."""
        return self._open["visit"]

    def begin(self, first: np.ndarray, episode: np.ndarray) -> None:
        """Call it before each step."""
        playing = self._arenas.playing()
        if (new := first | (playing != self._playing)).any():
            visit = np.where(first, 1, self.visit + 1)
            self._closed.append(self._open[new])
            self._open[new] = 0
            self._open["episode"][new] = episode[new]
            self._open["visit"][new] = visit[new]
        self._playing = playing

    def add(self, counted: np.ndarray, step: Step, agent: Agent) -> None:
        if (ending := counted & (step.ended | (self._arenas.playing() != self._playing))).any():
            recalled = np.asarray(agent.beliefs().get("recalled", ()))
            is_a_visit = recalled.shape == ending.shape and recalled.dtype.kind in "iu"
            self._open["recalled"][ending] = recalled[ending] if is_a_visit else np.nan
        self._open["steps"] += counted
        self._open["reward"] += counted * step.reward
        self._open["eaten"] += counted[:, None] * step.eaten

    def table(self) -> np.ndarray:
        rows = np.concatenate([*self._closed, self._open])
        return np.sort(rows[rows["steps"] > 0], order=["episode", "visit"])


class Recorder:
    """Where the agent stood at each step, what it believed and did there, and what that earned."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._frames: Spool | None = None
        self._steps, self._objects = list[Arrays](), [np.zeros(0, OBJECT)]
        self._believed: set[str] | None = None

    def begin(self, arenas: Arenas, first: np.ndarray, episode: np.ndarray) -> None:
        if isinstance(arenas, EmbeddedArenas):  # the Unity player does not say where things are
            for index in np.flatnonzero(first):
                self._objects.append(
                    np.array([(episode[index], *thing) for thing in arenas.objects(int(index))], OBJECT)
                )

    def add(self, counted: np.ndarray, own: Arrays, beliefs: Mapping[str, np.ndarray]) -> None:
        """`own` is what the game knows of the step. All are arrays [N, ...]."""
        if taken := set(beliefs) & {*own, "step", "file", "allow_pickle"}:  # the last two are np.savez's
            raise UserError(f"a belief cannot be named {min(taken)}: that name is taken")
        if self._believed not in (None, set(beliefs)):
            raise UserError("an agent's beliefs must have the same names at every step")
        self._believed, row, own = set(beliefs), {}, dict(own)
        if "frames" in own:
            self._frames = self._frames or Spool(self._folder)
            self._frames.add(own.pop("frames")[counted])
        for name, given in {**own, **beliefs}.items():
            values = np.asarray(given)
            if values.shape[:1] != counted.shape or values.dtype.kind not in "biufU":
                raise UserError(
                    f"the belief {name} must be numbers or text [{len(counted)}, ...], "
                    f"not {values.dtype} {list(values.shape)}"
                )
            if self._steps and values.shape[1:] != self._steps[0][name].shape[1:]:
                raise UserError(f"the belief {name} must have the same shape at every step")
            row[name] = values[counted].astype(np.float32 if values.dtype.kind == "f" else values.dtype)
        self._steps.append(row)

    def steps(self) -> Arrays:
        steps = joined(self._steps)
        order = np.argsort(steps["episode"], kind="stable")
        steps = {name: steps.pop(name)[order] for name in list(steps)}
        if self._frames:
            steps["frames"] = spooled(blocks(self._frames.array(), order), self._folder)
        starts = np.searchsorted(steps["episode"], steps["episode"])
        return steps | {"step": (np.arange(len(order)) - starts).astype(np.int32)}

    def objects(self) -> np.ndarray:
        return np.concatenate(self._objects)
