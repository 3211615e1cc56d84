"""Train and measure `tem-value`, its variants and its peers, and write their scores, curves and summary.

Finished runs are kept in the project, so the command can be stopped and repeated. Two copies can run side by
side: each takes the runs that the other has not begun. An agent with no finished runs here keeps its
published ones.
"""

import argparse
import csv
import io
import json
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from value_variants import PEERS, VARIANTS

from episodic_aif import storage
from episodic_aif.agents.peers.learning import Peer, train_peer
from episodic_aif.agents.peers.settings import PeerSettings
from episodic_aif.agents.store import load
from episodic_aif.arena import suites
from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.play import play_steps
from episodic_aif.evaluation.report.scores import TOTALS
from episodic_aif.evaluation.shift import Shifted
from episodic_aif.evaluation.study_summary import MAIN, curve_figure, summary
from episodic_aif.evaluation.suites import STEPS, evaluate
from episodic_aif.seeds import derive
from episodic_aif.stages.jobs import Job, digest_of, perform
from episodic_aif.stages.own_task import score_on_gymnasium
from episodic_aif.stages.params import Params, flatten, load_params
from episodic_aif.stages.tracking import Tracker
from episodic_aif.stages.workers import PACKAGE
from episodic_aif.training.tasks import open_task, play_task

EVERYONE = [*VARIANTS, *PEERS]
MINIGRID_STEPS = 5000
SCORE_COLUMNS = ("agent", "suite", "seed", "train_steps", *TOTALS)
CURVE_COLUMNS = ("agent", "seed", "train_steps", "steps", "reward", *COLOURS)

Result = dict[str, Any]


def arenas_of(seed: int) -> int:
    """Those of `eaif evaluate --seed`."""
    return derive(seed, "evaluation", "arenas")


def measure(job: Job, name: str) -> dict[str, Result]:
    """Totals by suite."""
    folder, task, arenas = job.out / "agent", job.params.train_value.task, arenas_of(job.seed)

    def played(suite: str, prefer: dict[str, float] | None = None) -> Result:
        return evaluate(load(folder, prefer), suite, None, None, arenas, None)

    if name != MAIN:
        return score_on_gymnasium(folder, task, MINIGRID_STEPS, arenas) or {task.arenas: played(task.arenas)}
    results = {suite: played(suite) for suite in ("random", "maps", "dark")}
    for colour in ("green", "red"):
        results[f"random-prefer-{colour}"] = played("random", dict.fromkeys(COLOURS, -1.0) | {colour: 1.0})
    shifted = Shifted(load(folder), derive(job.seed, "evaluation", "shifts"))
    return results | {"random-shifted": play_steps(shifted, suites.random_arena(), STEPS, arenas).totals()}


def run_variant(job: Job, name: str, tracker: Tracker) -> Result:
    record = storage.load_json(perform(job, tracker) / "record.json", "training record")
    return {"train_steps": record["train_steps"], "curve": record["curve"], "suites": measure(job, name)}


def run_peer(settings: PeerSettings, name: str, seed: int, key: str, tracker: Tracker) -> Result:
    task, described = settings.task, flatten(settings.model_dump(mode="json")) | {"seed": seed}
    with tracker.run(f"{name}-{seed}", key, described, {"stage": "peer"}) as run:

        def validate(peer: Peer) -> dict[str, float]:
            arenas = derive(seed, "learning curve", peer.train_steps)
            totals = play_task(peer.decide, task, settings.validation_steps, arenas)
            run.log_metrics({f"validation/{what}": total for what, total in totals.items()}, peer.train_steps)
            return totals

        own = derive(seed, "training", settings.algorithm)
        with closing(open_task(task, task.side_by_side, derive(own, "task"))) as opened:
            peer, curve = train_peer(settings, opened, own, validate)
    totals = evaluate(peer, task.arenas, None, None, arenas_of(seed), None)
    return {"train_steps": peer.train_steps, "curve": curve, "suites": {task.arenas: totals}}


def plan(
    name: str, seed: int, params: Params, tuned: Path, tracker: Tracker
) -> tuple[str, Callable[[], Result]]:
    """A run's fingerprint, and what carries it out."""
    if name in PEERS:
        algorithm, changes = PEERS[name]
        chosen = json.loads((tuned / f"{algorithm}.json").read_bytes())
        settings = PeerSettings(**chosen | changes | {"task": chosen["task"] | changes.get("task", {})})
        key = digest_of([settings.model_dump(mode="json"), seed], [PACKAGE / "training" / "peers"])
        return key, partial(run_peer, settings, name, seed, key, tracker)
    changed = params.changed({f"train_value.{key}": value for key, value in VARIANTS[name].items()})
    scratch = tracker.project / "checkpoints" / ("train_value" if name == MAIN else "value-variants")
    job = Job("train_value", changed, {}, scratch, seed, name=f"train_{name.removeprefix('tem-')}-{seed}")
    return job.fingerprint, partial(run_variant, job, name, tracker)


def write_csv(path: Path, header: tuple[str, ...], rows: list[Result]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, header, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(
        {key: round(x, 4) if isinstance(x, float) else x for key, x in row.items()} for row in rows
    )
    storage.write_text(path, text.getvalue())


def publish(finished: list[Result], out: Path) -> None:
    """What is published of other agents is kept."""
    record = out / MAIN / "runs.json"
    earlier = storage.load_json(record, "evaluation")["runs"] if record.exists() else []
    latest = {(run["agent"], run["seed"]): run for run in [*earlier, *finished]}
    results = [run for name in EVERYONE for run in latest.values() if run["agent"] == name]
    storage.save_json(record, "evaluation", {"runs": results})
    names = {run["agent"] for run in results}
    with (out / "scores.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["agent"] not in names]
    rows += [run | totals | {"suite": suite} for run in results for suite, totals in run["suites"].items()]
    write_csv(out / "scores.csv", SCORE_COLUMNS, rows)
    write_csv(out / MAIN / "curves.csv", CURVE_COLUMNS, [run | at for run in results for at in run["curve"]])
    storage.write_text(out / MAIN / "summary.md", summary(results))
    with storage.replacing(out / MAIN / "learning-curves.png") as temporary:
        temporary.write_bytes(curve_figure(results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=EVERYONE, default=EVERYONE, help="train no others")
    parser.add_argument("--project", type=Path, default=Path("pipelines/study"))
    parser.add_argument("--out", type=Path, default=Path("results"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    params = load_params(options.project / "params.yaml")
    tracker = Tracker.connect(options.project.resolve(), params.runtime.experiment)
    kept = tracker.project / "checkpoints" / "value-study"
    storage.make_folder(kept)

    files = {name: [] for name in EVERYONE}
    for name in dict.fromkeys([*options.only, *EVERYONE]):
        for seed in params.seeds:
            key, carry_out = plan(name, seed, params, options.out / MAIN / "tuning", tracker)
            files[name].append(file := kept / f"{name}-{key}.json")
            try:
                with FileLock(file.with_suffix(".lock"), timeout=0):
                    if name in options.only and not file.exists():
                        started, result = time.process_time(), carry_out()
                        result |= {"agent": name, "seed": seed, "cpu_seconds": time.process_time() - started}
                        storage.save_json(file, "evaluation", result)
            except Timeout:
                continue
    finished = [file for each in files.values() if all(map(Path.exists, each)) for file in each]
    publish([storage.load_json(file, "evaluation") for file in finished], options.out)


if __name__ == "__main__":
    main()
