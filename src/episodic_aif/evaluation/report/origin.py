"""What made a result: the code, the libraries and the processor."""

import platform
import re
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from episodic_aif.settings import Settings

LIBRARIES = ("episodic-aif", "numpy", "numba", "torch", "pytorch-lightning", "scipy", "stable-baselines3")


class Origin(Settings):
    commit: str = ""
    """Of episodic-aif, if it runs from a clone. It ends in `-dirty` if the source had been edited since."""
    project_commit: str = ""
    """Of the repository that holds the experiment, if that is another."""
    processor: str = ""
    versions: dict[str, str] = {}  # noqa: RUF012  (pydantic copies it)


def origin_of(project: Path) -> Origin:
    versions = {"Python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    own, theirs = _commit(Path(__file__).parents[2]), _commit(project)
    same = own.removesuffix("-dirty") == theirs.removesuffix("-dirty")
    return Origin(
        commit=own, project_commit="" if same else theirs, processor=_processor(), versions=versions
    )


def _commit(folder: Path) -> str:
    """Empty unless git tracks something in the folder."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
        return (
            subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace").strip()
        )

    with suppress(OSError, subprocess.CalledProcessError):
        if git("ls-files", "."):
            edited = git("status", "--porcelain", "--untracked-files=no", ".")
            return git("rev-parse", "--short", "HEAD") + ("-dirty" if edited else "")
    return ""


def _processor() -> str:
    with suppress(OSError):  # Python's own answer on Linux is only the architecture
        if named := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return named[1]
    return platform.processor() or platform.machine()
