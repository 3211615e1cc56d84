"""The files in release-0.1/ were written by that release."""

import json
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
    then, now = load_params(FILES / "smoke-params.yaml"), preset("smoke").changed({"discrete": {}})
    assert then.model_copy(update={"tune": now.tune}) == now
    assert then.tune.fixed == {"tem_mcts.habit_shortcut": True}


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


@pytest.mark.parametrize(("loops", "trained"), [(3, 1), (2, 3)])
def test_its_study_goes_on_if_the_settings_are_the_same(new_project, done, loops, trained):
    params = (FILES / "study-params.yaml").read_text().replace("loops: 3", f"loops: {loops}")
    project = new_project().write({"studies/a1ea4b09e7be3a25.json": (FILES / "study.json").read_text()})
    project.write({"params.yaml": params + "  finalists: 0\n"})
    assert tune(project.folder, 3, Workers())["trials"] == 3
    assert sum(bool(job.suite) for job in done) == trained
    stored = json.loads((FILES / "study.json").read_text())["trials"]
    kept = [json.loads(file.read_text())["trials"][:2] for file in project.folder.glob("studies/*")]
    assert stored in [[{key: trial[key] for key in stored[0]} for trial in trials] for trials in kept]
