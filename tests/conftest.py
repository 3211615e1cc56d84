import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import episodic_aif  # noqa: F401  (switches telemetry off before anything else is imported)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The long files go early, so that no worker is left with one at the end.

    While the first of them compiles the arena, the other worker gets tests that need none.
    """
    first = next((item.path for item in items if item.path.parent.name == "pipeline"), None)
    ranks = dict.fromkeys(("discrete", "memory", "model", "planning", "report"), 1) | {"pipeline": 2}
    items.sort(key=lambda item: 0 if item.path == first else ranks.get(item.path.parent.name, 3))


@pytest.fixture(scope="session")
def public_files():
    """The folder of public Animal-AI files beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "arenas").is_dir():
        pytest.skip("the public Animal-AI files are absent")
    return folder


@pytest.fixture(scope="session")
def thesis_model():
    """An untrained model of the default arenas. `task` changes their card, and the rest the model's."""
    from episodic_aif.agents.thesis.generative import GenerativeModel, ModelCard

    def make(resolution=32, seed=0, task=None, **card):
        arenas = {"outcomes": ("green", "yellow", "red"), "preference": (1, 1, -1), "rules": "current"}
        arenas |= {"num_actions": 3, "turns": (1, 2), "resolution": resolution, "action_repeat": 2}
        return GenerativeModel(ModelCard(task=arenas | (task or {}), **card), seed)

    return make


@pytest.fixture(scope="session")
def eaif():
    """Run the command as a user would."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "episodic_aif", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run
