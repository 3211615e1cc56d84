"""The Animal-AI arena. Importing this package registers `AnimalAI-v0` with Gymnasium."""

import gymnasium

gymnasium.register(
    "AnimalAI-v0",
    entry_point="episodic_aif.arena.environment:AnimalAIEnv",
    vector_entry_point="episodic_aif.arena.environment:AnimalAIVectorEnv",
)
