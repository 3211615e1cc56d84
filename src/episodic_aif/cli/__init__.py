"""The `eaif` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import sys

import typer

from episodic_aif.cli import discrete, evaluate, project
from episodic_aif.errors import UserError

app = typer.Typer(
    help="Active-inference agents with episodic memory in the Animal-AI arena.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (project.init, project.run, evaluate.evaluate, project.ui):
    app.command()(command)
app.command(hidden=True)(project.stage)
app.add_typer(discrete.app, name="discrete")


def main() -> None:
    try:
        app()
    except UserError as error:
        print(f"eaif: {error}", file=sys.stderr)
        sys.exit(2)
