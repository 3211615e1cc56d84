"""The thesis's agents, as the store and the pipeline see them."""

from pathlib import Path
from typing import Any

from episodic_aif.agents.family import Family, Recipe, Stage
from episodic_aif.agents.thesis.settings import WITHOUT_AIDS, ExpectedFreeEnergySettings, ModelSettings
from episodic_aif.agents.thesis.stage_settings import (
    AccumulateSettings,
    CollectSettings,
    PRBPlannerSettings,
    PretrainSettings,
    ReplaySettings,
    TEMPlannerSettings,
    TEMSettings,
)
from episodic_aif.planning.mpc import MPCSettings

_PRETRAIN = ("model", "expected_free_energy", "mpc", "pretrain")

# Every departure from the thesis is switched off here; docs/method.md gives the reason for each.
_PLAIN_SEARCH = {"horizon": None, "whole_levels": False, "commit": None}
_AS_IN_THE_THESIS = {
    "seeds": [0, 1, 2, 3, 4],
    "arena.action_repeat": 1,
    "arena.side_by_side": 50,
    **{f"{section}.{key}": value for section, keys in WITHOUT_AIDS.items() for key, value in keys.items()},
    "model.state_size": 10,
    "model.likelihood_precision": 1.0,
    "model.rarity_exponent": 0.0,
    "expected_free_energy.state_information_weight": 1.0,
    "expected_free_energy.parameter_information_weight": 1.0,
    "expected_free_energy.sample_rollouts": True,
    "expected_free_energy.fitted": False,
    "expected_free_energy.preference.kind": "image",
    "mpc.sample_action": False,
    "pretrain": {
        "optimiser": "adam",
        "updates": 750_000,
        "batch_size": 50,
        "autoencoder_learning_rate": 0.001,
        "transition_learning_rate": 0.0001,
        "habit_learning_rate": 0.0001,
    },
    "replay": {"alpha": 0.6, "beta": 0.4, "anneal_beta": True},
    "accumulate": {"steps": 200_000, "precision": 1.0, "hold": False, "random_share": 0.0},
    "accumulate.memory": {"threshold": 5.0, "decay": 1.0, "shortest": 1, "longest": 1_000_000},
    "train_tem": {
        "optimiser": "adam",
        "updates": 200_000,
        "batch_size": 15,
        "sequence_length": 50,
        "priority_exponent": 0.0,
        "learning_rate": 0.0005,
        "habit_learning_rate": 0.0001,
        "habit_every": 1,
        "steps_per_update": 0.0,
        "remainder": {"learned": False},
    },
    "mcts": {**_PLAIN_SEARCH, "loops": 30, "depth": 1},
    "tem_mcts": {**_PLAIN_SEARCH, "loops": 15, "depth": 3, "jump_decisions": 1, "repetition_cost": 0.0},
    "runtime.checkpoint_seconds": 300.0,
}

# The agents that the claims compare. Each pair differs in one idea, and has the same aids.
_SINGLE_STEPS, _SCORED = {"arena.action_repeat": 1}, ["random", "maps"]
_STUDY = {
    "seeds": [0, 1, 2, 3, 4],
    "agents": {
        "tem-mcts": {},
        "tem-search": {
            "like": "tem-mcts",
            "suites": _SCORED,
            "change": {
                "train_tem.remainder.learned": False,
                # With no remainder it sees only as far as its jumps reach, so they are longer.
                "accumulate.memory.shortest": 4,
                "accumulate.memory.decay": 0.7,
            },
        },
        "tem-stride": {
            "like": "tem-search",
            "change": {"accumulate.memory.shortest": 6, "accumulate.memory.longest": 6},
        },
        "step-mcts": {"like": "prb-mcts", "suites": _SCORED, "change": _SINGLE_STEPS},
        "step-mpc": {"like": "prb-mpc", "suites": ["random"], "change": _SINGLE_STEPS},
        "prb-mpc": {"suites": ["random"]},
        "online-mpc": {"suites": ["random"]},
        "follower": {"suites": _SCORED},
    },
    "tem_mcts.repetition_cost": 0.0,  # the agents over single steps have no such aid
    "suites.red": {"arenas": "random", "steps": 10_000, "prefer": {"green": -1, "yellow": -1, "red": 1}},
}

