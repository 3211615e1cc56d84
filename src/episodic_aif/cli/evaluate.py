"""`eaif evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from episodic_aif.errors import UserError


def evaluate(
    agent: Annotated[str, typer.Argument(help="pretrained, random, follower, or a saved agent's folder.")],
    suite: Annotated[str, typer.Option(help="random, maps, dark, or an arena file or folder.")] = "random",
    steps: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, help="Steps of the random or dark suite.  [default: 100000]"),
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(min=1, max=10**5, help="Episodes of each arena.  [default: 10 for maps, else 1]"),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the arenas and the agent.")] = 0,
    prefer: Annotated[
        str | None, typer.Option(help="New preferences, such as green=1,yellow=1,red=-1.")
    ] = None,
    player: Annotated[Path | None, typer.Option(help="Play in this Unity player.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Score an agent on a suite."""
    from episodic_aif.agents.store import check_knows_arenas, load
    from episodic_aif.evaluation import suites
    from episodic_aif.seeds import derive

    loaded = load(agent, _parse_preferences(prefer), derive(seed, "evaluation", "agent"))
    check_knows_arenas(loaded)
    result = suites.evaluate(loaded, suite, steps, trials, derive(seed, "evaluation", "arenas"), player)
    if as_json:
        print(json.dumps(result))
        return
    print(
        f"reward     {result['reward']:,.1f} in {result['steps']:,} steps ({result['episodes']:,} episodes)"
    )
    print(f"eaten      {result['green']:,} green, {result['yellow']:,} yellow, {result['red']:,} red")
    if "pass_rate" in result:
        print(f"passed     {result['pass_rate']:.1%}")
    for name, rate in result.get("categories", {}).items():
        print(f"  {name:<24}{rate:>7.1%}")
    print(f"time       {result['seconds']:.1f} s")


def _parse_preferences(text: str | None) -> dict[str, float] | None:
    if text is None:
        return None
    weights = {}
    for pair in text.split(","):
        colour, _, number = (part.strip().lower() for part in pair.partition("="))
        if colour in weights:
            raise UserError(f"--prefer names {colour} twice")
        try:
            weights[colour] = float(number)
        except ValueError:
            raise UserError(f"--prefer takes pairs such as green=1,red=-0.5, not {pair!r}") from None
    return weights
