"""The presets, each as its changes to the defaults."""

from typing import Any

from episodic_aif.errors import UserError
from episodic_aif.stages.params import Params

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "smoke": {
        "arena.side_by_side": 10,
        "collect.warm_up_steps": 2000,
        "collect.held_out_steps": 1200,
        "expected_free_energy.dropout_samples": 2,
        "expected_free_energy.fit": {"interval": 40, "samples": 60, "updates": 20, "final_rounds": 2},
        "pretrain.updates": 120,
        "pretrain.batch_size": 10,
        "replay.capacity": 1000,
        "accumulate.steps": 4000,
        "train_tem.updates": 60,
        "train_tem.batch_size": 16,
        "train_value.steps": 600,
        "train_value.validate_every": 300,
        "train_value.validation_steps": 60,
        "mcts.loops": 3,
        "tem_mcts.loops": 3,
        "tem_mcts.depth": 1,
        "evaluate": {"steps": 300, "map_trials": 1},
        "report.resamples": 200,
        "tune.trials": 6,
        "tune.random_trials": 4,
        "tune.budget": {"pretrain.updates": 60, "train_tem.updates": 30},
        "runtime.checkpoint_seconds": 0.5,
    },
    "study": {"seeds": [0, 1, 2, 3, 4]},
    # Every departure from the thesis is switched off here; docs/method.md gives the reason for each.
    "thesis": {
        "seeds": [0, 1, 2, 3, 4],
        "arena.action_repeat": 1,
        "model.state_size": 10,
        "model.likelihood_precision": 1.0,
        "model.rarity_exponent": 0.0,
        "expected_free_energy.state_information_weight": 1.0,
        "expected_free_energy.parameter_information_weight": 1.0,
        "expected_free_energy.sample_rollouts": True,
        "expected_free_energy.fitted": False,
        "expected_free_energy.preference.kind": "image",
        "mpc.sample_action": False,
        "pretrain.updates": 750_000,
        "pretrain.transition_learning_rate": 0.0001,
        "pretrain.habit_learning_rate": 0.0001,
        "replay.beta": 0.4,
        "replay.anneal_beta": True,
        "accumulate.precision": 1.0,
        "accumulate.memory": {"threshold": 5.0, "decay": 1.0},
        "train_tem.updates": 200_000,
        "train_tem.batch_size": 15,
        "train_tem.sequence_length": 50,
        "train_tem.learning_rate": 0.0005,
        "train_tem.habit_learning_rate": 0.0001,
        "train_tem.habit_precision": 1.0,
        "mcts.horizon": None,
        "tem_mcts.horizon": None,
        "runtime.checkpoint_seconds": 300.0,
    },
}


# pipelines/tune-value: `tem-value` is scored after few steps, so that the study rewards learning early.
VALUE_TUNING: dict[str, Any] = {
    "tune.agent": "tem-value",
    "tune.trials": 12,
    "tune.random_trials": 6,
    "tune.batch": 2,
    "tune.seeds": [1000, 1001],
    "tune.rounds": 1,
    "tune.prune": False,
    "tune.budget": {"train_value.steps": 5000, "train_value.validation_steps": 0, "evaluate.steps": 20_000},
    "tune.fixed": {},
    "tune.space": {
        "train_value.learning_rate": {"low": 0.0005, "high": 0.003, "log": True},
        "train_value.discount": {"low": 0.92, "high": 0.98},
        "train_value.trace": {"low": 0.6, "high": 0.95},
        "train_value.search.trust": {"low": 0.1, "high": 0.7},
        "train_value.exploration.state_information_weight": {"low": 0, "high": 0.5},
    },
}


def preset(name: str) -> Params:
    if name not in PRESETS:
        raise UserError(f"no preset {name!r}: choose from {', '.join(PRESETS)}")
    return Params().changed(PRESETS[name])
