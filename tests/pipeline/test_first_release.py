"""The files in release-0.1/ were written by that release."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from episodic_aif.stages.params import Params, load_params
from episodic_aif.stages.pipeline_file import bring_up_to_date, pipeline
from episodic_aif.stages.presets import preset
from episodic_aif.stages.tuning.study import tune
from episodic_aif.stages.workers import Workers

FILES = Path(__file__).parent / "release-0.1"


def test_its_params_mean_what_they_did():
    assert load_params(FILES / "smoke-params.yaml") == preset("smoke").changed({"discrete": {}})


def test_its_pipeline_is_brought_up_to_date_and_keeps_the_users_stages(tmp_path):
    old, file = yaml.safe_load((FILES / "pipeline.yaml").read_text()), tmp_path / "dvc.yaml"
    paper = {"cmd": "make paper", "deps": ["outputs/report"]}
    file.write_text(yaml.safe_dump(old | {"stages": old["stages"] | {"paper": paper}}))
    bring_up_to_date(file, Params())
    expected = pipeline(Params(), tmp_path)
    assert yaml.safe_load(file.read_text()) == expected | {"stages": expected["stages"] | {"paper": paper}}

    file.write_text(text := "# Mine\n" + file.read_text())
    bring_up_to_date(file, Params())
    assert file.read_text() == text


@pytest.mark.parametrize(("changes", "trained"), [({}, 1), ({"tem_mcts.loops": 2}, 3)])
def test_its_study_goes_on_if_the_settings_are_the_same(new_project, done, changes, trained):
    project = new_project().write({"studies/a1ea4b09e7be3a25.json": (FILES / "study.json").read_text()})
    shutil.copy(FILES / "study-params.yaml", project.folder / "params.yaml")
    assert tune(project.change(changes).folder, 3, Workers())["trials"] == 3
    assert sum(bool(job.suite) for job in done) == trained
    stored = json.loads((FILES / "study.json").read_text())["trials"]
    assert stored in [json.loads(file.read_text())["trials"][:2] for file in project.folder.glob("studies/*")]
