"""Train and measure `tem-value` and its variants, and write their scores, curves and summary.

Finished runs are kept under --project, so the command can be stopped, repeated, or given more variants.
"""

import argparse
import csv
import io
import time
from pathlib import Path
from typing import Any

from episodic_aif import storage
from episodic_aif.agents.loading import load
from episodic_aif.arena import suites
from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation.play import play_steps
from episodic_aif.evaluation.suites import STEPS, evaluate
from episodic_aif.evaluation.value_shift import Shifted
from episodic_aif.evaluation.value_summary import curve_figure, summary
from episodic_aif.seeds import derive
from episodic_aif.stages.jobs import Job, perform
from episodic_aif.stages.params import Params
from episodic_aif.stages.tracking import Tracker
from episodic_aif.stages.value_scores import score_on_gymnasium

SHORT = {"steps": 25_000}
VARIANTS: dict[str, dict[str, Any]] = {
    "tem-value": {},
    "value-no-planning": SHORT | {"search.jumps": 0},
    "value-fixed-jumps": SHORT | {"jumps.fixed_length": 3},
    "value-no-information": SHORT
    | {"exploration.state_information_weight": 0, "exploration.parameter_information_weight": 0},
    "value-uniform-replay": SHORT | {"priority_exponent": 0},
    "value-no-mirror": SHORT | {"mirror": False},
    "value-dark": SHORT | {"task.arenas": "dark", "validation_steps": 0},
    "value-dark-no-memory": SHORT
    | {"task.arenas": "dark", "validation_steps": 0, "imagine_in_the_dark": False},
    "value-minigrid": {  # needs `pip install minigrid`
        "steps": 10_000,
        "task.gymnasium_id": "minigrid:MiniGrid-Empty-Random-6x6-v0",
        "task.gymnasium_options": {"agent_pov": True, "tile_size": 4},
        "task.gymnasium_turns": [0, 1],
        "task.resolution": 28,
        "task.action_repeat": 1,
        "model.columns": 7,
        "model.rows": 7,
        "validation_steps": 0,
    },
}
MINIGRID_STEPS = 5000
TOTALS = ("steps", "reward", *COLOURS, "episodes", "pass_rate")


def measure(name: str, folder: Path, seed: int) -> dict[str, dict[str, Any]]:
    """Totals by suite, on the arenas of `eaif evaluate --seed`."""
    arenas = derive(seed, "evaluation", "arenas")

    def played(suite: str, prefer: dict[str, float] | None = None) -> dict[str, Any]:
        return evaluate(load(folder, prefer), suite, None, None, arenas, None)

    if name != "tem-value":
        suite = VARIANTS[name].get("task.arenas", "random")
        return {suite: played(suite)}
    results = {suite: played(suite) for suite in ("random", "maps", "dark")}
    for colour in ("green", "red"):
        results[f"random-prefer-{colour}"] = played("random", dict.fromkeys(COLOURS, -1.0) | {colour: 1.0})
    shifted = Shifted(load(folder), derive(seed, "evaluation", "shifts"))
    return results | {"random-shifted": play_steps(shifted, suites.random_arena(), STEPS, arenas).totals()}


def train_and_measure(name: str, seed: int, tracker: Tracker) -> dict[str, Any]:
    params = Params().changed({f"train_value.{key}": value for key, value in VARIANTS[name].items()})
    job = Job("train_value", params, {}, tracker.project / "checkpoints", seed, name=f"{name}-{seed}")
    file = job.folder / "measured.json"
    if not file.exists():
        started = time.process_time()
        record = storage.load_json(perform(job, tracker) / "record.json", "training record")
        arenas = derive(seed, "evaluation", "arenas")  # those of `eaif evaluate --seed`
        agent, task = job.out / "agent", params.train_value.task
        result = {
            "agent": name,
            "seed": seed,
            "train_steps": record["train_steps"],
            "cpu_seconds": time.process_time() - started,
            "curve": record["curve"],
            "suites": score_on_gymnasium(agent, task, MINIGRID_STEPS, arenas) or measure(name, agent, seed),
        }
        storage.save_json(file, "evaluation", result)
    return storage.load_json(file, "evaluation")


def write_csv(path: Path, header: tuple[str, ...], rows: list[dict[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, header, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {key: round(value, 4) if isinstance(value, float) else value for key, value in row.items()}
        )
    storage.write_text(path, text.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2, 3, 4])
    parser.add_argument("--project", type=Path, default=Path("outputs/value-study"))
    parser.add_argument("--out", type=Path, default=Path("results/tem-value"))
    options = parser.parse_args()

    storage.make_folder(options.project)
    tracker = Tracker.connect(options.project, "tem-value")
    results = []
    for name in options.variants:
        results += [train_and_measure(name, seed, tracker) for seed in options.seeds]
        scores = [
            run | totals | {"suite": suite} for run in results for suite, totals in run["suites"].items()
        ]
        write_csv(options.out / "scores.csv", ("agent", "suite", "seed", "train_steps", *TOTALS), scores)
        points = [run | point for run in results for point in run["curve"]]
        write_csv(options.out / "curves.csv", ("agent", "seed", "train_steps", *TOTALS[:-2]), points)
        storage.write_text(options.out / "summary.md", summary(results))
        with storage.replacing(options.out / "learning-curves.png") as temporary:
            temporary.write_bytes(curve_figure(results))


if __name__ == "__main__":
    main()
