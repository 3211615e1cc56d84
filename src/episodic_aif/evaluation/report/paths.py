"""Where the agent went: each episode's path, over the plan of its arena as the episode began."""

import io
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image

from episodic_aif.arena.competition import competition_task
from episodic_aif.arena.embedded import PlacedObject
from episodic_aif.arena.plan import WIDTH, draw_plan
from episodic_aif.arena.plan_sheet import symbol
from episodic_aif.evaluation.episodes import OBJECT, Episodes

PLAN_PIXELS = 300
MOST_TRIALS = 10  # drawn on one plan
MOST_POINTS = 300  # of one path
MOST_UNMARKED = 6  # plans for a suite that is played by steps, whose episodes are all of a kind
FEWEST_PASSED = 3  # plans that failures leave room for
_MEANINGS = {
    "GoodGoal": "food that ends the episode",
    "GoodGoalMulti": "food that need not end it",
    "BadGoal": "costs reward, and ends the episode",
    "DeathZone": "fails the episode",
    "HotZone": "costs reward while in it",
}

Item = TypeVar("Item")


class Path(NamedTuple):
    outcome: str  # passed, failed, or unmarked
    points: list[tuple[float, float]]  # x, and the distance from the plan's top


class Card(NamedTuple):
    arena: str
    caption: str
    plan: bytes  # PNG
    paths: list[Path]


class Gallery(NamedTuple):
    title: str
    note: str
    shelves: dict[str, list[Card]]  # by heading
    key: dict[str, bytes]  # a PNG of each kind of thing on the plans, by what it is
    undrawn: list[str]  # the failures that found no room


def gallery(title: str, episodes: Episodes, most: int) -> Gallery:
    """At most `most` plans, spread evenly through the suite. Failures come before passes."""
    table, plans, withheld = episodes.table, dict[tuple[str, int], list[int]](), set[str]()
    several = table["arena"][0] != table["arena"][-1] or episodes.suite.tasks == "set-aside"
    for row, arena in enumerate(table["arena"].tolist()):
        if several and (task := competition_task(arena)) and task.set_aside:
            withheld.add(arena)
        else:  # trials share a plan if their objects began in the same places
            plans.setdefault((arena, hash(_scenery(episodes, row))), []).append(row)
    undrawn = []
    if "passed" in table:
        failed = [rows for rows in plans.values() if not table["passed"][rows].all()]
        passed = [rows for rows in plans.values() if table["passed"][rows].all()]
        drawn = _spread(failed, most - min(len(passed), FEWEST_PASSED, most // 2))
        left_out = (rows for rows in failed if rows not in drawn)
        undrawn = [f"{table['arena'][rows[0]]}: {_caption(episodes, rows)}" for rows in left_out]
        heading = "Failed, in some trial at least" if table["trial"].any() else "Failed"
        shelves = {heading: drawn, "Passed": _spread(passed, most - len(drawn))}
    else:
        shelves = {"Episodes": _spread(list(plans.values()), min(most, MOST_UNMARKED))}
    shown = sum(map(len, shelves.values()))
    note = f"{shown:,} of {len(plans):,} plans, spread evenly through the suite. " * (shown < len(plans))
    note += "Of merged arenas, the first visit is drawn. " * bool(len(episodes.visits))
    note += f"The {len(withheld):,} arenas that are set aside for testing are not drawn." * bool(withheld)
    cards = {name: [_card(episodes, rows) for rows in shelf] for name, shelf in shelves.items() if shelf}
    seen = [_things(_scenery(episodes, rows[0])) for shelf in shelves.values() for rows in shelf]
    kinds = {thing.name: thing for things in seen for thing in things}
    key = {f"{k}: {_MEANINGS.get(k, '')}".strip(": "): _png(symbol(kinds[k], 48)) for k in sorted(kinds)}
    return Gallery(title, note, cards, key, undrawn)


def _spread(items: Sequence[Item], most: int) -> list[Item]:
    return [items[k] for k in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def _scenery(episodes: Episodes, row: int) -> bytes:
    """All but the agent, whose start the path shows."""
    start, stop = (bisect_left(episodes.objects["episode"], at) for at in (row, row + 1))
    objects = episodes.objects[start:stop][1:].copy()
    objects["episode"] = 0
    return objects.tobytes()


def _things(scenery: bytes) -> list[PlacedObject]:
    return [
        PlacedObject(name.decode(), tuple(centre.tolist()), tuple(size.tolist()), yaw, tuple(colour.tolist()))
        for _, name, centre, size, yaw, colour in np.frombuffer(scenery, OBJECT).tolist()
    ]


@lru_cache(64)
def _plan(scenery: bytes) -> bytes:
    return _png(Image.fromarray(draw_plan(_things(scenery), PLAN_PIXELS)))


def _png(picture: Image.Image) -> bytes:
    picture.quantize(64, Image.Quantize.MAXCOVERAGE).save(packed := io.BytesIO(), "png")
    return packed.getvalue()


def _card(episodes: Episodes, rows: list[int]) -> Card:
    """Failed paths are the first to be chosen, and the last to be drawn, so that no other hides them."""
    table, paths = episodes.table, []
    distinct = list({table["route"][row]: row for row in rows}.values())
    failed = [row for row in distinct if "passed" in table and not table["passed"][row]]
    others = sorted(set(distinct) - set(failed))
    failed = _spread(failed, max(MOST_TRIALS // 2, MOST_TRIALS - len(others)))
    for row in (*_spread(others, MOST_TRIALS - len(failed)), *failed):
        outcome = "unmarked" if "passed" not in table else "passed" if table["passed"][row] else "failed"
        points = [
            (round(x, 1), round(WIDTH - z, 1))
            for x, _, z in _spread(episodes.first_path(row).tolist(), MOST_POINTS)
        ]
        paths.append(Path(outcome, points))
    plan = _plan(_scenery(episodes, rows[0]))
    return Card(str(table["arena"][rows[0]]), _caption(episodes, rows), plan, paths)


def _caption(episodes: Episodes, rows: list[int]) -> str:
    table, row = episodes.table, rows[0]
    if len(rows) > 1:
        caption = f"{table['passed'][rows].sum()} of {len(rows)} trials passed"
    else:
        caption = f"reward {table['reward'][row]:z.2f} in {table['steps'][row]:,} steps"
        caption = f"trial {table['trial'][row]}: " * bool(table["trial"][-1]) + caption
    marked = {"passed", "pass_mark"} <= table.keys() and not len(episodes.visits)  # visits have several
    return f"{caption}; pass\N{NBSP}mark\N{NBSP}{table['pass_mark'][row]:z.3g}" if marked else caption
