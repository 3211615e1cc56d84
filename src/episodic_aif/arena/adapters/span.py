"""The tests of memory span as Gymnasium environments, with a new task in each episode."""

from typing import Any

from episodic_aif.arena.adapters.environment import AnimalAIEnv
from episodic_aif.arena.adapters.settings import check_count, check_switch
from episodic_aif.arena.adapters.vector import AnimalAIVectorEnv
from episodic_aif.arena.tasks import span
from episodic_aif.errors import UserError


def _arena_settings(
    test: str,
    delay: Any = span.TRAINING_DELAYS,
    distractors: int = span.USUAL_DISTRACTORS,
    moving: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    if "arena" in settings:
        raise UserError("a test of span draws its own arenas: leave `arena` out, or make AnimalAI-v0")
    check_count("distractors", distractors, 0)
    check_switch("moving", moving)
    design = span.Design((test,), span.delay_range(delay), int(distractors), bool(moving))
    return settings | {"arena": design.draw}


class SpanEnv(AnimalAIEnv):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**_arena_settings(**settings))


class SpanVectorEnv(AnimalAIVectorEnv):
    def __init__(self, num_envs: int = 1, **settings: Any) -> None:
        super().__init__(num_envs, **_arena_settings(**settings))
