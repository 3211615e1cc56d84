"""The episode table: what one agent did on one suite. Every score is computed from it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from episodic_aif import storage
from episodic_aif.arena.interface import COLOURS
from episodic_aif.evaluation import spool
from episodic_aif.evaluation.settings import SuiteSettings

Arrays = dict[str, np.ndarray]

COLUMNS = ("agent", "suite", "seed", "arena", "trial", "passed", "reward", "steps", *COLOURS, "category")
VISIT_COLUMNS: tuple[str, ...] = (
    "agent",
    "suite",
    "seed",
    "arena",
    "trial",
    "visit",
    "reward",
    "steps",
    *COLOURS,
)
VISIT_COLUMNS += ("role", "choice", "visits", "category")
_ABOUT = ("curve", "imagined_steps", "train_steps", "seconds")  # kept in result.json, beside the totals
OBJECT = np.dtype(  # an episode's number, and the fields of a PlacedObject
    [
        ("episode", "i4"),
        ("name", "S32"),
        ("centre", "f4", 3),
        ("size", "f4", 3),
        ("yaw", "f4"),
        ("colour", "u1", 3),
    ]
)
VISIT = np.dtype(  # one arena of an episode of merged arenas; the first visit is 1
    [
        ("episode", "i4"),
        ("visit", "i4"),
        ("reward", "f8"),
        ("steps", "i8"),
        ("eaten", "i8", len(COLOURS)),
        ("visits", "i4"),  # that the episode holds, reached or not
        ("role", "U16"),  # in the memory battery, what it is for; otherwise empty
        ("choice", "f8"),  # and what the agent chose there, or NaN
        ("recalled", "f8"),  # the agent's belief of that name as the visit ended, or NaN
    ]
)


@dataclass(frozen=True)
class Episodes:
    """`table` has an entry for each episode in each of these arrays:

    arena, category, trial, reward, steps; passed, unless the suite is played by steps; green, yellow and red,
    unless it is a Gymnasium task; `end`, the last position; `route`, a checksum of all that the agent did.
    """

    table: Arrays
    steps: Arrays = field(default_factory=dict)  # if recorded: a row for each step, episode after episode
    objects: np.ndarray = field(default_factory=lambda: np.zeros(0, OBJECT))  # likewise: as each one began
    visits: np.ndarray = field(default_factory=lambda: np.zeros(0, VISIT))  # if the suite has merged arenas
    curve: dict[str, list[float]] = field(default_factory=dict)  # running totals, if played by steps
    imagined_steps: int = 0
    train_steps: int = 0
    learned_rules: str | None = None  # those that the agent learned under, if it says
    seconds: float = 0.0
    suite: SuiteSettings = field(default_factory=SuiteSettings)

    def __len__(self) -> int:
        return len(self.table["reward"])

    def totals(self) -> dict[str, Any]:
        """With `rules` and `learned_rules` if the agent played under other rules than it learned under."""
        sums = {name: self.table[name].sum().item() for name in ("reward", *COLOURS) if name in self.table}
        rate = {"pass_rate": self.table["passed"].mean().item()} if "passed" in self.table else {}
        rules = (
            {"rules": self.suite.rules, "learned_rules": self.learned_rules} if self.rules_differ() else {}
        )
        return {"steps": self.table["steps"].sum().item(), "episodes": len(self), **sums, **rate, **rules}

    def rules_differ(self) -> str | None:
        """A sentence, if the agent played under other rules than it learned under."""
        if self.learned_rules in (None, self.suite.rules):
            return None
        return (
            f"It learned under the {self.learned_rules} rules and played under the "
            f"{self.suite.played_rules} rules, where things look and move differently."
        )

    def pass_rates(self, by: str = "category") -> dict[str, float]:
        """By "category" or by "arena". Episodes without a category are left out."""
        if "passed" not in self.table:
            return {}
        names, first, group = np.unique(self.table[by], return_index=True, return_inverse=True)
        rates = np.bincount(group, self.table["passed"]) / np.bincount(group)
        return {str(names[k]): rates[k].item() for k in first.argsort() if names[k]}

    def repeats(self) -> str | None:
        """A sentence, if in some arenas every trial was the same episode."""
        trials = int(self.table["trial"].max()) + 1
        if "passed" not in self.table or trials == 1:
            return None
        routes: dict[str, list[int]] = {}
        for arena, route in zip(self.table["arena"].tolist(), self.table["route"].tolist(), strict=True):
            routes.setdefault(arena, []).append(route)
        same = sum(len(own) == trials and len(set(own)) == 1 for own in routes.values())
        if not same:
            return None
        where = "each arena" if same == len(routes) else f"{same:,} of the {len(routes):,} arenas"
        return f"In {where}, the {trials} trials are all one episode: nothing in them is left to chance."

    def rows(self, agent: str, suite: str, seed: int) -> Iterator[list[Any]]:
        """Those of episodes.csv, in the order of COLUMNS."""
        table = self.table | {"reward": self.table["reward"].round(9)}
        if "passed" in table:
            table["passed"] = table["passed"].astype(int)
        columns = [table[name].tolist() if name in table else [None] * len(self) for name in COLUMNS[3:]]
        return ([agent, suite, seed, *row] for row in zip(*columns, strict=True))

    def visit_rows(self, agent: str, suite: str, seed: int) -> Iterator[list[Any]]:
        """Those of visits.csv, in the order of VISIT_COLUMNS. A visit that was never reached has none."""
        arena, trial, category = (self.table[name].tolist() for name in ("arena", "trial", "category"))
        for row, visit, reward, steps, eaten, visits, role, choice, _ in self.visits.tolist():
            chosen = int(choice) if role and not np.isnan(choice) else None
            result = [round(reward, 9), steps, *eaten.tolist(), role, chosen]
            yield [agent, suite, seed, arena[row], trial[row], visit, *result, visits, category[row]]

    def path(self, episode: int) -> np.ndarray:
        """The agent's positions [T + 1, 3], from the start to the end."""
        start, stop = (bisect_left(self.steps["episode"], at) for at in (episode, episode + 1))
        return np.vstack([self.steps["position"][start:stop], self.table["end"][episode]])

    def first_path(self, episode: int) -> np.ndarray:
        """As `path`, but only for as long as the agent is in the arena that `objects` shows."""
        path, visits = self.path(episode), self.visits[self.visits["episode"] == episode]
        return path[: visits["steps"][0]] if len(visits) > 1 else path

    def save(self, folder: Path) -> None:
        arrays = self.table | {"objects": self.objects, "visits": self.visits}
        storage.save_arrays(folder / "episodes.npz", "episode table", arrays, compress=True)
        save_steps(folder, [self])
        about = {name: getattr(self, name) for name in _ABOUT}
        result = self.totals() | about | {"suite": self.suite.model_dump(mode="json")}
        result["learned_rules"] = self.learned_rules
        storage.save_json(folder / "result.json", "suite's result", result)

    @classmethod
    def load(cls, folder: Path, *, steps: bool = True) -> Self:
        table = storage.load_arrays(folder / "episodes.npz", "episode table")
        result = storage.load_json(folder / "result.json", "suite's result")
        recorded = steps and (folder / "steps.npz").exists()
        with storage.reading(folder / "result.json"):
            return cls(
                objects=table.pop("objects"),
                visits=table.pop("visits", np.zeros(0, VISIT)),  # release 0.1 counted none
                table=table,
                steps=storage.load_arrays(folder / "steps.npz", "step table") if recorded else {},
                suite=SuiteSettings.model_validate(result["suite"]),
                learned_rules=result.get("learned_rules"),
                **{name: result[name] for name in _ABOUT},
            )


