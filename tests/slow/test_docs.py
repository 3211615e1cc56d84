"""The examples of the README and the docs.

A page's `bash` blocks run in order, as one script, in a finished smoke project. `sh` blocks are not run.
"""

import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).resolve().parents[2]


def examples(page):
    return "".join(re.findall(r"^```bash\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S))


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if examples(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, finished_project, environment):
    command = ["bash", "-euxo", "pipefail", "-c", examples(page)]
    result = subprocess.run(command, cwd=finished_project, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
