"""`eaif arena check` and `eaif arena render`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from episodic_aif.errors import UserError

app = typer.Typer(help="Check and draw Animal-AI arena files.", no_args_is_help=True, rich_markup_mode=None)


class View(StrEnum):
    AGENT = "agent"
    TOP = "top"


@app.command()
def check(
    files: Annotated[list[Path], typer.Argument(help="Arena files, or folders of them.", readable=False)],
    unity: Annotated[
        bool, typer.Option("--unity", help="Check for the Unity player, which runs more kinds of object.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Say whether each file can be played, and if not, where and why. Exits with 2 if any cannot."""
    from episodic_aif.arena.files import arena_files

    verdicts = []
    for path in files:
        try:
            verdicts += [_verdict(file, unity) for file in arena_files(path)]
        except UserError as error:
            verdicts.append({"file": str(path), "ok": False, "arenas": 0, "items": 0, "error": str(error)})
    if as_json:
        print(json.dumps(verdicts))
    for verdict in verdicts:
        if not verdict["ok"]:
            print(f"eaif: {verdict['error']}", file=sys.stderr)
        elif not as_json:
            counts = (
                f"{verdict[key]} {key[:-1] if verdict[key] == 1 else key}" for key in ("arenas", "items")
            )
            print(f"{typer.format_filename(verdict['file'])}: ok, {', '.join(counts)}")
    if not all(verdict["ok"] for verdict in verdicts):
        raise typer.Exit(2)


def _verdict(file: Path, unity: bool) -> dict[str, Any]:
    from episodic_aif.arena.files import load_arena_file

    verdict = {"file": str(file), "ok": True, "arenas": 0, "items": 0, "error": None}
    try:
        config = load_arena_file(file)
        verdict |= {"arenas": len(config.arenas), "items": sum(len(arena.items) for arena in config.arenas)}
        if unity:
            from episodic_aif.arena.unity.arenas import check_playable

            check_playable(config)
        else:
            from episodic_aif.arena.engine.blueprints import check_supported

            check_supported(config)
    except UserError as error:
        verdict |= {"ok": False, "error": str(error)}
    return verdict


@app.command()
def render(
    file: Annotated[Path, typer.Argument(help="An arena file.")],
    out: Annotated[Path, typer.Option(help="The picture to write, ending in .png.")],
    size: Annotated[
        int | None, typer.Option(min=4, max=2048, help="Side in pixels.  [default: 512, or 800 from the top]")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of whatever the file leaves to chance.")] = 0,
    view: Annotated[View, typer.Option(help="What the agent sees, or a plan with a legend.")] = View.AGENT,
) -> None:
    """Draw the start of the file's first episode."""
    from episodic_aif.arena.files import load_arena_file

    if out.suffix.lower() != ".png":
        raise UserError(f"--out needs a name that ends in .png, not {out}")
    config = load_arena_file(file)

    from PIL import Image

    from episodic_aif.arena.embedded import EmbeddedArenas
    from episodic_aif.storage import replacing

    arenas = EmbeddedArenas([config], seed=seed, resolution=size or 512)
    picture = arenas.reset().frames[0]
    if view == View.TOP:
        from episodic_aif.arena.plan_sheet import draw_sheet

        picture = draw_sheet(arenas.objects(0), size or 800, typer.format_filename(file.name))
    with replacing(out) as temporary:
        Image.fromarray(picture).save(temporary)
