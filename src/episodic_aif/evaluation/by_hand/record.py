"""A folder of people's episodes. Each is saved whole as it ends, and the tables are made from them all."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from pydantic import field_validator

from episodic_aif import storage
from episodic_aif.errors import UserError
from episodic_aif.evaluation.episodes import Episodes, join
from episodic_aif.evaluation.report import single
from episodic_aif.evaluation.report.folder import SharedFolder
from episodic_aif.settings import Settings
from episodic_aif.suite_names import one_spelling

EPISODES = "eaif-episodes"  # the sub-folder, which holds a numbered folder for each
_ABOUT, _KIND = "about.json", "person's episode"
_FRAMES = "frames.npz"  # apart from the steps, which are read again after each episode


class Session(Settings):
    """Who plays what, and how."""

    name: str
    suite: str
    seed: int
    rules: str | None
    resolution: int
    frames: bool

    @field_validator("suite")
    @classmethod
    def _in_one_spelling(cls, suite: str) -> str:
        return one_spelling(suite)


class _About(Settings):
    session: Session
    arena: str
    digest: str  # of the arena's contents


class Record:
    def __init__(self, folder: Path, session: Session, digests: Mapping[str, str]) -> None:
        """`digests` are those of the suite's arenas. It refuses a folder that they could not be added to."""
        self._session, self._digests = session, digests
        self._store, self._shared = folder / EPISODES, SharedFolder(folder, "eaif play")
        with self._shared.opened():
            single.refuse_clashes(self._shared, session.suite)
            for _, about in self._saved():
                if difference := self._difference(about):
                    raise UserError(f"{folder} holds episodes that were played {difference}")

    def played(self) -> Counter[str]:
        """How many episodes of each arena this person has finished, with this suite and seed."""
        return Counter(about.arena for _, about in self._saved() if about.session == self._session)

    def add(self, episode: Episodes) -> None:
        arena = str(episode.table["arena"][0])
        about = _About(session=self._session, arena=arena, digest=self._digests[arena])
        partial = self._store / ".partial"
        with self._shared.opened(), storage.writing(self._store):
            shutil.rmtree(partial, ignore_errors=True)
            steps = dict(episode.steps)
            if self._session.frames:
                storage.save_arrays(
                    partial / _FRAMES, "frames", {"frames": steps.pop("frames")}, compress=True
                )
            replace(episode, steps=steps).save(partial)
            storage.save_json(partial / _ABOUT, _KIND, about.model_dump())
            number = 1 + max((int(folder.name) for folder, _ in self._saved()), default=0)
            partial.rename(self._store / f"{number:05}")

    def write_tables(self, *, frames: bool) -> None:
        """With `frames`, steps.npz holds any that were kept, which takes too long for every episode."""
        with self._shared.opened():
            parts: dict[tuple[str, str, int], list[Episodes]] = {}
            for folder, about in self._saved():
                episode, session = Episodes.load(folder), about.session
                episode = replace(episode, suite=episode.suite.model_copy(update={"arenas": session.suite}))
                if frames and session.frames:
                    episode.steps.update(storage.load_arrays(folder / _FRAMES, "frames"))
                parts.setdefault((session.name, session.suite, session.seed), []).append(episode)
            if parts:
                runs = [single.Run(name, seed, join(own)) for (name, _, seed), own in parts.items()]
                single.replace_files(self._shared, runs)

    def _saved(self) -> Iterator[tuple[Path, _About]]:
        for folder in sorted(self._store.glob("[0-9]" * 5)):
            with storage.reading(folder / _ABOUT):
                about = _About.model_validate(storage.load_json(folder / _ABOUT, _KIND))
            yield folder, about

    def _difference(self, about: _About) -> str:
        """What would keep that episode and this session's from standing in one table."""
        theirs, ours, remedy = about.session, self._session, "do the same, or name another folder"
        if theirs.resolution != ours.resolution:
            return f"with --resolution {theirs.resolution}: {remedy}"
        if theirs.frames != ours.frames:
            return f"{'with' if theirs.frames else 'without'} --frames: {remedy}"
        if theirs.suite == ours.suite and theirs.rules != ours.rules:
            return f"under other rules ({theirs.rules or 'those of each file'}): {remedy}"
        if theirs.suite == ours.suite and self._digests.get(about.arena, about.digest) != about.digest:
            return f"before the arena {about.arena} was changed: name another folder"
        return ""
