"""`eaif publish` and `eaif redraw`."""

from pathlib import Path
from typing import Annotated

import typer

from episodic_aif.errors import UserError


def publish(
    project: Annotated[Path, typer.Argument(help="A project whose pipeline has finished.")],
    results: Annotated[Path, typer.Argument(help="The folder to copy its tables and report to.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Also replace another experiment's agents of the same names.")
    ] = False,
    add_seeds: Annotated[
        bool, typer.Option("--add-seeds", help="Keep the published seeds of its agents that this run lacks.")
    ] = False,
) -> None:
    """Copy a finished run to a folder of results. Agents there that the run lacks are carried over."""
    from episodic_aif.evaluation.report import publishing
    from episodic_aif.stages.plan import out_of_date

    report = project / "outputs" / "report"
    if results.resolve().is_relative_to((project / "outputs").resolve()):
        raise UserError(f"each run rewrites {project / 'outputs'}: name a folder outside it")
    if report.exists() and "report" in (stale := out_of_date(project)):
        raise UserError(
            f"the run in {project} is out of date, from the stage {stale[0]} on: a setting, a file or the "
            "code has changed since. Nothing was published: go there, and repeat `eaif run` first"
        )
    fresh, carried = publishing.publish(
        report, results, overwrite=replace, add_seeds=add_seeds, project=project
    )
    print(f"{typer.format_filename(results / 'report.html')}: {', '.join(fresh)}")
    if carried:
        print(f"carried over: {', '.join(carried)}")


def redraw(
    results: Annotated[Path, typer.Argument(help="A folder that `eaif publish` wrote.")],
    pages_only: Annotated[
        bool, typer.Option("--pages-only", help="Leave out tables/ and vector figures, as publishing does.")
    ] = False,
    published: Annotated[
        Path | None, typer.Option(help="The file of other agents' results, to compare with them anew.")
    ] = None,
) -> None:
    """Make a published folder's tables, figures and pages again, from the rows that it holds."""
    from episodic_aif.evaluation.report import publishing

    publishing.redraw(results, for_papers=not pages_only, published=published)
    print(typer.format_filename(results / "report.html"))
