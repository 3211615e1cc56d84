"""`eaif arena check`, `render`, `generate` and `kinds`."""

import json
import sys
import warnings
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from episodic_aif.cli.evaluate import Lenient, Rules
from episodic_aif.errors import UserError

if TYPE_CHECKING:
    import numpy as np

    from episodic_aif.arena.spec import ArenaConfig

app = typer.Typer(
    help="Check, draw and generate Animal-AI arena files.", no_args_is_help=True, rich_markup_mode=None
)

MOST_PICTURES = 900  # on a contact sheet: the whole competition fits
WIDEST_SHEET = 8192  # pixels, without the margins

Recursive = Annotated[bool, typer.Option("--recursive", help="Take the files in sub-folders too.")]


class View(StrEnum):
    AGENT = "agent"
    TOP = "top"


@app.command()
def check(
    files: Annotated[list[Path], typer.Argument(help="Arena files, or folders of them.", readable=False)],
    rules: Rules = None,
    recursive: Recursive = False,
    lenient: Lenient = False,
    unity: Annotated[
        bool, typer.Option("--unity", help="Check for the Unity player, and not for the embedded arena.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Say whether each file can be played, and if not, where and why. Exits with 2 if any cannot."""
    from episodic_aif.arena.competition import rules_for
    from episodic_aif.arena.files import arena_files
    from episodic_aif.arena.rule_sets import rule_set

    if rule_set(rules or "current").name != "current" and unity:
        raise UserError(f"--rules {rules} needs the embedded arena: the Unity player has its own rules")
    verdicts = []
    for path in files:
        try:
            found = arena_files(path, recursive=recursive)
        except UserError as error:
            verdicts.append({"file": str(path), "ok": False, "arenas": 0, "items": 0, "error": str(error)})
            _tell(verdicts[-1], as_json)
            continue
        for file in found:
            verdicts.append(_verdict(file, rules_for([file], rules, unity), lenient, unity))
            _tell(verdicts[-1], as_json)
    if as_json:
        print(json.dumps(verdicts))
    if not all(verdict["ok"] for verdict in verdicts):
        raise typer.Exit(2)


def _verdict(file: Path, rules: str, lenient: bool, unity: bool) -> dict[str, Any]:
    from episodic_aif.arena.attainable import marks_out_of_reach
    from episodic_aif.arena.files import ArenaFileWarning, load_arena_file

    verdict = {"file": str(file), "ok": True, "arenas": 0, "items": 0, "error": None}
    try:
        with warnings.catch_warnings(record=True, action="always", category=ArenaFileWarning) as slips:
            config = load_arena_file(file, lenient=lenient)
        doubts = [str(slip.message) for slip in slips] + marks_out_of_reach(config)
        verdict |= {"arenas": len(config.arenas), "items": sum(len(arena.items) for arena in config.arenas)}
        if unity:
            from episodic_aif.arena.unity.arenas import check_playable

            check_playable(config)
        else:
            from episodic_aif.arena.crowding import never_placed

            doubts += never_placed(config, rules)
    except UserError as error:
        return verdict | {"ok": False, "error": str(error)}
    return verdict | ({"warnings": doubts} if doubts else {})


def _tell(verdict: dict[str, Any], as_json: bool) -> None:
    for doubt in verdict.get("warnings", ()):
        print(f"eaif: warning: {doubt}", file=sys.stderr)
    if not verdict["ok"]:
        print(f"eaif: {verdict['error']}", file=sys.stderr)
    elif not as_json:
        counts = {key: verdict[key] for key in ("arenas", "items")}
        counts |= {"warnings": len(verdict["warnings"])} if "warnings" in verdict else {}
        words = (f"{count} {key[:-1] if count == 1 else key}" for key, count in counts.items())
        print(f"{typer.format_filename(verdict['file'])}: ok, {', '.join(words)}")


@app.command()
def render(
    path: Annotated[Path, typer.Argument(help="An arena file, or a folder of them.")],
    out: Annotated[Path, typer.Option(help="The picture to write, ending in .png.")],
    size: Annotated[
        int | None,
        typer.Option(
            min=4,
            max=2048,
            help="Side in pixels.  [default: 512, 800 from the top, 256 for each of a folder]",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of whatever the file leaves to chance.")] = 0,
    view: Annotated[View, typer.Option(help="What the agent sees, or a plan with a legend.")] = View.AGENT,
    rules: Rules = None,
    recursive: Recursive = False,
    lenient: Lenient = False,
) -> None:
    """Draw the start of a file's first episode, or of each file's in a folder as a contact sheet."""
    from episodic_aif.arena.files import arena_files, load_arena_file

    if out.suffix.lower() != ".png":
        raise UserError(f"--out needs a name that ends in .png, not {out}")
    files = arena_files(path, recursive=recursive)
    if len(files) > MOST_PICTURES:
        warnings.warn(f"drawing {MOST_PICTURES} of the {len(files):,} files, evenly spaced", stacklevel=1)
        files = [files[index * len(files) // MOST_PICTURES] for index in range(MOST_PICTURES)]
    configs = [load_arena_file(file, lenient=lenient) for file in files]

    from PIL import Image

    from episodic_aif.arena.competition import rules_for
    from episodic_aif.arena.contact_sheet import columns_for, draw_contact_sheet
    from episodic_aif.arena.embedded import EmbeddedArenas
    from episodic_aif.arena.plan import draw_plan
    from episodic_aif.arena.plan_sheet import draw_sheet
    from episodic_aif.storage import replacing

    side = size or (256 if path.is_dir() else 800 if view == View.TOP else 512)
    if side > (largest := WIDEST_SHEET // columns_for(len(files))):
        raise UserError(f"--size can be at most {largest} for a sheet of {len(files)} files")

    def draw(config: "ArenaConfig") -> "np.ndarray":
        own = rules_for([config.source], rules)
        arenas = EmbeddedArenas([config], seed=seed, rules=own, resolution=side, camera=view == View.AGENT)
        frame = arenas.reset().frames[0]
        if view == View.AGENT:
            return frame
        if path.is_dir():
            return draw_plan(arenas.objects(0), side)
        return draw_sheet(arenas.objects(0), side, typer.format_filename(path.name))

    if path.is_dir():
        names = [typer.format_filename(file.relative_to(path).with_suffix("")) for file in files]
        picture = draw_contact_sheet(names, map(draw, configs), side)
    else:
        picture = Image.fromarray(draw(configs[0]))
    with replacing(out) as temporary:
        picture.save(temporary)


@app.command()
def generate(
    kind: Annotated[
        str,
        typer.Argument(
            help="One of `eaif arena kinds`; or generated, memory or span, for that suite's tasks."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write them in.")],
    count: Annotated[
        int | None, typer.Option(min=1, max=10**5, help="How many; of each kind, for a suite.  [default: 1]")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**63, help="Of the first. The next has the next.  [default: 0]")
    ] = None,
    difficulty: Annotated[
        float | None, typer.Option(help="From 0 to 1.  [default: drawn for each; 1 for a memory test]")
    ] = None,
) -> None:
    """Write tasks as ordinary arena files, with pass marks."""
    from episodic_aif.arena import tasks
    from episodic_aif.arena.files import dump_arena
    from episodic_aif.arena.tasks import built_in
    from episodic_aif.storage import reading, replacing
    from episodic_aif.suite_names import is_generated

    if not is_generated(kind):
        seeds = range(seed or 0, (seed or 0) + (count or 1))
        configs = {f"{kind}-{each:05}": tasks.generate(kind, each, difficulty) for each in seeds}
    elif seed is None and difficulty is None:
        configs = {task.name: task.config for task in built_in.for_evaluation(kind, count)}
    else:
        raise UserError(
            f"the tasks of the suite {kind} are fixed: name one kind, to give a seed or difficulty"
        )
    files = {out / f"{name}.yaml": dump_arena(config).encode() for name, config in configs.items()}
    for file, content in files.items():
        with reading(file):
            if file.exists() and file.read_bytes() != content:
                raise UserError(f"{file} exists, and holds something else: name another folder")
    for file, content in files.items():
        with replacing(file) as temporary:
            temporary.write_bytes(content)
    print(f"wrote {len(files):,} {'file' if len(files) == 1 else 'files'} in {typer.format_filename(out)}")


@app.command()
def kinds() -> None:
    """List the kinds of task that can be generated."""
    from episodic_aif.arena import tasks

    for ability, own in tasks.ABILITIES.items():
        print(ability)
        for kind in own:
            print(f"  {kind:<16}{tasks.summary(kind)}")
    print(f"memory (each has a control, KIND{tasks.CONTROL})")
    for kind in tasks.MEMORY_KINDS:
        print(f"  {kind}")
