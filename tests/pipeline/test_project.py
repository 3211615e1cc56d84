import json
import runpy
from pathlib import Path

import pytest
import yaml

from episodic_aif import UserError
from episodic_aif.stages.catalogue import AGENTS, STAGES
from episodic_aif.stages.params import load_params, render_params
from episodic_aif.stages.presets import PRESETS, preset
from episodic_aif.stages.project import init_project, render_pipeline

ROOT = Path(__file__).resolve().parents[2]


def test_the_committed_pipelines_are_what_the_code_writes():
    generated = runpy.run_path(ROOT / "scripts/write_pipelines.py")["generated_files"]()
    del generated["params.yaml"]  # the user's to change
    stale = [path for path, text in generated.items() if (ROOT / path).read_text() != text]
    assert not stale, "run `make pipelines`"


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_reads_back_as_it_was_written(name, tmp_path):
    (tmp_path / "params.yaml").write_text(render_params(preset(name)))
    assert load_params(tmp_path / "params.yaml") == preset(name)


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "params.yaml").write_text("seeds: [7]\n")
    (tmp_path / ".gitignore").write_text("notes")
    init_project(tmp_path, preset("smoke"))
    assert (tmp_path / "params.yaml").read_text() == "seeds: [7]\n"
    assert {"notes", "outputs/"} <= set((tmp_path / ".gitignore").read_text().split())
    with pytest.raises(UserError, match=r"dvc\.yaml exists already"):
        init_project(tmp_path, preset("smoke"))

    # Outside a project DVC ignores nothing, so a folder of source would change with its byte code.
    stages = yaml.safe_load((tmp_path / "dvc.yaml").read_text())["stages"].values()
    source = [path for stage in stages for path in stage["deps"] if path.startswith("${package}")]
    assert "${package}/arena/engine/kernel.py" in source
    assert all(Path(path).suffix and "__pycache__" not in path for path in source)


def test_run_names_a_missing_pipeline_or_stage(new_project, eaif):
    folder = new_project().folder
    assert "`eaif init .` writes one" in eaif("run", cwd=folder).stderr
    (folder / "dvc.yaml").write_text(render_pipeline("src"))
    result = eaif("run", "train", cwd=folder)
    assert (result.returncode, "no stage 'train': choose from collect" in result.stderr) == (2, True)


def test_a_stage_whose_inputs_are_missing_says_so(new_project):
    with pytest.raises(UserError, match="run the stages before this one"):
        new_project().run("train_tem")


def test_a_shortened_thesis_preset_runs(new_project):
    project = new_project()
    (project.folder / "params.yaml").write_text(render_params(preset("thesis")))
    shortened = {
        "seeds": [0],
        "arena.side_by_side": 5,
        "collect": {"warm_up_steps": 50, "held_out_steps": 100},
        "expected_free_energy.fit.samples": 10,
        "pretrain.updates": 12,
        "pretrain.batch_size": 5,
        "accumulate.steps": 100,
        "accumulate.memory.threshold": 0.0,
        "train_tem.updates": 4,
        "train_value.steps": 100,
        "train_value.validation_steps": 0,
        "evaluate": {"steps": 6, "map_trials": 0},
    }
    project.change(shortened).run(*(stage for stage in STAGES if stage not in ("report", "discrete")))
    results = [json.loads(result) for result in project.outputs("evaluate").values()]
    assert {result["agent"]: result["suites"]["random"]["steps"] for result in results} == dict.fromkeys(
        AGENTS, 6
    )
    (run,) = [run for run in project.runs("evaluate") if run.info.run_name == "tem-mcts-0"]
    assert (run.data.params["model.state_size"], run.data.params["expected_free_energy.fitted"]) == (
        "10",
        "False",
    )
