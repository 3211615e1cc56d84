"""The agents of `tem-value`'s study, each as its changes to the `train_value` settings."""

from typing import Any

SHORT = {"steps": 25_000, "validation_steps": 10_000}
DARK = {"steps": 25_000, "validation_steps": 0, "task.arenas": "dark"}
NO_MEMORY = {"imagine_in_the_dark": False}

VARIANTS: dict[str, dict[str, Any]] = {
    "tem-value": {},
    "value-dark": DARK,
    "value-dark-no-memory": DARK | NO_MEMORY,
    "value-dark-objective-lstm": DARK | NO_MEMORY | {"model.context": "objective"},
    "value-dark-carried-state": DARK | {"model.context": "episodic"},
    "value-dark-carried-objective": DARK | {"model.context": "objective"},
    "value-minigrid": {
        "steps": 10_000,
        "task.gymnasium_id": "minigrid:MiniGrid-Empty-Random-6x6-v0",
        "task.gymnasium_options": {"agent_pov": True, "tile_size": 4},
        "task.gymnasium_turns": [0, 1],
        "task.resolution": 28,
        "task.action_repeat": 1,
        "task.endless": False,
        "model.columns": 7,
        "model.rows": 7,
        "validation_steps": 0,
    },
    "value-short": SHORT,
    "value-no-planning": SHORT | {"search.jumps": 0},
    "value-fixed-jumps": SHORT | {"jumps.fixed_length": 3},
    "value-no-information": SHORT
    | {"exploration.state_information_weight": 0, "exploration.parameter_information_weight": 0},
    "value-uniform-replay": SHORT | {"priority_exponent": 0},
    "value-no-mirror": SHORT | {"mirror": False},
    "value-fixed-threshold": SHORT | {"jumps.decay": 1},
    "value-action-code": SHORT | {"model.action_codes": 4},
    "value-objective-lstm": SHORT | {"model.context": "objective"},
    "value-carried-state": SHORT | {"model.context": "episodic"},
    "value-two-models": SHORT | {"model.separate_jump_model": True},
    "value-64x64": SHORT | {"task.resolution": 64, "model.columns": 32},
}

# Changes to each algorithm's tuned settings. On `dark` they stack enough frames to span a blackout.
DARK_PEER = {"task": {"arenas": "dark"}, "stack": 6, "steps": 100_000, "validate_every": 25_000}
PEERS: dict[str, tuple[str, dict[str, Any]]] = {
    "ppo": ("ppo", {"validation_steps": 10_000}),
    "dqn": ("dqn", {"validation_steps": 10_000}),
    "ppo-dark": ("ppo", DARK_PEER),
    "dqn-dark": ("dqn", DARK_PEER),
}
