"""Generated tasks: each kind is a function from a random stream to an arena, with a pass mark.

>>> config = generate("detour", seed=0)
"""

import zlib
from collections.abc import Sequence
from importlib import import_module
from numbers import Integral, Real

import numpy as np

from episodic_aif.arena.names import nearest
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.arena.tasks.dice import Dice
from episodic_aif.arena.tasks.memory import CONTROL, TESTS
from episodic_aif.arena.tasks.memory.protocol import Protocol
from episodic_aif.arena.tasks.scene import furnished
from episodic_aif.errors import UserError

# The kinds by the ability that they test, as the 2019 competition named them.
ABILITIES = {
    "food retrieval": ("fetch", "chase", "forage", "yellow-first", "gauntlet"),
    "preferences": ("fork", "forced-choice", "patience", "rails"),
    "static obstacles": ("detour", "alley", "tunnel", "climb", "runway", "leap", "push-through", "obstacles"),
    "avoidance": ("hazard", "narrow-way", "bridge", "heat"),
    "spatial reasoning": (
        "corridors",
        "radial",
        "maze",
        "enclosure",
        "hides",
        "elimination",
        "topple",
        "support",
    ),
    "generalisation": ("disguise", "clutter"),
    "internal modelling": ("blackout",),
    "object permanence": ("drop", "pits", "roll-away", "deflection"),
    "numerosity": ("count", "hidden-count"),
    "causal reasoning": ("rake", "poke", "stepping-stone", "nudge", "doors"),
}
SINGLE_KINDS = tuple(kind for kinds in ABILITIES.values() for kind in kinds)
MEMORY_KINDS = tuple(TESTS)
CONTROL_KINDS = tuple(kind + CONTROL for kind in MEMORY_KINDS)
KINDS = SINGLE_KINDS + MEMORY_KINDS + CONTROL_KINDS

_MODULES = {kind: import_module(f"{__name__}.kinds.{kind.replace('-', '_')}") for kind in SINGLE_KINDS}


def generate(kind: str, seed: int = 0, difficulty: float | None = None) -> ArenaConfig:
    """The task that these three name. A memory test and its control are a matched pair for each seed."""
    return draw(kind, stream(kind, seed), difficulty)


def stream(kind: str, seed: int, *, evaluation: bool = False) -> np.random.Generator:
    """The built-in suites take theirs with `evaluation`, which no seed gives without it."""
    if not isinstance(seed, Integral) or seed < 0:
        raise UserError(f"the seed must be a whole number of 0 or more, not {seed!r}")
    return named_stream(check_kind(kind).removesuffix(CONTROL), seed, evaluation)


def named_stream(name: str, seed: int, evaluation: bool) -> np.random.Generator:
    key = zlib.crc32(name.encode()), int(evaluation)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def draw(kind: str, rng: np.random.Generator, difficulty: float | None = None) -> ArenaConfig:
    """A new task from that stream. Its difficulty runs from 0 to 1.

    Left out, it is drawn evenly; but a memory test is then at 1, which is its standard form.
    """
    if check_kind(kind) not in SINGLE_KINDS:
        return draw_protocol(kind, rng, 1.0 if difficulty is None else difficulty).config
    difficulty = rng.random() if difficulty is None else _check_difficulty(difficulty)
    scene, _ = furnished(rng, difficulty, _MODULES[kind].build)
    return ArenaConfig((scene.arena(),), source=kind)


def draw_protocol(kind: str, rng: np.random.Generator, difficulty: float = 1.0) -> Protocol:
    """A memory test or its control, with the room and the purpose of each visit."""
    test = TESTS[check_kind(kind, MEMORY_KINDS + CONTROL_KINDS).removesuffix(CONTROL)]
    return Protocol.of(kind, test(rng, _check_difficulty(difficulty), kind.endswith(CONTROL)))


def draw_any(rng: np.random.Generator, kinds: Sequence[str] = SINGLE_KINDS) -> ArenaConfig:
    return draw(Dice(rng, 0).pick(kinds), rng)


def summary(kind: str) -> str:
    """One line on a single-visit kind."""
    return str(_MODULES[check_kind(kind, SINGLE_KINDS)].__doc__).splitlines()[0]


def check_kind(kind: str, among: Sequence[str] = KINDS) -> str:
    if kind not in among:
        raise UserError(f"no kind of task {kind!r} here; the nearest is {nearest(str(kind), among)}")
    return kind


def _check_difficulty(difficulty: float) -> float:
    if not isinstance(difficulty, Real) or not 0 <= difficulty <= 1:
        raise UserError(f"the difficulty must be from 0 to 1, not {difficulty!r}")
    return difficulty
