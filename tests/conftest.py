import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import episodic_aif  # noqa: F401  (switches telemetry off before anything else is imported)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The long files go first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: item.path.parent.name != "pipeline")


@pytest.fixture(scope="session")
def public_files():
    """The folder of public Animal-AI files beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "arenas").is_dir():
        pytest.skip("the public Animal-AI files are absent")
    return folder


@pytest.fixture(scope="session")
def eaif():
    """Run the command as a user would."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "episodic_aif", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run
