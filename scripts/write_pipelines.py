"""Write the repository's dvc.yaml and params.yaml files, and the table of settings, from the code."""

import json
from collections.abc import Iterator
from pathlib import Path

from episodic_aif import storage
from episodic_aif.settings import Settings
from episodic_aif.stages.params import Params, render_params
from episodic_aif.stages.presets import PRESETS, VALUE_TUNING, preset
from episodic_aif.stages.project import render_pipeline, render_tuning_pipeline

INTRODUCTION = """# Settings

Every key of `params.yaml`, with its default. A key that is left out takes its default; an unknown key or a
value out of range stops the run before any work. `make pipelines` writes this page from the code.
"""


def rows(settings: Settings, prefix: str) -> Iterator[str]:
    plain = settings.model_dump(mode="json")
    for name, field in type(settings).model_fields.items():
        if isinstance(value := getattr(settings, name), Settings):
            yield from rows(value, f"{prefix}{name}.")
        else:
            meaning = " ".join((field.description or "").split()).replace("|", r"\|")
            yield f"| `{prefix}{name}` | `{json.dumps(plain[name])}` | {meaning} |"


def generated_files() -> dict[str, str]:
    table = ["| Key | Default | Meaning |", "|---|---|---|", *rows(Params(), "")]
    files = {"docs/settings.md": "\n".join([INTRODUCTION, *table, ""])}
    for name in PRESETS:
        folder, up = ("", "") if name == "default" else (f"pipelines/{name}/", "../../")
        files[f"{folder}params.yaml"] = render_params(preset(name))
        files[f"{folder}dvc.yaml"] = render_pipeline(f"{up}src/episodic_aif")
    for name, params in (("tune", Params()), ("tune-value", Params().changed(VALUE_TUNING))):
        files[f"pipelines/{name}/params.yaml"] = render_params(params)
        files[f"pipelines/{name}/dvc.yaml"] = render_tuning_pipeline(
            "../../src/episodic_aif", params.tune.agent
        )
    return files


if __name__ == "__main__":
    for path, text in generated_files().items():
        storage.write_text(Path(__file__).resolve().parents[1] / path, text)
