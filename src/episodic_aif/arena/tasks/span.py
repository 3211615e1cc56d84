"""Tests of memory span: a sample is shown, a delay with distractors follows, and the agent chooses a side.

A task is a run of merged arenas, one for each stretch of time. The agent starts each on the same mark, in
front of a button that it thereby presses. The button takes a set time to sink and then ends the stretch, so
it is a clock that an ordinary arena file can hold.
"""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from episodic_aif.arena.engine.records import TICK, TICKS_PER_STEP
from episodic_aif.arena.names import nearest
from episodic_aif.arena.spec import Arena, ArenaConfig, Item, Operation, Triple
from episodic_aif.arena.tasks.dice import Dice
from episodic_aif.errors import UserError

TESTS = {"response": "Delayed response", "match": "Delayed match to sample", "order": "Serial order"}
DELAYS = (10, 30, 100, 300, 1000, 3000, 10_000)  # of the suite, in steps
TRAINING_DELAYS = (10, 1000)
LONGEST_DELAY = 100_000
CHANCE = 0.5
LEFT, RIGHT = -1, 1

SHOWN_STEPS = 12  # of a sample or a distractor
PAUSE_STEPS = 3  # the least between two of them
BETWEEN_SAMPLES = (5, 20)  # steps, in serial order
CHOICE_STEPS = 60
USUAL_DISTRACTORS, USUAL_SPACING = 12, 80
TIME_LIMIT = 10**6  # the clocks end an episode long before it, and so time costs next to nothing

COLOURS: tuple[Triple, Triple] = (230, 20, 20), (20, 20, 230)
_YELLOW, _GREY, _WHITE = (230, 200, 20), (90, 90, 90), (255, 255, 255)
_X, _Z = 20.0, 10.0  # the mark
_FREE = Item("Agent", ((_X, 0, _Z),), (0,))
_HELD = replace(_FREE, options={"frozenAgentDelays": (10_000,)})  # seconds: past the longest delay


class Answer(NamedTuple):
    side: int  # that pays
    colour: int  # on that side, in COLOURS


