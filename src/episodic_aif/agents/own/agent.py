"""A user's agent: any object with `act`."""

import os
import sys
from collections.abc import Callable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from episodic_aif import storage
from episodic_aif.agents.base import SENSES, Agent, Beliefs
from episodic_aif.agents.family import Loading
from episodic_aif.agents.own import is_own
from episodic_aif.agents.own.keywords import MAKE, keywords_for
from episodic_aif.arena.interface import ACTION_SETS
from episodic_aif.errors import UserError
from episodic_aif.training.task_settings import Policy, TaskCard
from episodic_aif.user_code import check_call, named_again, resolve

CARD, _KIND = "own_agent.json", "agent of the user's own"


def load_own(
    name: str, loading: Loading, folder: Path | None = None, settings: Mapping[str, Any] = {}
) -> Agent:
    """`folder` holds what their `train` wrote."""
    make = resolve(name)
    keywords = keywords_for(make, MAKE, settings, seed=loading.seed, folder=folder, rules=loading.rules)
    call = f"{name.rpartition(':')[2]}({', '.join(f'{key}=...' for key in keywords)})"
    check_call(make, f"{name} must be callable as {call}", **keywords)
    return OwnAgent(make(**keywords), name)


def save_card(folder: Path, name: str, settings: Mapping[str, Any]) -> None:
    """Beside what their `train` wrote: what made an agent of it."""
    storage.save_json(folder / CARD, _KIND, {"make": name, "settings": settings})


def is_trained(folder: Path) -> bool:
    return os.path.isfile(folder / CARD)  # noqa: PTH113  (Path.is_file raises on a long name)


def is_users(name: str) -> bool:
    """Whether that name or folder is of a user's agent, which is told the experiment's own seed."""
    return is_own(name) or is_trained(Path(name).expanduser())


def load_trained(folder: Path, loading: Loading) -> Agent:
    card = storage.load_json(folder / CARD, _KIND)
    with storage.reading(folder / CARD):
        saved, settings = str(card["make"]), card["settings"]
    return load_own(str(named_again(saved, loading.code, folder)), loading, folder, settings)


class OwnAgent(Agent):
    """Their object, with what it declares and what it returns checked."""

    threads = None  # their network may be large enough to gain from several

    def __init__(self, theirs: Any, name: str) -> None:
        self.theirs, self.name = theirs, name
        if not callable(getattr(theirs, "act", None)):
            wanted = "an object with act(frames, velocity, first)"
            raise UserError(f"{name} must return {wanted}, or be one, and gave {theirs!r}")
        self.resolution = int(self._declared("resolution", "a whole number from 4 to 512", _within(4, 512)))
        self.train_steps = int(self._declared("train_steps", "a whole number", _within(0, sys.maxsize)))
        self.actions = self._declared("actions", '"basic" or "full"', _one_of(*ACTION_SETS))
        self.learned_rules = self._declared("learned_rules", "the name of a rule set", _are_rules)
        senses = self._declared("senses", f"a list of any of {', '.join(SENSES)}", _are_senses)
        self.senses = (senses,) if isinstance(senses, str) else tuple(sorted(set(senses)))
        self._count = len(ACTION_SETS[self.actions])
        call = ", ".join(["frames, velocity, first", *(f"{sense}=..." for sense in self.senses)])
        check_call(theirs.act, f"{name} needs act({call})", *[None] * 3, **dict.fromkeys(self.senses))

    def _declared(self, attribute: str, wanted: str, fits: Callable[[Any], bool]) -> Any:
        value = getattr(self.theirs, attribute, getattr(Agent, attribute))
        if not fits(value):
            raise UserError(f"{self.name}: {attribute} must be {wanted}, not {value!r}")
        return value

    def policy_in(self, task: TaskCard) -> Policy:
        self.vector_size, self._count, self.knows_arenas = task.vector_size, task.num_actions, False
        return self.act

    def _act(
        self, frames: np.ndarray, velocity: np.ndarray, first: np.ndarray, **senses: np.ndarray
    ) -> np.ndarray:
        # Copies, so that nothing they do to the arrays can reach the scores.
        copies = {name: sense.copy() for name, sense in senses.items()}
        returned = self.theirs.act(frames.copy(), velocity.copy(), first.copy(), **copies)
        wanted, count = f"{self.name}: act must return whole numbers", self._count
        try:
            chosen = np.array(returned)
        except (ValueError, TypeError, RuntimeError) as error:  # ragged, or a tensor that needs detaching
            raise UserError(f"{wanted} [{len(frames)}], and NumPy cannot read its result: {error}") from None
        if chosen.shape != (len(frames),) or chosen.dtype.kind not in "iu":
            got = "None" if returned is None else f"{chosen.dtype} {list(chosen.shape)}"
            raise UserError(f"{wanted} [{len(frames)}], one for each arena, not {got}")
        if len(wrong := chosen[(chosen < 0) | (chosen >= count)]):
            hint = (
                '. For all nine, set actions = "full"'
                if self.actions == "basic" and self.knows_arenas
                else ""
            )
            raise UserError(f"{wanted} from 0 to {count - 1}, not {wrong[0]}{hint}")
        return chosen.astype(int)

    def beliefs(self) -> Beliefs:
        theirs = getattr(self.theirs, "beliefs", None)
        return {name: np.array(value) for name, value in theirs().items()} if callable(theirs) else {}

    def retire(self, done: np.ndarray) -> None:
        getattr(self.theirs, "retire", super().retire)(done.copy())

    def prefer(self, weights: Mapping[str, float]) -> None:
        getattr(self.theirs, "prefer", super().prefer)(weights)


def _within(least: int, most: int) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, Integral) and least <= int(value) <= most


def _one_of(*names: str) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str) and value in names


def _are_rules(value: Any) -> bool:
    return value is None or _one_of("current", "2020", "2019")(value)


def _are_senses(value: Any) -> bool:
    return all(map(_one_of(*SENSES), value if isinstance(value, list | tuple | set | frozenset) else [value]))
