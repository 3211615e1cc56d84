"""`eaif bench`."""

import json
import pkgutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from episodic_aif.errors import UserError

BENCHMARKS = {
    "arena": "bench.arena:bench_arena",
    "planning": "bench.planning:bench_planning",
    "context": "bench.context:bench_context",
    "battery": "bench.battery:bench_battery",
    "recall": "bench.recall:bench_recall",
    "gathering": "bench.gathering:bench_gathering",
    "heuristic": "bench.heuristic:bench_heuristic",
    "tracking": "bench.tracking:bench_tracking",
    "scaling": "bench.scaling:bench_scaling",
    "workers": "bench.workers:bench_workers",
}
QUICK = ["arena", "planning"]


def bench(
    names: Annotated[
        list[str] | None,
        typer.Argument(help=f"Any of {', '.join(BENCHMARKS)}. With none: {', '.join(QUICK)}."),
    ] = None,
    suite: Annotated[
        Path | None, typer.Option(help="Arena files: for arena to time as well, or for heuristic to play.")
    ] = None,
    published: Annotated[
        Path | None, typer.Option(help="For heuristic: its published results, as a CSV file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Measure speed and memory beside a peer in one run, or the arena beside published results."""
    names = names or QUICK
    if unknown := [name for name in names if name not in BENCHMARKS]:
        raise UserError(f"no benchmark {unknown[0]!r}: choose from {', '.join(BENCHMARKS)}")
    if suite and not {"arena", "heuristic"} & set(names):
        raise UserError("--suite belongs to the arena benchmark, or to heuristic")
    if published and "heuristic" not in names:
        raise UserError("--published belongs to the heuristic benchmark")
    arguments = {"arena": [suite], "heuristic": [suite, published]}
    rows = []
    with redirect_stdout(sys.stderr):  # whatever a library prints stays out of the JSON
        for name in names:
            measure = pkgutil.resolve_name(f"episodic_aif.{BENCHMARKS[name]}")
            rows += measure(*arguments.get(name, ()))
    if as_json:
        print(json.dumps(rows))
        return
    for row in rows:
        ours, peer, unit = row["ours"], row["peer"], row["unit"]
        ratio = f"{ours / peer:,.2f} x" if peer else "against"
        print(f"{row['name']}: {ours:,.6g} {unit}, {ratio} {row['peer_name']} ({peer:,.6g})")