def save_steps(folder: Path, runs: Sequence[Episodes]) -> None:
    """In steps.npz, `episode` is a row of the runs' episodes.csv."""
    steps = runs[0].steps
    if len(runs) > 1:
        parts, start = [], 0
        for run in runs:
            episode = run.steps["episode"]
            parts.append({"visit": np.ones_like(episode)} | run.steps | {"episode": episode + start})
            start += len(run)
        steps = joined(parts)
    if steps:
        with storage.replacing(folder / "steps.npz") as file:
            held = {name: array for name, array in steps.items() if not isinstance(array, np.memmap)}
            storage.save_arrays(file, "step table", held, compress=True)
            for name in steps.keys() - held:
                spool.add_to_archive(file, name, steps[name])


def join(parts: Sequence[Episodes], folder: Path | None = None) -> Episodes:
    """One after another, with the episodes numbered on. It empties the parts, to hold nothing twice."""
    start = 0
    for part in parts:
        part.objects["episode"] += start
        part.visits["episode"] += start
        if part.steps:
            part.steps["episode"] += start
        start += len(part)
    return replace(
        parts[0],
        table=joined([part.table for part in parts]),
        steps=joined([part.steps for part in parts], folder),
        objects=np.concatenate([part.objects for part in parts]),
        visits=np.concatenate([part.visits for part in parts]),
        imagined_steps=sum(part.imagined_steps for part in parts),
    )


def joined(parts: Sequence[Arrays], folder: Path | None = None) -> Arrays:
    """Concatenate by name, emptying the parts. What lies on disk goes to a new file, in `folder`."""
    return {name: _concatenated([part.pop(name) for part in parts], folder) for name in list(parts[0])}


def _concatenated(arrays: Sequence[np.ndarray], folder: Path | None) -> np.ndarray:
    if not any(isinstance(array, np.memmap) for array in arrays):
        return np.concatenate(arrays)
    if len(arrays) == 1:
        return arrays[0]
    return spool.spooled((rows for array in arrays for rows in spool.blocks(array)), folder)
