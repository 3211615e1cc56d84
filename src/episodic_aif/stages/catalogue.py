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
_MODEL = tuple(
    f"model/{name}.py"
    for name in (
        "autoencoder",
        "expected_free_energy",
        "files",
        "gaussian",
        "generative",
        "habit",
        "pictures",
        "preference",
        "settings",
        "transition",
    )
)
_ACTING = (
    *_MODEL,
    "planning/world.py",
    "planning/mpc.py",
    "agents/imagination.py",
    "agents/planning_agent.py",
)
_LEARNING = tuple(
    f"training/{name}.py" for name in ("learner", "model_learner", "modules", "fitting", "trainer")
)
_PRETRAIN_SECTIONS = ("arena", "model", "expected_free_energy", "mpc", "pretrain")
_PRETRAIN_CODE = (*_ARENA, *_ACTING, *_LEARNING, "training/pretraining.py")
_VALUE_CODE = (
    "arena",
    "seeds.py",
    *(f"model/{name}.py" for name in ("gaussian", "value_model", "value_palette", "value_recurrence")),
    *(f"memory/{name}.py" for name in ("sum_tree", "value_jumps", "value_stream")),
    *(f"planning/{name}.py" for name in ("world", "value_search")),
    "agents/value_agent.py",
    *(f"training/{name}.py" for name in ("learner", "modules", "trainer")),
    *(f"training/value_{name}.py" for name in ("consolidation", "explorer", "learner", "recall", "tasks")),
)
_OWN_TASK = ("stages/value_scores.py", "training/value_tasks.py")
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
        (*_ARENA, *_ACTING, "memory/episodic.py", "training/accumulation.py"),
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
            "training/subjective.py",
        ),
    ),
    "train_value": Stage("train_value:train_value", (), ("arena.player", "train_value"), _VALUE_CODE),
    "evaluate": Stage(
        "evaluate:evaluate",
        _MODELS,
        ("arena", "evaluate", *_PLANNERS),
        ("arena", "seeds.py", "model", "planning", "agents", "evaluation/play.py", *_OWN_TASK),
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
