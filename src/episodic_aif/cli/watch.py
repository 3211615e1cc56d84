"""`eaif watch`."""

from pathlib import Path
from typing import Annotated

import typer

from episodic_aif.cli.evaluate import AgentName, Code, Goal, Lenient, Player, Rules
from episodic_aif.errors import UserError


def watch(
    agent: AgentName,
    out: Annotated[Path, typer.Option(help="The animation to write, ending in .gif.")],
    arena: Annotated[Path | None, typer.Option(help="An arena file.  [default: the random suite]")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the arena and the agent.")] = 0,
    steps: Annotated[int, typer.Option(min=1, max=5000, help="Cut the episode after this many steps.")] = 500,
    goal: Goal = None,
    rules: Rules = None,
    lenient: Lenient = False,
    player: Player = None,
    code: Code = None,
) -> None:
    """Record one episode: what the agent sees, the arena from above, and what the agent has in mind."""
    from episodic_aif.agents.own.agent import is_users
    from episodic_aif.agents.store import load_on
    from episodic_aif.arena.competition import rules_for
    from episodic_aif.arena.files import load_arena_file
    from episodic_aif.arena.suites import random_arena
    from episodic_aif.evaluation.watch import record_episode
    from episodic_aif.seeds import derive

    if out.suffix.lower() != ".gif":
        raise UserError(f"--out needs a name that ends in .gif, not {out}")
    config = load_arena_file(arena, lenient=lenient) if arena else random_arena()
    rules = rules_for([arena] if arena else [], rules, player)
    agent_seed = seed if is_users(agent) else derive(seed, "watch", "agent")
    loaded = load_on("cpu", agent, seed=agent_seed, rules=rules, code=code or (), goal=goal)
    last = record_episode(loaded, config, out, seed=seed, steps=steps, rules=rules, player=player)
    print(f"{typer.format_filename(out)}: {last.step} steps, reward {last.total:.2f}, {last.outcome}")
