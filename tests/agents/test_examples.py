"""The Python and YAML examples of the pages on agents."""

import re
import sys
from pathlib import Path

import pytest

from episodic_aif.stages.params import load_params

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.M | re.S)


def test_the_python_examples_run_and_score_a_model_beside_pretrained(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    names = {}
    for block in blocks("agents.md", "python"):
        if file := re.match(r"# (\w+\.py)\n", block):
            Path(file[1]).write_text(block)
        else:
            exec(block, names)
    scores = dict(line.split() for line in capsys.readouterr().out.splitlines()[-2:])
    assert float(scores["policy.py:Trained"]) < 0.9 < float(scores["pretrained"])


def test_the_shipped_tem_runs_the_examples_of_its_page(monkeypatch):
    monkeypatch.setattr("episodic_aif.agents.thesis.goal.UPDATES", 3)
    names = {}
    for block in blocks("tem.md", "python"):
        exec(block, names)
    assert names["future"].frames.shape == (1, 3, 32, 32, 3)
    assert (names["memories"].step[0], names["kept"].tolist()) == (0, [True, False])


@pytest.mark.parametrize("page", ["agents.md", "tem.md", "tem-value.md"])
def test_the_settings_in_the_examples_are_accepted(tmp_path, page):
    (file := tmp_path / "params.yaml").write_text("seeds: [0, 1, 2]")
    defaults, examples = load_params(file), blocks(page, "yaml")
    assert examples
    for block in examples:
        file.write_text(f"seeds: [0, 1, 2]\n{block}")
        assert load_params(file) != defaults
