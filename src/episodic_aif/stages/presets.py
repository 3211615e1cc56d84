"""The presets, each as its changes to the defaults."""

from pathlib import Path
from typing import Any

from episodic_aif.agents.families import FAMILIES
from episodic_aif.errors import UserError
from episodic_aif.stages.params import Params, render_params

EXAMPLE = "own"  # no changes to the defaults, but a short params.yaml and the code that it names

PRESETS: dict[str, dict[str, Any]] = {
    "default": {"agents.navigator.suites": ["generated"], "suites.generated": {"rules": "2019", "trials": 1}},
    "smoke": {
        "arena.side_by_side": 10,
        "collect.warm_up_steps": 1000,
        "collect.held_out_steps": 400,
        "model.hidden_size": 64,
        "expected_free_energy.dropout_samples": 2,
        "expected_free_energy.fit": {"interval": 40, "samples": 60, "updates": 20, "final_rounds": 2},
        "mpc.horizon": 2,
        "pretrain.updates": 60,
        "pretrain.batch_size": 10,
        "replay.capacity": 1000,
        "accumulate.steps": 1000,
        "train_tem.updates": 30,
        "train_tem.batch_size": 16,
        "train_tem.steps_per_update": 20.0,
        "train_tem.rounds": 2,
        "train_tem.remainder.batch_size": 16,
        "train_value.steps": 600,
        "train_value.validate_every": 300,
        "train_value.validation_steps": 60,
        "mcts.loops": 1,
        "tem_mcts.loops": 4,
        "evaluate": {"steps": 300, "map_trials": 1},
        "discrete.mdp.steps": 200,
        "tune.trials": 6,
        "tune.random_trials": 4,
        "tune.finalists": 1,
        "tune.final_seeds": 2,
        "tune.budget": {"pretrain.updates": 30, "train_tem.updates": 15},
        "runtime.checkpoint_seconds": 0.5,
    },
}
PRESETS |= {name: dict(changes) for family in FAMILIES.values() for name, changes in family.presets.items()}


def preset(name: str) -> Params:
    if name not in PRESETS:
        raise UserError(f"no preset {name!r}: choose from {', '.join([*PRESETS, EXAMPLE])}")
    return Params().changed(PRESETS[name])


def preset_files(name: str) -> dict[str, str]:
    """The text of each file that a new project starts with."""
    if name != EXAMPLE:
        return {"params.yaml": render_params(preset(name))}
    folder = Path(__file__).with_name("example")
    return {file: (folder / file).read_text(encoding="utf-8") for file in ("mine.py", "params.yaml")}
