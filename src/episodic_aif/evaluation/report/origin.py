"""What made a result: the code, the libraries and the processor."""

import platform
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from episodic_aif.git import git
from episodic_aif.settings import Settings

ARENA = "0.3"  # the last release that changed what happens in an arena, or in a built-in suite
LIBRARIES = ("episodic-aif", "numpy", "numba", "torch", "pytorch-lightning", "scipy", "stable-baselines3")


class Origin(Settings):
    commit: str = ""
    """Of episodic-aif, if it runs from a clone. It ends in `-dirty` if the source had been edited since."""
    project_commit: str = ""
    """Of the repository that holds the experiment, if that is another."""
    arena: str = ""
    processor: str = ""
    versions: dict[str, str] = {}  # noqa: RUF012  (pydantic copies it)


def origin_of(project: Path) -> Origin:
    versions = {"Python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    own, theirs = _commit(Path(__file__).parents[2]), _commit(project)
    same = own.removesuffix("-dirty") == theirs.removesuffix("-dirty")
    theirs = "" if same else theirs
    return Origin(commit=own, project_commit=theirs, arena=ARENA, processor=_processor(), versions=versions)


def _commit(folder: Path) -> str:
    """Empty unless git tracks something in the folder."""
    if not git(folder, "ls-files", "."):
        return ""
    edited = git(folder, "status", "--porcelain", "--untracked-files=no", ".")
    commit = git(folder, "rev-parse", "--short", "HEAD")
    return f"{commit}-dirty" if commit and edited else commit


def _processor() -> str:
    with suppress(OSError):  # Python's own answer on Linux is only the architecture
        if named := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return named[1]
    return platform.processor() or platform.machine()
