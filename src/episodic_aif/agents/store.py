"""Getting an agent by its name or folder."""

import math
import os
from collections.abc import Mapping
from numbers import Real
from pathlib import Path

from episodic_aif.agents.base import Agent
from episodic_aif.agents.baselines import Follower, RandomAgent
from episodic_aif.arena.interface import COLOURS
from episodic_aif.errors import UserError

BASELINES = ("random", "follower")
PRETRAINED = Path(__file__).parent / "value" / "pretrained"


def load(agent: str | os.PathLike[str], prefer: Mapping[str, float] | None = None, seed: int = 0) -> Agent:
    """Load `pretrained`, `random`, `follower` or a saved agent's folder.

    `prefer` gives new weights to green, yellow and red; a colour left out keeps the weight it had.
    """
    return load_on("cpu", agent, prefer, seed)


def check_knows_arenas(agent: Agent) -> None:
    if getattr(agent, "outcomes", COLOURS) != COLOURS:
        raise UserError("this agent learned a Gymnasium environment, and cannot play in an arena")


def load_on(
    device: str, agent: str | os.PathLike[str], prefer: Mapping[str, float] | None = None, seed: int = 0
) -> Agent:
    for colour, weight in (prefer or {}).items():
        if colour not in COLOURS or not isinstance(weight, Real) or not math.isfinite(weight):
            raise UserError(f"cannot prefer {colour}={weight}: give a finite number for {', '.join(COLOURS)}")
    if agent in BASELINES:
        if prefer:
            raise UserError(f"{agent} has no preferences to change")
        return RandomAgent(seed) if agent == "random" else Follower()

    folder = PRETRAINED if agent == "pretrained" else Path(agent).expanduser()
    if os.path.isfile(folder / "value_agent.json"):  # noqa: PTH113
        from episodic_aif.agents.value.agent import ValueAgent

        value_agent = ValueAgent.load(folder)
        value_agent.prefer(prefer or {})
        return value_agent
    if not os.path.isfile(folder / "agent.json"):  # noqa: PTH113  (Path.is_file raises on a long name)
        raise UserError(
            f"no agent at {folder}: give pretrained, {', '.join(BASELINES)} or a saved agent's folder"
        )
    from episodic_aif.agents.thesis.agent import PlanningAgent  # the baselines need no torch

    loaded = PlanningAgent.load(folder, seed, device)
    if prefer:
        loaded.model.prefer(prefer)
    return loaded
