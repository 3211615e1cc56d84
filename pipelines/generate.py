"""Write the repository's dvc.yaml files, its presets' params.yaml and the table of settings from the code."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from episodic_aif import storage
from episodic_aif.evaluation.settings import SuiteSettings
from episodic_aif.settings import Settings
from episodic_aif.stages.params import OWN, AgentEntry, Params, render_params
from episodic_aif.stages.pipeline_file import pipeline, render_pipeline, tuning_pipeline
from episodic_aif.stages.presets import preset

ROOT = Path(__file__).resolve().parents[1]
ENTRIES = {"agents": AgentEntry(), "suites": SuiteSettings()}
INTRODUCTION = """# Settings

Every key of `params.yaml`, with its default. A key that is left out takes its default; an unknown key or a
value out of range stops the run before any work. `make pipelines` writes this page from the code.

| Key | Default | Meaning |
|---|---|---|
"""


def rows(settings: Settings, prefix: str) -> Iterator[str]:
    plain = settings.model_dump(mode="json")
    for name, field in type(settings).model_fields.items():
        if prefix + name == OWN:
            continue
        if isinstance(value := getattr(settings, name), Settings):
            yield from rows(value, f"{prefix}{name}.")
            continue
        entry = ENTRIES.get(prefix + name)
        meaning = " ".join((field.description or "").split()).replace("|", r"\|")
        yield f"| `{prefix}{name}` | `{json.dumps(list(value) if entry else plain[name])}` | {meaning} |\n"
        if entry:
            yield from rows(entry, f"{name}.NAME.")


def differences(settings: Settings, defaults: Settings) -> dict[str, Any]:
    plain = settings.model_dump(mode="json", exclude_defaults=True)
    return {
        name: differences(value, getattr(defaults, name)) if isinstance(value, Settings) else plain[name]
        for name, value in settings
        if value != getattr(defaults, name)
    }


def generated_files() -> dict[str, str]:
    files = {
        "docs/settings.md": "".join([INTRODUCTION, *rows(Params(), "")]),
        "params.yaml": render_params(preset("default")),
        "dvc.yaml": render_pipeline(pipeline(preset("default"), ROOT)),
        "pipelines/tune/dvc.yaml": render_pipeline(tuning_pipeline()),
    }
    for name in ("smoke", "study", "thesis"):
        changes = yaml.safe_dump(
            differences(preset(name), Params()), sort_keys=False, default_flow_style=None
        )
        files[f"pipelines/{name}/params.yaml"] = f"# `eaif init --preset {name}`, as its changes.\n{changes}"
    return files


if __name__ == "__main__":
    for path, text in generated_files().items():
        storage.write_text(ROOT / path, text)
