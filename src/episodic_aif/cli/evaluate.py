"""`eaif evaluate`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from episodic_aif.errors import UserError

if TYPE_CHECKING:
    from episodic_aif.evaluation.episodes import Episodes
    from episodic_aif.evaluation.report.memory import Result

AgentName = Annotated[
    str,
    typer.Argument(
        help="tem, pretrained, navigator, random, follower, a saved agent's folder, FILE.py:NAME "
        "or module:NAME."
    ),
]
Rules = Annotated[
    str | None,
    typer.Option(
        metavar="current|2020|2019",
        help="Which player's rules and look to follow.  [default: 2019 for competition files, else current]",
    ),
]
Code = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE.py:NAME", help="Your code that a saved agent needs. It runs only if named."),
]
Goal = Annotated[
    Path | None, typer.Option(help="An image file, or a folder of them: seek what they show, and not food.")
]
Lenient = Annotated[bool, typer.Option("--lenient", help="Read faulty arena files as the player does.")]
Recursive = Annotated[bool, typer.Option("--recursive", help="Sub-folders too, each a category.")]
Tasks = Annotated[
    str, typer.Option(metavar="all|design|set-aside", help="Which of the competition's tasks to play.")
]
Frames = Annotated[
    bool, typer.Option("--frames", help="With --out, keep each step's frame and velocity, as demonstrations.")
]
Player = Annotated[Path | None, typer.Option(help="Play in this Unity player.")]

MOST_CATEGORIES = 40  # that are printed


def evaluate(
    agent: AgentName,
    suite: Annotated[
        str,
        typer.Option(
            help="random, maps, dark, generated[:KINDS], memory[:KINDS], span[:TESTS], or arena files."
        ),
    ] = "random",
    steps: Annotated[
        int | None,
        typer.Option(
            min=1, max=10**9, help="Steps of random, dark, or a file of one arena.  [default: 100000]"
        ),
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=10**5,
            help="Episodes of each arena, or generated tasks of each kind.  "
            "[default: 10 for maps, 3 for generated, 5 for memory, 100 for span, else 1]",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the arenas and the agent.")] = 0,
    prefer: Annotated[
        str | None, typer.Option(help="New preferences, such as green=1,yellow=1,red=-1.")
    ] = None,
    goal: Goal = None,
    rules: Rules = None,
    recursive: Recursive = False,
    lenient: Lenient = False,
    tasks: Tasks = "all",
    shift: Annotated[
        int,
        typer.Option(min=0, max=255, help="Another floor, and colours shifted by up to this much of 255."),
    ] = 0,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Processes. The scores stay the same.")] = 1,
    out: Annotated[
        Path | None,
        typer.Option(help="A folder for episodes.csv, each step's position and beliefs, and report.html."),
    ] = None,
    frames: Frames = False,
    published: Annotated[
        str | None,
        typer.Option(help="A CSV file of other agents' results by arena, for --out to compare with."),
    ] = None,
    player: Player = None,
    code: Code = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Score an agent on a suite."""
    from episodic_aif.evaluation import scoring
    from episodic_aif.evaluation.settings import PLAYED_BY_STEPS
    from episodic_aif.suite_names import is_built_in

    if suite in PLAYED_BY_STEPS and trials:
        raise UserError(f"the {suite} suite is played by --steps, not by --trials")
    if steps and suite not in PLAYED_BY_STEPS and is_built_in(suite):
        raise UserError(f"{suite} is played by --trials, not by --steps")
    if published and not out:
        raise UserError("--published is for the report: give --out too")
    if frames and not out:
        raise UserError("--frames needs a folder to keep them in: give --out too")
    with redirect_stdout(sys.stderr):  # what a user's agent prints is no part of the result
        episodes = scoring.evaluate(
            agent,
            suite,
            seed=seed,
            out=out,
            frames=frames,
            workers=workers,
            player=player,
            code=code or (),
            steps=steps,
            trials=trials,
            prefer=_parse_preferences(prefer),
            goal=goal,
            rules=rules,
            recursive=recursive,
            lenient=lenient,
            tasks=tasks,
            shift=shift,
            published=published,
        )
    if repeats := episodes.repeats():
        print(f"eaif: {repeats}", file=sys.stderr)
    result, categories = episodes.totals(), episodes.pass_rates()
    memory = _memory_results(episodes) if suite.startswith("memory") and episodes.suite.generated else []
    spans = _spans(categories) if episodes.suite.of_span else {}
    if as_json:
        more = {"categories": categories, "span": spans, "memory": [each.as_json() for each in memory]}
        print(
            json.dumps(result | {key: more[key] for key in more if more[key]} | {"seconds": episodes.seconds})
        )
        return
    print(
        f"reward     {result['reward']:,.1f} in {result['steps']:,} steps ({result['episodes']:,} episodes)"
    )
    print(f"eaten      {result['green']:,} green, {result['yellow']:,} yellow, {result['red']:,} red")
    if "pass_rate" in result:
        print(f"passed     {result['pass_rate']:.1%}")
    shown = list(categories)[:MOST_CATEGORIES]
    for name in shown:
        print(f"  {name:<{max(24, *map(len, shown))}}{categories[name]:>7.1%}")
    if len(categories) > len(shown):
        print(f"  and {len(categories) - len(shown):,} more categories, which --json and --out list")
    for each in memory:
        print(f"{each.test}: {each.measure.title}")
        print(f"  {each.in_words()}")
    for test, span in spans.items():
        print(f"span       {span:,} steps in {test}")
    if differ := episodes.rules_differ():
        print(f"rules      {differ}")
    print(f"time       {episodes.seconds:.1f} s")
    if out:
        print(f"report     {typer.format_filename(out / 'report.html')}")


def _memory_results(episodes: "Episodes") -> list["Result"]:
    from episodic_aif.evaluation.report.memory import results
    from episodic_aif.evaluation.report.scores import Scores

    scores = Scores()
    scores.add("agent", "memory", 0, episodes, 0)
    return list(results(scores, "memory"))


def _spans(categories: dict[str, float]) -> dict[str, int]:
    from episodic_aif.evaluation.report.span import spans_by_test

    return spans_by_test(categories)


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
