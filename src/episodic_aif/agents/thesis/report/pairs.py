"""Which of a run's agents a claim may compare: two that differ in its one idea, and have the same aids."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

from episodic_aif.evaluation.report.scores import Scores

AGENTS = ("online-mpc", "prb-mpc", "prb-mcts", "tem-mcts")
SHARED = ("arena.", "collect.", "model.", "expected_free_energy.", "pretrain.", "replay.", "mpc.")
SEARCH_AIDS = ("horizon", "whole_levels", "commit")

Settings = Mapping[str, Any]
Pair = tuple[str, str]


def _like(scores: Scores, kind: str, fits: Callable[[Settings], bool] = bool) -> dict[str, Settings]:
    own = {name: entry.settings for name, entry in scores.entries.items() if scores.ancestor(name) == kind}
    return {name: settings for name, settings in own.items() if fits(settings)}


def _alike(first: Settings, second: Settings, but: str = "") -> bool:
    keys = [key for key in first.keys() & second.keys() if key.startswith(SHARED) and key != but]
    return all(first[key] == second[key] for key in keys)


def _by_search_alone(settings: Settings) -> bool:
    """A remainder that only gathered its experience would be an aid too."""
    return not (settings["train_tem.remainder.learned"] and settings["model.consequences"])


def _strides(settings: Settings) -> bool:
    shortest = settings["accumulate.memory.shortest"]
    return bool(shortest) and shortest == settings["accumulate.memory.longest"]


def replay_pair(scores: Scores) -> Pair | None:
    """With the PRB, and online."""
    pairs = product(_like(scores, "prb-mpc").items(), _like(scores, "online-mpc").items())
    return next(((first, second) for (first, one), (second, other) in pairs if _alike(one, other)), None)


def timescale_pair(scores: Scores, rival: str) -> Pair | None:
    """Search alone over jumps, and a `rival` whose model takes single arena steps."""
    jumping = _like(
        scores, "tem-mcts", lambda settings: _by_search_alone(settings) and not _strides(settings)
    )
    stepping = _like(scores, rival, lambda settings: settings["arena.action_repeat"] == 1)
    for (first, one), (second, other) in product(jumping.items(), stepping.items()):
        same_search = rival != "prb-mcts" or all(
            one[f"tem_mcts.{aid}"] == other[f"mcts.{aid}"] for aid in SEARCH_AIDS
        )
        if same_search and _alike(one, other, but="arena.action_repeat"):
            return first, second
    return None


def strides_beside(scores: Scores, agent: str) -> list[str]:
    """Those that differ from it only in that all their jumps have one length."""

    def rest(settings: Settings) -> Settings:
        return {key: value for key, value in settings.items() if not key.startswith("accumulate.memory.")}

    own = rest(scores.entries[agent].settings)
    return list(_like(scores, "tem-mcts", lambda settings: _strides(settings) and rest(settings) == own))
