"""The CSV log that Animal-AI's player keeps: a row for each tick, and a line after each episode."""

import csv
import itertools
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

import numpy as np

from episodic_aif import storage
from episodic_aif.arena.embedded import EmbeddedArenas, Status
from episodic_aif.arena.engine.inspection import Birth
from episodic_aif.arena.engine.records import TICKS_PER_STEP
from episodic_aif.arena.interface import COLOURS, DEGREES_PER_STEP, RAY_WIDTH, Observation, SingleStep

COLUMNS = (
    *("Episode", "Step", "Health", "Reward", "XVelocity", "YVelocity", "ZVelocity"),
    *("XPosition", "YPosition", "ZPosition", "ActionForwardWithDescription", "ActionRotateWithDescription"),
    *("WasAgentFrozen?", "WasNotificationShown?", "WasRewardDispensed?", "DispensedRewardType"),
    *("CollectedRewardType", "WasSpawnerButtonTriggered?", "CombinedSpawnerInfo", "DataZoneMessage"),
    *("ActiveCamera", "CombinedRaycastData", "arenaID"),
)
_MOVES = ("0 (No Movement)", "1 (Move Forward)", "2 (Move Backward)")
_TURNS = ("0 (No Rotation)", "1 (Rotate Right)", "2 (Rotate Left)")
_RUN_OPERATIONS = ("SpawnerButton", "DataZone")  # any other maker dispenses
_GRANTED = "End Episode Operation"  # the player's name for what grantReward pays too
_CAMERA = "0 (First-Person)"
_TAGS = {"HollowBox": "HollowObj"}  # where the player's tag is not the object's name
_FOOD = [COLOURS.index("green"), COLOURS.index("yellow")]


class PlayerLog:
    """It steps one arena tick by tick, which gives what a whole step would."""

    def __init__(self, folder: Path) -> None:
        storage.make_folder(folder)
        with storage.writing(folder):
            self._file = _new_file(folder)
        self._path, self._writer = Path(self._file.name), csv.writer(self._file, lineterminator="\n")
        self._episode = self._goals = 0
        self._buttons: dict[int, int] = {}  # their numbers, which run on through all arenas and episodes
        self._buttons_made = 0
        # The player does not clear these two between episodes, so a last meal is in the next one's first row.
        self._action, self._collected = 0, "None"
        self._write(COLUMNS)

    def begin(self, arenas: EmbeddedArenas, start: Observation) -> None:
        self._end_episode()
        self._episode += 1
        self._tick, self._total, self._goals = 0, 0.0, 0
        self._zones, self._zone_message = Counter[str](), "None"
        status, self._buttons = arenas.status(0)._replace(births=()), {}
        rays = None if start.rays is None else start.rays[0]
        self._add_row(arenas, status, start.health[0], start.velocity[0], start.position[0], rays)

    def step(self, arenas: EmbeddedArenas, action: int) -> SingleStep:
        self._action = action
        arena, reward, eaten = arenas.playing()[0], 0.0, np.zeros(len(COLOURS), np.int64)
        for ticks_left in reversed(range(TICKS_PER_STEP)):
            tick, status = arenas.step_one(action, ticks=1), arenas.status(0)
            reward += tick.reward
            eaten += tick.eaten
            self._total += tick.reward
            self._collected = _GRANTED if status.granted else status.touched or self._collected
            if tick.terminated:
                break
            merged, velocity = arenas.playing()[0] != arena, tick.velocity
            if ticks_left and not merged and not status.frozen:
                velocity = _as_the_next_tick_begins(velocity, action, arenas.rules.brake, status.grounded)
            self._add_row(arenas, status, tick.health, velocity, tick.position, tick.rays)
            if merged:  # its arena begins with a step of its own
                break
        self._goals += eaten[_FOOD].sum()
        return tick._replace(reward=reward, eaten=eaten)

    def close(self) -> None:
        if not self._file.closed:
            self._end_episode()
            self._file.close()

    def _add_row(
        self,
        arenas: EmbeddedArenas,
        status: Status,
        health: np.float32,
        velocity: np.ndarray,
        position: np.ndarray,
        rays: np.ndarray | None,
    ) -> None:
        self._tick += 1
        move, turn = divmod(self._action, len(_TURNS))
        distances = [] if rays is None else rays[RAY_WIDTH - 1 :: RAY_WIDTH].tolist()
        spawned = _spawned(status.births, self._buttons)
        dispensed = [birth.name for birth in status.births if birth.maker not in _RUN_OPERATIONS]
        self._write(
            [
                self._episode,
                self._tick,
                *map(_number, (float(health), self._total, *velocity.tolist(), *position.tolist())),
                _MOVES[move],
                _TURNS[turn],
                "Yes" if status.frozen else "No",
                status.notification or "None",
                *(("Yes", dispensed[-1]) if dispensed else ("No", "None")),
                self._collected,
                "Yes" if spawned else "No",
                spawned or "N/A",
                self._zone_message,
                _CAMERA,
                ";".join(
                    f"{_number(far)}:{_TAGS.get(tag, tag)}"
                    for far, tag in zip(distances, status.ray_tags, strict=True)
                ),
                arenas.playing()[0],
            ]
        )
        # Unity reports a crossing a tick after the move that made it.
        zones = Counter(status.zones)
        self._zone_message = _crossings(entered=zones - self._zones, left=self._zones - zones)
        self._zones, self._collected = zones, "None"
        self._number_buttons(status.buttons)

    def _number_buttons(self, present: Sequence[int]) -> None:
        self._buttons = {button: number for button, number in self._buttons.items() if button in present}
        for button in present:
            if button not in self._buttons:
                self._buttons[button] = self._buttons_made = self._buttons_made + 1

    def _end_episode(self) -> None:
        if self._episode:
            self._write([f"Positive Goals Collected: {self._goals}"])

    def _write(self, row: list | tuple) -> None:
        with storage.writing(self._path):
            self._writer.writerow(row)