@dataclass(frozen=True)
class Design:
    """Which tasks to draw. As a name: `span:match,order,delay=10-1000,distractors=12,moving`."""

    tests: tuple[str, ...] = tuple(TESTS)
    delay: tuple[int, int] | None = None  # the shortest and the longest
    distractors: int = USUAL_DISTRACTORS
    moving: bool = False

    @classmethod
    def named(cls, name: str) -> Self:
        tests, settings = list[str](), dict[str, Any]()
        _, colon, chosen = name.partition(":")
        for part in (part.strip() for part in chosen.split(",") if colon):
            if part in TESTS:
                tests.append(part)
            elif (key := part.partition("=")[0].strip()) in settings:
                raise UserError(f"{name} gives {key} twice")
            elif part == "moving":
                settings["moving"] = True
            elif found := re.fullmatch(r"delay *= *([0-9]{1,9})(?: *- *([0-9]{1,9}))?", part):
                settings["delay"] = delay_range((int(found[1]), int(found[2] or found[1])))
            elif found := re.fullmatch(r"distractors *= *([0-9]{1,9})", part):
                settings["distractors"] = int(found[1])
            else:
                known = (*TESTS, "delay=1000", "delay=10-1000", "distractors=12", "moving")
                raise UserError(f"cannot read {part!r} in {name}; the nearest is {nearest(part, known)}")
        return cls(tuple(dict.fromkeys(tests or TESTS)), **settings)

    def suite_delays(self) -> list[int]:
        """The ends of its range, and the usual delays between them."""
        shortest, longest = self.delay or (DELAYS[0], DELAYS[-1])
        return sorted({shortest, longest, *(delay for delay in DELAYS if shortest < delay < longest)})

    def draw(self, rng: np.random.Generator) -> ArenaConfig:
        """The delay's logarithm is drawn evenly, so that a wide range holds many short ones to learn from."""
        dice = Dice(rng, 0)
        shortest, longest = self.delay or TRAINING_DELAYS
        delay = round(math.exp(dice.between(math.log(shortest), math.log(longest))))
        return self.task(dice.pick(self.tests), delay, Answer(dice.side(), dice.whole(0, 1)), rng)

    def task(self, test: str, delay: int, answer: Answer, rng: np.random.Generator) -> ArenaConfig:
        """`rng` decides the times and the distractors, and none of that depends on the answer."""
        dice = Dice(rng, 0)
        wait, count = dice.whole(0, delay // 2), self.distractors_in(delay)
        early = min(sum(dice.chance(wait / (wait + delay)) for _ in range(count)), _room_in(wait))
        stretches = [
            *_with_distractors(dice, test, wait, early),
            *_samples(dice, test, answer),
            *_with_distractors(dice, test, delay, count - early),
        ]
        if self.moving:  # the wait is no part of the delay, so it is spent on the mark
            last_sample = max(k for k, stretch in enumerate(stretches) if stretch.is_sample)
            stretches[last_sample:] = [
                each._replace(held=bool(each.shown)) for each in stretches[last_sample:]
            ]
        stage = _pillars(_GREY, _GREY) if test == "response" else ()
        arenas = [
            Arena((_HELD if held else _FREE, _clock(steps), *stage, *shown), TIME_LIMIT, merge_next=True)
            for steps, shown, held, _ in stretches
            if steps
        ]
        return ArenaConfig((*arenas, _choice(test, answer)), source=f"{test}/{delay}")

    def distractors_in(self, delay: int) -> int:
        """Twelve come one in 80 steps at most. More come closer together, for as long as they fit."""
        spacing = USUAL_DISTRACTORS * USUAL_SPACING / max(self.distractors, USUAL_DISTRACTORS)
        return min(self.distractors, int(delay / spacing), _room_in(delay))


def delay_range(delay: Any) -> tuple[int, int]:
    """From a number of steps, a pair of them or a `range`."""
    if isinstance(delay, range) and delay.step == 1:
        delay = delay.start, delay.stop - 1
    ends = delay if isinstance(delay, list | tuple) else (delay, delay)
    whole = len(ends) == 2 and all(isinstance(end, Integral) and not isinstance(end, bool) for end in ends)
    if not whole or not 1 <= ends[0] <= ends[1] <= LONGEST_DELAY:
        raise UserError(
            f"the delay must be a whole number of steps from 1 to {LONGEST_DELAY:,}, "
            f"or the shortest and the longest, not {delay!r}"
        )
    return int(ends[0]), int(ends[1])


class _Stretch(NamedTuple):
    steps: int
    shown: tuple[Item, ...] = ()
    held: bool = True
    is_sample: bool = False


def _room_in(steps: int) -> int:
    """How many distractors fit, with a pause on either side of each."""
    return max(steps - PAUSE_STEPS, 0) // (SHOWN_STEPS + PAUSE_STEPS)


def _with_distractors(dice: Dice, test: str, steps: int, count: int) -> list[_Stretch]:
    """That many steps, with the distractors at random times."""
    spare = steps - count * (SHOWN_STEPS + PAUSE_STEPS) - PAUSE_STEPS
    stretches, used = [], 0
    for mark in sorted(dice.whole(0, spare) for _ in range(count)):
        side = dice.side()
        shown = _falling("BadGoal", side) if test == "response" else _cube(_YELLOW, side)
        stretches += [_Stretch(PAUSE_STEPS + mark - used), _Stretch(SHOWN_STEPS, (shown,))]
        used = mark
    return [*stretches, _Stretch(PAUSE_STEPS + spare - used)]


def _samples(dice: Dice, test: str, answer: Answer) -> list[_Stretch]:
    first = _falling("GoodGoal", answer.side) if test == "response" else _cube(COLOURS[answer.colour], 0)
    stretches = [_Stretch(SHOWN_STEPS, (first,), is_sample=True)]
    if test == "order":
        second = _Stretch(SHOWN_STEPS, (_cube(COLOURS[1 - answer.colour], 0),), is_sample=True)
        stretches += [_Stretch(dice.whole(*BETWEEN_SAMPLES)), second]
    return stretches


# Tasks share these items, which keeps thousands of them small.


@lru_cache(maxsize=4096)
def _clock(steps: int, reward: float = 0) -> Item:
    seconds = round((steps * TICKS_PER_STEP - 1) * TICK, 2)  # it is pressed in the first tick
    options = {"moveDurations": (seconds,), "operations": (Operation("endEpisode", {"reward": reward}),)}
    return Item("SpawnerButton", ((_X - 0.2, 0, _Z - 0.83),), (270,), options=options)


@lru_cache
def _cube(colour: Triple, side: int) -> Item:
    return Item("Wall", ((_X + 3.5 * side, 0, _Z + 5.5),), (0,), ((3, 3, 3),), (colour,))


@lru_cache
def _falling(name: str, side: int) -> Item:
    """It drops behind that side's pillar."""
    return Item(name, ((_X + 3.2 * side, 3, _Z + 6.1),), (0,), ((3, 3, 3),))


@lru_cache
def _pillars(left: Triple, right: Triple) -> tuple[Item, ...]:
    return tuple(
        Item("Wall", ((_X + 2.25 * side, 0, _Z + 4.25),), (0,), ((3, 2.2, 0.5),), (colour,))
        for side, colour in ((LEFT, left), (RIGHT, right))
    )


def _zone(side: int, reward: float) -> Item:
    """All of one side, beyond a line two units ahead. The agent just fits between the two zones."""
    options = {"zoneVisibility": False, "operations": (Operation("endEpisode", {"reward": reward}),)}
    return Item("DataZone", ((_X + 10.02 * side, 0, _Z + 16),), (0,), ((19, 1, 27),), options=options)


@lru_cache
def _choice(test: str, answer: Answer) -> Arena:
    """The right side pays 1. The wrong side costs 1, and so does failing to choose."""
    paying, other = COLOURS[answer.colour], COLOURS[1 - answer.colour]
    left, right = (paying, other) if answer.side == LEFT else (other, paying)
    pillars = _pillars(_WHITE, _WHITE) if test == "response" else _pillars(left, right)
    zones = (_zone(side, 1 if side == answer.side else -1) for side in (LEFT, RIGHT))
    return Arena((_FREE, _clock(CHOICE_STEPS, -1), *pillars, *zones), TIME_LIMIT, pass_mark=0.5)
