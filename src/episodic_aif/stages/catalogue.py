"""The stages, and what each depends on. Both dvc.yaml and a job's fingerprint come from this table."""

from typing import NamedTuple


class Stage(NamedTuple):
    function: str  # module:function, within this package
    inputs: tuple[str, ...]  # the stages whose outputs it reads
    sections: tuple[str, ...]  # of params.yaml, or single settings
    code: tuple[str, ...]  # modules that shape its outputs, besides its own


class Recipe(NamedTuple):
    """How an evaluated agent is put together."""

    model: str | None = None  # the stage that trains it
    planner: str | None = None  # the section of params.yaml with its planner


AGENTS = {
    "online-mpc": Recipe("pretrain_online", "mpc"),
    "prb-mpc": Recipe("pretrain_prb", "mpc"),
    "prb-mcts": Recipe("pretrain_prb", "mcts"),
    "tem-mcts": Recipe("train_tem", "tem_mcts"),
    "tem-value": Recipe("train_value"),
    "random": Recipe(),
    "follower": Recipe(),
}

_ARENA = ("arena", "seeds.py", "training/experience.py")
_MODEL = _ACTING = ("agents/thesis", "networks", "planning")
_LEARNING = ("training/learner.py", "training/trainer.py")
_PRETRAIN_SECTIONS = ("arena", "model", "expected_free_energy", "mpc", "pretrain")
_PRETRAIN_CODE = (*_ARENA, *_ACTING, *_LEARNING)
_VALUE_CODE = ("arena", "seeds.py", "agents/value", "networks", "memory", "planning", "training")
_OWN_TASK = ("stages/own_task.py", "training/tasks.py")
_MODELS = tuple(dict.fromkeys(recipe.model for recipe in AGENTS.values() if recipe.model))
_PLANNERS = tuple(dict.fromkeys(recipe.planner for recipe in AGENTS.values() if recipe.planner))

STAGES = {
    "collect": Stage("collect:collect", (), ("arena", "collect"), _ARENA),
    "pretrain_online": Stage("pretrain:pretrain_online", ("collect",), _PRETRAIN_SECTIONS, _PRETRAIN_CODE),
    "pretrain_prb": Stage(
        "pretrain:pretrain_prb",
        ("collect",),
        (*_PRETRAIN_SECTIONS, "replay"),
        (*_PRETRAIN_CODE, "memory/replay.py", "memory/sum_tree.py"),
    ),
    "accumulate": Stage(
        "accumulate:accumulate",
        ("pretrain_prb",),
        ("arena", "mpc", "accumulate"),
        (*_ARENA, *_ACTING, "memory/episodic.py", "agents/thesis/accumulation.py"),
    ),
    "train_tem": Stage(
        "train_tem:train_tem",
        ("collect", "pretrain_prb", "accumulate"),
        ("arena", "train_tem"),
        (
            *_MODEL,
            "seeds.py",
            *_LEARNING,
            "memory/episodic.py",
            "memory/action_summary.py",
            "agents/thesis/subjective.py",
        ),
    ),
    "train_value": Stage("train_value:train_value", (), ("arena.player", "train_value"), _VALUE_CODE),
    "evaluate": Stage(
        "evaluate:evaluate",
        _MODELS,
        ("arena", "evaluate", *_PLANNERS),
        ("arena", "seeds.py", "networks", "planning", "agents", "evaluation/play.py", *_OWN_TASK),
    ),
    "report": Stage(
        "report:report",
        ("collect", "accumulate", *_MODELS, "evaluate"),
        ("report",),
        (*_MODEL, "arena/palette.py", "seeds.py", "evaluation/report", "evaluation/statistics.py"),
    ),
    "discrete": Stage(
        "discrete:discrete",
        (),
        ("discrete",),
        ("discrete", "evaluation/discrete_examples.py", "evaluation/discrete_figures.py"),
    ),
}
ONCE_FOR_ALL_SEEDS = ("report", "discrete")


def code_of(stage: str) -> tuple[str, ...]:
    """Paths within the package."""
    return (f"stages/{STAGES[stage].function.partition(':')[0]}.py", *STAGES[stage].code)