def _new_file(folder: Path) -> TextIO:
    """Named by the minute, as the player names it, but never in another's place. Each row is flushed."""
    stem = time.strftime("Observations_%d-%m-%y_%H%M")
    names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    while True:
        with suppress(FileExistsError):
            return (folder / f"{next(names)}.csv").open("x", buffering=1, encoding="utf-8", newline="")


def _as_the_next_tick_begins(velocity: np.ndarray, action: int, brake: float, grounded: bool) -> np.ndarray:
    """Within a step, the player writes a row only once the next tick's brake and turn have acted."""
    move, turn = divmod(action, len(_TURNS))
    right, up, forward = velocity * (brake if grounded and not move else 1.0)
    angle = np.radians((0, 1, -1)[turn] * DEGREES_PER_STEP / TICKS_PER_STEP)
    sine, cosine = np.sin(angle), np.cos(angle)
    return np.array([cosine * right - sine * forward, up, sine * right + cosine * forward])


def _number(value: float) -> str:
    return f"{value:z.7G}"


def _crossings(entered: Counter[str], left: Counter[str]) -> str:
    """Of several in one tick, the player says only of the first which way it went."""
    if not entered and not left:
        return "None"
    zones = " | ".join([*entered.elements(), *left.elements()])
    return f"Agent {'was in' if entered else 'left'} DataZone: {zones}"


def _spawned(births: Sequence[Birth], buttons: Mapping[int, int]) -> str:
    """The goals that operations have just made. A button is known by its number, and a zone by its label."""
    return "|".join(
        f"SpawnerButtonID:{buttons.get(birth.maker_id, birth.maker_label)}; "
        f"Position:{';'.join(map(_number, birth.maker_position))}; RewardType:{birth.name}"
        for birth in births
        if birth.maker in _RUN_OPERATIONS and "Goal" in birth.name
    ).replace(",", ";")
