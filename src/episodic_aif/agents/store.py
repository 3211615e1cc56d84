"""Getting an agent by its name, its folder or the user's own code."""

import math
import os
import pkgutil
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path

from episodic_aif.agents.base import Agent, torch_threads
from episodic_aif.agents.baselines import Follower, RandomAgent
from episodic_aif.agents.families import SHIPPED, find_saved
from episodic_aif.agents.family import Loading
from episodic_aif.agents.goal_pictures import Goal, read_pictures
from episodic_aif.agents.own import is_own
from episodic_aif.agents.own.agent import OwnAgent, is_trained, load_own, load_trained
from episodic_aif.arena.interface import COLOURS
from episodic_aif.arena.rule_sets import rule_set
from episodic_aif.errors import UserError

BASELINES = ("random", "follower")


def load(
    agent: str | os.PathLike[str],
    prefer: Mapping[str, float] | None = None,
    seed: int = 0,
    rules: str | int | None = None,
    code: str | Sequence[str] = (),
    actions: str = "full",
    goal: Goal | None = None,
) -> Agent:
    """Load a shipped agent, `random`, `follower`, a saved agent's folder, `FILE.py:NAME` or `module:NAME`.

    `prefer` gives new weights to green, yellow and red; a colour left out keeps the weight it had.
    `rules` are those of the arenas that it will play in, if they are known.
    `code` names again, as `FILE.py:NAME`, the memory rule or network of yours that it was trained with.
    `actions` are those that a built-in agent answers in. Yours answers in those that it declares.
    `goal` takes the place of its preferences: pictures as uint8 [K, H, W, 3], an image file, or a folder.
    """
    if actions not in ("basic", "full"):
        raise UserError(f'actions must be "basic" or "full", not {actions!r}')
    loaded = load_on("cpu", agent, prefer, seed, rules, code, goal)
    if actions == "basic" and loaded.actions != "basic":
        raise UserError("this agent chooses among all nine actions, and cannot answer in the basic three")
    if actions == "full" and not isinstance(loaded, OwnAgent):
        loaded.answer_in_nine()
    return loaded


def load_on(
    device: str,
    agent: str | os.PathLike[str],
    prefer: Mapping[str, float] | None = None,
    seed: int = 0,
    rules: str | int | None = None,
    code: str | Sequence[str] = (),
    goal: Goal | None = None,
) -> Agent:
    """The agent answers in the actions that it chooses among."""
    _check_preferences(prefer)
    named = (code,) if isinstance(code, str) else tuple(code)
    known = None if rules is None else rule_set(rules).name
    if agent in BASELINES:
        loaded: Agent = RandomAgent(seed) if agent == "random" else Follower(known)
    else:
        loaded = _open(agent, Loading(seed=seed, device=device, rules=known or "current", code=named))
    return motivated(loaded, prefer, goal)


def motivated(agent: Agent, prefer: Mapping[str, float] | None, goal: Goal | None) -> Agent:
    if prefer and goal is not None:
        raise UserError("a goal takes the place of the preferences: give `goal` or `prefer`, not both")
    if prefer:
        agent.prefer(prefer)
    if goal is not None:
        with torch_threads(agent.threads):
            agent.aim_at(read_pictures(goal, agent.resolution))
    return agent


def check_knows_arenas(agent: Agent) -> None:
    if not agent.knows_arenas:
        raise UserError("this agent learned a Gymnasium environment, and cannot play in an arena")


def _open(agent: str | os.PathLike[str], loading: Loading) -> Agent:
    if not isinstance(agent, str | os.PathLike):
        raise UserError(f"give an agent's name or folder, not {agent!r}")
    if isinstance(agent, str) and is_own(agent):
        return load_own(agent, loading)
    folder = SHIPPED[agent] if isinstance(agent, str) and agent in SHIPPED else Path(agent).expanduser()
    if is_trained(folder):
        return load_trained(folder, loading)
    if not (found := find_saved(folder)):
        raise UserError(
            f"no agent at {folder}: give {', '.join([*SHIPPED, *BASELINES])}, a saved agent's folder, "
            "FILE.py:NAME or module:NAME"
        )
    family, place = found
    return pkgutil.resolve_name(family.load)(place, loading)


def _check_preferences(prefer: object) -> None:
    if not isinstance(prefer, Mapping | None):
        raise UserError(f'prefer takes a dict such as {{"red": 1, "green": -1}}, not {prefer!r}')
    for colour, weight in (prefer or {}).items():
        if colour not in COLOURS or not isinstance(weight, Real) or not math.isfinite(weight):
            raise UserError(f"cannot prefer {colour}={weight}: give a finite number for {', '.join(COLOURS)}")
