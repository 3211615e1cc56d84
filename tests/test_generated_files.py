import re
import runpy
import shutil
from pathlib import Path

import pytest

from episodic_aif.stages.experiment import entrants
from episodic_aif.stages.params import Params, flatten, load_params
from episodic_aif.stages.presets import preset
from episodic_aif.stages.tuning.search import Search

ROOT = Path(__file__).resolve().parents[1]
GENERATED = runpy.run_path(str(ROOT / "pipelines/generate.py"))["generated_files"]()


# The root params.yaml is there to be edited.
@pytest.mark.parametrize("path", sorted(set(GENERATED) - {"params.yaml"}))
def test_the_committed_file_is_what_make_pipelines_writes(path):
    assert (ROOT / path).read_text(encoding="utf-8") == GENERATED[path]


@pytest.mark.parametrize("name", ["smoke", "thesis"])
def test_a_written_preset_reads_back_unchanged(name):
    assert load_params(ROOT / "pipelines" / name / "params.yaml") == preset(name)


@pytest.mark.parametrize(
    "folder",
    sorted(file.parent for file in ROOT.glob("pipelines/*/params.yaml")),
    ids=lambda folder: folder.name,
)
def test_a_published_study_is_a_valid_project_that_holds_only_its_differences(folder, tmp_path):
    ignored = shutil.ignore_patterns("outputs", "checkpoints", "public", "ml*")
    folder = shutil.copytree(folder.parent, tmp_path / "pipelines", ignore=ignored) / folder.name
    params = load_params(folder / "params.yaml")
    if "eaif tune" in (folder / "dvc.yaml").read_text():
        Search(params, folder).check()
    assert entrants(params, folder)
    assert len((folder / "params.yaml").read_text().splitlines()) < 100


def test_every_setting_is_described():
    assert not re.findall(r"^\| (\S+) .*\|  \|$", GENERATED["docs/settings.md"], re.MULTILINE)


def test_the_docs_list_exactly_the_departures_that_the_thesis_preset_undoes():
    default, thesis = (flatten(params.model_dump()) for params in (Params(), preset("thesis")))
    undone = {key for key in default if default[key] != thesis[key]} - {"seeds", "runtime.checkpoint_seconds"}
    table = (ROOT / "docs/method.md").read_text(encoding="utf-8").split("## Departures")[1].split("\n## ")[0]
    first_cells = "".join(re.findall(r"^\| (`[^|]+)\|", table, re.MULTILINE))
    assert set(re.findall(r"`([^`]+)`", first_cells)) == undone
