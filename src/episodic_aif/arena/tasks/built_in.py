"""The built-in suites `generated`, `memory` and `span`. A name may choose some kinds: `memory:water-maze`."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from episodic_aif.arena import tasks
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.arena.tasks import span
from episodic_aif.arena.tasks.dice import Dice
from episodic_aif.arena.tasks.memory import CONTROL
from episodic_aif.arena.tasks.memory.protocol import Visit

KINDS = {"generated": tasks.SINGLE_KINDS, "memory": tasks.MEMORY_KINDS}
USUAL_COUNTS = {"generated": 3, "memory": 5, "span": 100}  # of each kind
POOL_ARENAS, SPAN_POOL = 1000, 512
ANSWERS = [span.Answer(side, colour) for side in (span.LEFT, span.RIGHT) for colour in (0, 1)]
EASING = (3 - 5**0.5) / 2  # steps of the golden section spread any number of tasks evenly over difficulty


class Task(NamedTuple):
    name: str
    kind: str
    config: ArenaConfig
    visits: tuple[Visit, ...] = ()  # of a memory test


def kinds_of(name: str) -> tuple[str, ...]:
    suite, colon, chosen = name.partition(":")
    if not colon:
        return KINDS[suite]
    return tuple(dict.fromkeys(tasks.check_kind(kind.strip(), KINDS[suite]) for kind in chosen.split(",")))


def for_evaluation(
    name: str, count: int | None = None, *, rounds: int = 0, paired: bool = True
) -> list[Task]:
    """The same tasks for everyone, which no seed of `tasks.generate` gives. A larger count adds to them.

    `rounds` skips that many times `count` of each kind. Unless `paired`, a memory test's control has a place
    of its own, for a player who would remember the test's.
    """
    suite, fixed = name.partition(":")[0], []
    count = count or USUAL_COUNTS[suite]
    numbers = range(rounds * count, (rounds + 1) * count)
    if suite == "span":
        return _of_span(span.Design.named(name), numbers)
    for test in kinds_of(name):
        for kind in (test, test + CONTROL) if suite == "memory" else (test,):
            for number in numbers:
                stream = test if paired else kind  # a control shares its test's, and so its places
                rng, own = tasks.named_stream(stream, number, evaluation=True), f"{kind}/{number + 1:03}"
                if suite == "memory":
                    protocol = tasks.draw_protocol(kind, rng)
                    fixed.append(Task(own, kind, protocol.config, protocol.visits))
                else:
                    fixed.append(Task(own, kind, tasks.draw(kind, rng, 1 - number * EASING % 1)))
    return fixed


def _of_span(design: span.Design, numbers: range) -> list[Task]:
    """Each four in a row hold every answer once, so a habit of side or colour scores exactly chance."""
    fixed = []
    for delay, test in itertools.product(design.suite_delays(), design.tests):
        for number in numbers:
            answers = Dice(tasks.named_stream(f"{test}/{delay}/answers", number // 4, True), 0).shuffled(
                ANSWERS
            )
            rng = tasks.named_stream(f"{test}/{delay}", number, True)
            config = design.task(test, delay, answers[number % 4], rng)
            fixed.append(Task(f"{config.source}/{number + 1:03}", config.source, config))
    return fixed


def drawing(name: str) -> Callable[[np.random.Generator], ArenaConfig]:
    """What draws a fresh task of that suite."""
    if name.partition(":")[0] == "span":
        return span.Design.named(name).draw
    return partial(tasks.draw_any, kinds=kinds_of(name))


def for_training(name: str, seed: int) -> ArenaConfig:
    """Fresh tasks, to be played in any order: some POOL_ARENAS arenas, or SPAN_POOL tests of span."""
    rng, draw = np.random.default_rng(seed), drawing(name)
    if name.partition(":")[0] == "span":
        arenas = [arena for _ in range(SPAN_POOL) for arena in draw(rng).arenas]
    else:
        arenas = list(draw(rng).arenas)
        while len(arenas) < POOL_ARENAS:
            arenas += draw(rng).arenas
    return ArenaConfig(tuple(arenas), randomize=True, source=name)
