"""The Animal-AI arena. Importing this package registers its environments with Gymnasium."""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

if TYPE_CHECKING:
    from episodic_aif.arena.adapters.animalai_environment import AnimalAIEnvironment as AnimalAIEnvironment
    from episodic_aif.arena.adapters.animalai_vector import make_animalai_env_fns as make_animalai_env_fns
    from episodic_aif.arena.adapters.animalai_vector import make_animalai_vec_env as make_animalai_vec_env
    from episodic_aif.arena.adapters.mlagents_types import ActionTuple as ActionTuple
    from episodic_aif.arena.adapters.stable_baselines import AnimalAIVecEnv as AnimalAIVecEnv

__all__ = ["ActionTuple", "AnimalAIEnvironment"]  # not those that need another package

_ADAPTERS = {
    "ActionTuple": "mlagents_types",
    "AnimalAIEnvironment": "animalai_environment",
    "AnimalAIVecEnv": "stable_baselines",
    "make_animalai_env_fns": "animalai_vector",
    "make_animalai_vec_env": "animalai_vector",
}

gymnasium.register(
    "AnimalAI-v0",
    entry_point="episodic_aif.arena.adapters.environment:AnimalAIEnv",
    vector_entry_point="episodic_aif.arena.adapters.vector:AnimalAIVectorEnv",
)
for _name, _test in (("DelayedResponse", "response"), ("DelayedMatch", "match"), ("SerialOrder", "order")):
    gymnasium.register(
        f"{_name}-v0",
        entry_point="episodic_aif.arena.adapters.span:SpanEnv",
        vector_entry_point="episodic_aif.arena.adapters.span:SpanVectorEnv",
        kwargs={"test": _test},
    )


def __getattr__(name: str) -> Any:
    if name not in _ADAPTERS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # Late, so that reading an arena file imports no Numba.
    return getattr(importlib.import_module(f"{__name__}.adapters.{_ADAPTERS[name]}"), name)
