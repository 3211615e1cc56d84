"""The files in release-0.1/ were written by that release."""

import json
from pathlib import Path

import pytest

from episodic_aif.agents.thesis.subjective import SubjectiveTraining
from episodic_aif.stages.tuning.study import tune
from episodic_aif.stages.workers import Workers

FILES = Path(__file__).parent / "release-0.1"


@pytest.mark.parametrize(("loops", "trained"), [(3, 1), (2, 3)])
def test_its_study_goes_on_if_the_settings_are_the_same(new_project, done, monkeypatch, loops, trained):
    monkeypatch.setattr(SubjectiveTraining, "_play", lambda *_: None)  # which takes minutes by default
    params = (FILES / "study-params.yaml").read_text()
    project = new_project().write({"studies/a1ea4b09e7be3a25.json": (FILES / "study.json").read_text()})
    project.write({"params.yaml": params + "  finalists: 0\n  fixed: {tem_mcts.habit_shortcut: true}\n"})
    then = json.loads((FILES / "study.json").read_text())["settings"]  # some defaults have changed since
    project.change(
        {key: then[key] for key in then if not key.startswith("tune.")} | {"tem_mcts.loops": loops}
    )
    assert tune(project.folder, 3, Workers())["trials"] == 3
    assert sum(bool(job.suite) for job in done) == trained
    stored = json.loads((FILES / "study.json").read_text())["trials"]
    kept = [json.loads(file.read_text())["trials"][:2] for file in project.folder.glob("studies/*")]
    assert stored in [[{key: trial[key] for key in stored[0]} for trial in trials] for trials in kept]
