"""The frames that an agent meets as it plays generated tasks, with the simulator's answers for them."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from episodic_aif.agents.navigator.perception import views
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Sight
from episodic_aif.agents.navigator.perception.views import Views
from episodic_aif.agents.navigator.settings import GLANCE
from episodic_aif.arena import tasks
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.rule_sets import Rules
from episodic_aif.arena.spec import Arena, ArenaConfig

# Plays those tasks in SIDE_BY_SIDE arenas, without end, and yields the arenas before each decision.
Play = Callable[[Sequence[Arena], Rules, np.random.Generator], Iterator[EmbeddedArenas]]

RULES_IN_TURN = ("2019", "current", "2019", "2019", "2020", "2019", "current", "2019")
SIDE_BY_SIDE, DECISIONS = 16, 40  # under one look
KEPT_EVERY = 2  # decisions, since neighbouring frames teach much the same
PLAIN = 0.5  # the share of plays that are never varied: exact colours help to tell glass and zones
TASKS, MEMORY_TESTS = 48, 8  # of one play
# Their walls and landmarks come in every colour, the foods' too.
COLOURFUL = ("second-visit", "second-visit", "water-maze", "radial-maze")

WANDERING = (0, 1, 2, 3, 3, 3, 3, 3, 4, 5, 6)  # the actions that a wanderer draws from: mostly forward
RESTARTING = 0.2  # the chance at each new action. Further on, it would mostly stare at a wall


def wander(arenas: Sequence[Arena], rules: Rules, rng: np.random.Generator) -> Iterator[EmbeddedArenas]:
    """Short random walks from the start of each task."""
    configs = [ArenaConfig(tuple(arenas), randomize=True)] * SIDE_BY_SIDE
    played = EmbeddedArenas(configs, seed=int(rng.integers(2**62)), resolution=RESOLUTION, rules=rules)
    played.reset()
    while True:
        actions, steps = rng.choice(WANDERING, SIDE_BY_SIDE), KEPT_EVERY * GLANCE
        for step in range(steps):
            if step % GLANCE == 0:
                yield played
            played.cut_short((step == steps - 1) & (rng.random(SIDE_BY_SIDE) < RESTARTING))
            played.step(actions, draw=False)


def _draw_tasks(rng: np.random.Generator) -> list[Arena]:
    configs = [tasks.draw_any(rng) for _ in range(TASKS)]
    configs += [tasks.draw(kind, rng, rng.random()) for kind in rng.choice(COLOURFUL, MEMORY_TESTS).tolist()]
    return [arena for config in configs for arena in config.arenas]


def meet(play: Play, rng: np.random.Generator, frames: int, vary: bool) -> Iterator[Views]:
    """At least that many frames, a few at a time. Those of a blackout are left out."""
    for rules in views.rules_in_turn(RULES_IN_TURN, rng):
        varying = vary and rng.random() > PLAIN
        playing = play(_draw_tasks(rng), views.perhaps_varied(rules, rng) if varying else rules, rng)
        for arenas in itertools.islice(playing, 0, DECISIONS, KEPT_EVERY):
            if frames <= 0:
                return
            observation = arenas.look()
            lit = observation.frames.any((1, 2, 3))
            seen, field_of_view, truth = views.views_of(arenas, observation, rng, varying)
            yield Views(seen[lit], field_of_view[lit], Sight(*(each[lit] for each in truth)))
            frames -= lit.sum()


def to_learn_from(
    play: Play, rng: np.random.Generator, frames: int, clutter: float, per_arena: int
) -> Iterator[Views]:
    """At least that many, in varied looks. The share `clutter` are views of cluttered arenas."""
    cluttered = math.floor(frames * clutter)
    yield from meet(play, rng, frames - cluttered, vary=True)
    yield from views.generate(rng, cluttered, per_arena, vary=True)
