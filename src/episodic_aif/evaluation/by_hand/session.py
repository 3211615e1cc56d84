"""One sitting: a person plays a round of a suite, or what is left of the round that they began."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

from episodic_aif.arena.engine.blueprints import check_resolution
from episodic_aif.arena.files import dump_arena
from episodic_aif.evaluation.battery import Entry
from episodic_aif.evaluation.by_hand.person import Person
from episodic_aif.evaluation.by_hand.record import Record, Session
from episodic_aif.evaluation.by_hand.window import Closed, Window
from episodic_aif.evaluation.episodes import Episodes
from episodic_aif.evaluation.settings import SuiteSettings
from episodic_aif.evaluation.suites import SingleEpisodes

RESULT_SECONDS = 1.0  # for which an episode's result stays in view


class Turn(NamedTuple):
    entry: int
    trial: int


def play_by_hand(
    suite: SuiteSettings,
    *,
    trials: int | None,
    seed: int,
    name: str,
    resolution: int,
    frames: bool,
    out: Path | None,
) -> Iterator[Episodes]:
    """Each episode as it ends, once it is saved. One that is under way when the window closes is dropped."""
    check_resolution(resolution)
    episodes = SingleEpisodes(suite, seed, trials, frames=frames)
    with ExitStack() as stack, suppress(Closed):
        window = stack.enter_context(closing(Window()))
        record = None
        if out is not None:
            about = {"suite": str(suite.arenas), "rules": episodes.suite.rules, "resolution": resolution}
            session = Session.model_validate(about | {"name": name, "seed": seed, "frames": frames})
            episodes.skip(Record(out, session, {}).played())
            record = Record(out, session, {entry.name: _digest(entry) for entry in episodes.entries})
            stack.callback(record.write_tables, frames=True)
            stack.callback(window.close)  # first, as the last writing can take a while
        person = Person(window, resolution)
        turns = rest_of_round(episodes.entries, episodes.trials, record.played() if record else Counter())
        size = episodes.trials * len(episodes.entries)
        for number, turn in enumerate(turns, start=size - len(turns) + 1):
            person.heading = f"episode {number:,} of {size:,}"
            episode = episodes.play(person, *turn)
            window.say(result_of(episode))
            if record:
                record.add(episode)
                record.write_tables(frames=False)
            yield episode
            window.pause(RESULT_SECONDS)


def rest_of_round(entries: Sequence[Entry], trials: int, played: Counter[str]) -> list[Turn]:
    """A round is `trials` of each arena. All arenas come up once before any comes up again."""
    done = [played[entry.name] for entry in entries]
    stop = (min(done) // trials + 1) * trials
    return [
        Turn(entry, trial)
        for trial in range(min(done), stop)
        for entry in range(len(entries))
        if trial >= done[entry]
    ]


def result_of(episode: Episodes) -> str:
    totals = episode.totals()
    verdict = {None: "", 1: "passed: ", 0: "failed: "}[totals.get("pass_rate")]
    return f"{verdict}reward {totals['reward']:z.2f} in {totals['steps']:,} steps"


def _digest(entry: Entry) -> str:
    return hashlib.sha256(dump_arena(entry.config).encode()).hexdigest()[:16]
