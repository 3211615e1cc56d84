"""The thesis's agents, as the store and the pipeline see them."""

from typing import Any

from episodic_aif.agents.family import Family, Recipe, Stage
from episodic_aif.agents.thesis.settings import ExpectedFreeEnergySettings, ModelSettings
from episodic_aif.agents.thesis.stage_settings import (
    AccumulateSettings,
    CollectSettings,
    PRBPlannerSettings,
    PretrainSettings,
    TEMPlannerSettings,
    TEMSettings,
)
from episodic_aif.memory.replay import ReplaySettings
from episodic_aif.planning.mpc import MPCSettings

_LEARNING = f"{__package__}.stages"
_PRETRAIN = ("arena", "model", "expected_free_energy", "mpc", "pretrain")

# Every departure from the thesis is switched off here; docs/method.md gives the reason for each.
_AS_IN_THE_THESIS = {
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
}


def _recipe(stage: str, planner: str) -> Recipe:
    return Recipe(stage, sections=(planner,), assemble=f"{__package__}.agent:with_{planner}")


def _buffer_holds_a_round(params: Any) -> None:
    if params.replay.capacity < (least := params.pretrain.batch_size + params.arena.side_by_side):
        raise ValueError(
            f"replay.capacity must be at least {least}: pretrain.batch_size + arena.side_by_side"
        )


FAMILY = Family(
    sections={
        "collect": CollectSettings(),
        "model": ModelSettings(),
        "expected_free_energy": ExpectedFreeEnergySettings(),
        "mpc": MPCSettings(),
        "pretrain": PretrainSettings(),
        "replay": ReplaySettings(),
        "accumulate": AccumulateSettings(),
        "train_tem": TEMSettings(),
        "mcts": PRBPlannerSettings(),
        "tem_mcts": TEMPlannerSettings(),
    },
    stages={
        "collect": Stage(f"{__package__}.collection:collect", ("arena", "collect")),
        "pretrain_online": Stage(
            f"{_LEARNING}:pretrain_online",
            _PRETRAIN,
            ("collect",),
            continues=True,
            pace={"pretrain.updates": 0.065},
        ),
        "pretrain_prb": Stage(
            f"{_LEARNING}:pretrain_prb",
            (*_PRETRAIN, "replay"),
            ("collect",),
            continues=True,
            pace={"pretrain.updates": 0.085},
        ),
        "accumulate": Stage(
            f"{__package__}.accumulation:fill_bank",
            ("arena", "mpc", "accumulate"),
            ("pretrain_prb",),
            pace={"accumulate.steps": 1.5e-4},
        ),
        "train_tem": Stage(
            f"{_LEARNING}:train_tem",
            ("arena", "train_tem"),
            ("collect", "pretrain_prb", "accumulate"),
            continues=True,
            pace={"train_tem.updates": 0.035},
        ),
    },
    agents={
        "online-mpc": _recipe("pretrain_online", "mpc"),
        "prb-mpc": _recipe("pretrain_prb", "mpc"),
        "prb-mcts": _recipe("pretrain_prb", "mcts"),
        "tem-mcts": _recipe("train_tem", "tem_mcts"),
    },
    on_gpu=("pretrain_online", "pretrain_prb", "accumulate", "train_tem", "evaluate"),
    marker="model.json",
    load=f"{__package__}.agent:load",
    presets={"thesis": _AS_IN_THE_THESIS},
    check=_buffer_holds_a_round,
    report=f"{__package__}.report:contribute",
    about={
        "online-mpc": "The baseline of the thesis that this project rebuilds. It learns a one-step model "
        "from its latest steps alone, and plans by comparing sequences of actions (MPC).",
        "prb-mpc": "Like online-mpc, but it learns from a prioritised replay buffer (PRB), which "
        "repeats surprising steps most.",
        "prb-mcts": "A one-step model learned by prioritised replay (PRB), with Monte-Carlo tree search "
        "(MCTS) as its planner.",
        "tem-mcts": "Tree search over the temporal episodic memory model (TEM), which jumps from one "
        "memory to the next.",
        "collect": "Random play, recorded: the first frames to learn from, and a held-out set that nothing "
        "learns from.",
        "pretrain_online": "Trains the one-step model of online-mpc on its latest steps, while it acts.",
        "pretrain_prb": "Trains the one-step model of prb-mpc and prb-mcts from a prioritised replay buffer "
        "(PRB), while it acts.",
        "accumulate": "The PRB agent plays on, and some moments are kept as episodic memories.",
        "train_tem": "Trains the model of tem-mcts, which predicts the next memory, not the next step.",
    },
    terms={
        "thesis": "A. Zakharov, Active Inference with Episodic Memory in the Animal-AI Environment, 2020.",
        "PRB": "Prioritised replay buffer: a store of past steps, from which those of high free energy are "
        "drawn more often to learn from. Also the one-step model that is trained so.",
        "MPC": "Model-predictive control: imagine sequences of actions, and follow one of low G.",
        "MCTS": "Monte-Carlo tree search: grow a tree of imagined steps, deeper where G is low.",
        "autoencoder": "The networks that turn a frame into a hidden state, and a state back into a frame.",
        "transition": "The network that predicts the next hidden state from a state and an action.",
        "habit": "The network that guesses the planner's action without planning.",
        "rollout": "A sequence of steps that a model imagines from one true frame.",
        "held-out": "From random play that no model learned from.",
    },
)
