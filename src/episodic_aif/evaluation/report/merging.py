"""A new run's scores, joined by what a published folder holds: other agents, or other seeds."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from episodic_aif.errors import UserError
from episodic_aif.evaluation.report.scores import Scores


def with_other_agents(old: Scores, new: Scores, results: Path) -> Scores:
    """All of an agent's rows are replaced, so that none outlives the training that it came from."""
    entries, carried = old.entries | new.entries, old.entries.keys() - new.entries.keys()
    place = {agent: index for index, agent in enumerate(entries)}
    suites = {name: suite for name, suite in old.suites.items() if carried.intersection(old.agents(name))}
    for name in suites.keys() & new.suites.keys():
        if difference := _suite_difference(name, old, new, carried):
            raise UserError(
                f"{results} has results for the suite {name} with {difference}: "
                "rename the suite, or publish to another folder"
            )

    def by_agent(earlier: dict[str, str], fresh: dict[str, str]) -> dict[str, str]:
        return {agent: text for agent, text in earlier.items() if agent in carried} | fresh

    def rows(earlier: Sequence[Any], fresh: list[Any], agent: str | int) -> list[Any]:
        return sorted(
            [row for row in earlier if row[agent] in carried] + fresh, key=lambda row: place[row[agent]]
        )

    settings = {
        "level": old.settings.level if new.settings.level is None else new.settings.level,
        "controls": old.settings.controls | new.settings.controls,
        "about": by_agent(old.settings.about, new.settings.about),
    }
    return Scores(
        new.settings.model_copy(update=settings),
        entries,
        suites | new.suites,
        rows(old.rows, new.rows, "agent"),
        rows(old.episodes, new.episodes, 0),
        rows(old.curves, new.curves, "agent"),
        {s: by_agent(old.repeats.get(s, {}), new.repeats.get(s, {})) for s in old.repeats | new.repeats},
        {name: digest for name, digest in old.digests.items() if name in suites} | new.digests,
        rows(old.visits, new.visits, 0),
    )


def with_other_seeds(old: Scores, new: Scores, results: Path) -> Scores:
    """The run's agents, with their published seeds that it lacks. Each keeps the origin that it had."""
    entries, carried = dict(new.entries), set()
    for agent, entry in new.entries.items():
        if not (seeds := sorted(old.seeds_of(agent) - new.seeds_of(agent))):
            continue
        if difference := _agent_difference(agent, old, new):
            raise UserError(
                f"{results} has {agent} with {difference}, so this run's seeds cannot be added to it. "
                "Nothing was changed: rename the agent, or publish without --add-seeds"
            )
        origins = {seed: old.entries[agent].origin_of(seed) for seed in seeds}
        entries[agent] = entry.model_copy(update={"carried_seeds": origins})
        carried |= {(agent, seed) for seed in seeds}

    def rows(earlier: Sequence[Any], fresh: list[Any], agent_and_seed: itemgetter) -> list[Any]:
        kept = [row for row in earlier if agent_and_seed(row) in carried]
        return sorted(kept + fresh, key=lambda row: agent_and_seed(row)[1])

    by_name, by_place = itemgetter("agent", "seed"), itemgetter(0, 2)
    return replace(
        new,
        entries=entries,
        rows=rows(old.rows, new.rows, by_name),
        episodes=rows(old.episodes, new.episodes, by_place),
        curves=rows(old.curves, new.curves, by_name),
        visits=rows(old.visits, new.visits, by_place),
    )


def _agent_difference(agent: str, old: Scores, new: Scores) -> str:
    """What keeps the two from being seeds of one agent, scored in one way."""
    was, now = old.entries[agent], new.entries[agent]
    if was.origin.arena != now.origin.arena:
        return f"the arena of release {was.origin.arena}"
    before, after = (
        {"like": old.ancestor(agent), **was.change, **was.settings},
        {"like": new.ancestor(agent), **now.change, **now.settings},
    )
    if changed := [key for key in before | after if before.get(key) != after.get(key)]:
        return f"other settings ({', '.join(changed)})"
    played = [{suite for suite in each.suites if each.runs(agent, suite)} for each in (old, new)]
    if played[0] != played[1]:
        return f"other suites (only one of the two has {min(played[0] ^ played[1])})"
    for suite in sorted(played[0]):
        if difference := _suite_difference(suite, old, new, [agent]):
            return f"results for the suite {suite} with {difference}"
    return ""


def _suite_difference(suite: str, old: Scores, new: Scores, carried: Collection[str]) -> str:
    """What keeps the two from standing in one table. Files count by their contents, wherever they lie."""
    was, now = old.suites[suite], new.suites[suite]
    ignored = ("published", *["arenas"] * (not was.built_in and not now.built_in))
    if changed := [key for key, value in was if value != getattr(now, key) and not key.startswith(ignored)]:
        return f"other settings ({', '.join(changed)})"
    players = [
        {each.entries[agent].settings.get("arena.player") for agent in agents}
        for each, agents in ((old, set(old.agents(suite)).intersection(carried)), (new, new.agents(suite)))
    ]
    if players[0].isdisjoint(players[1]):
        return "another simulator (arena.player)"
    names = [set(scores.arenas(suite)[1]) for scores in (old, new)]
    if all(names) and names[0] != names[1]:
        return f"other arenas (only one of the two has {min(names[0] ^ names[1])})"
    if len({scores.digests[suite] for scores in (old, new) if suite in scores.digests}) > 1:
        return "arena files of the same names, but other contents"
    return ""
