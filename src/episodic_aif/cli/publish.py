"""`eaif publish`."""

from pathlib import Path
from typing import Annotated

import typer


def publish(
    project: Annotated[Path, typer.Argument(help="A project whose pipeline has finished.")],
    results: Annotated[Path, typer.Argument(help="The folder to copy its tables and report to.")],
) -> None:
    """Copy a finished run to a folder of results. Agents there that the run lacks are carried over."""
    from episodic_aif.evaluation.report import publishing

    fresh, carried = publishing.publish(project / "outputs" / "report", results)
    print(f"{typer.format_filename(results / 'report.html')}: {', '.join(fresh)}")
    if carried:
        print(f"carried over: {', '.join(carried)}")