# It practises short delays that are crowded with distractors, since most of a long one is idle waiting.
_MEMORY = {
    "agents": {"tem-mcts": {}},
    "suites": {"span": {"arenas": "span:match,delay=10-3000", "trials": 40}},
    "arena.arenas": "span:match,delay=10-300,distractors=64",
    "expected_free_energy.forbid_reversal": False,  # or a turn that it tried while held would bind its choice
    "pretrain.updates": 300,
    "train_tem": {"updates": 2000, "steps_per_update": 360.0, "rounds": 12, "random_share": 0.15},
    "train_tem.context.moments": 32,
    "train_tem.remainder.other_preferences": 0.0,
    "tem_mcts.loops": 1,
}


def _stage(function: str, sections: tuple[str, ...], inputs: tuple[str, ...] = (), **more: Any) -> Stage:
    task: dict[str, Any] = {"arenas": ("arena.arenas",), "environments": ("arena.gymnasium_id",)}
    return Stage(f"{__package__}.{function}", ("arena", *sections), inputs, **task, **more)


def _recipe(stage: str, planner: str) -> Recipe:
    return Recipe(stage, sections=(planner,), assemble=f"{__package__}.store:with_{planner}")


def _check(params: Any) -> None:
    if params.replay.capacity < (least := params.pretrain.batch_size + params.arena.side_by_side):
        raise ValueError(
            f"replay.capacity must be at least {least}: pretrain.batch_size + arena.side_by_side"
        )
    if params.train_tem.context.moments and not params.model.body:
        raise ValueError("what the context recalls joins the body, so model.body must be on")
    if params.arena.gymnasium_id and not params.model.consequences:
        raise ValueError("an environment's reward is a consequence, so model.consequences must be on")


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
        "collect": _stage("collection:collect", ("collect",)),
        "pretrain_online": _stage(
            "stages:pretrain_online", _PRETRAIN, ("collect",), continues=True, pace={"pretrain.updates": 0.08}
        ),
        "pretrain_prb": _stage(
            "stages:pretrain_prb",
            (*_PRETRAIN, "replay"),
            ("collect",),
            continues=True,
            pace={"pretrain.updates": 0.1},
        ),
        "accumulate": _stage(
            "accumulation:fill_bank",
            ("mpc", "accumulate"),
            ("pretrain_prb",),
            pace={"accumulate.steps": 1.5e-4},
        ),
        "train_tem": _stage(
            "stages:train_tem",
            ("accumulate.memory", "train_tem"),
            ("collect", "pretrain_prb", "accumulate"),
            continues=True,
            pace={"train_tem.updates": 0.08},
        ),
    },
    agents={
        "online-mpc": _recipe("pretrain_online", "mpc"),
        "prb-mpc": _recipe("pretrain_prb", "mpc"),
        "prb-mcts": _recipe("pretrain_prb", "mcts"),
        "tem-mcts": _recipe("train_tem", "tem_mcts"),
        "tem": _recipe("train_tem", "tem_mcts")._replace(
            stage=None, shipped=Path(__file__).parent / "pretrained"
        ),
    },
    on_gpu=("pretrain_online", "pretrain_prb", "accumulate", "train_tem", "evaluate"),
    marker="model.json",
    load=f"{__package__}.store:load",
    presets={"study": _STUDY, "memory": _MEMORY, "thesis": _AS_IN_THE_THESIS},
    check=_check,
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
        "tem": "The tem-mcts that ships: tree search over jumps from one episodic memory to the next.",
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
