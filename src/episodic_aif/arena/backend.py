"""The choice between the embedded arena and the Unity player."""

from collections.abc import Sequence
from pathlib import Path

from episodic_aif.arena.interface import Arenas
from episodic_aif.arena.spec import ArenaConfig


def open_arenas(
    configs: Sequence[ArenaConfig],
    *,
    seed: int,
    resolution: int = 32,
    max_steps: int | Sequence[int] | None = None,
    player: Path | None = None,
    threads: int = 1,
) -> Arenas:
    """One arena for each config: in the Unity player at `player` if that is given, and embedded if not."""
    if player is not None:
        from episodic_aif.arena.unity.arenas import UnityArenas

        return UnityArenas(configs, player=player, seed=seed, resolution=resolution, max_steps=max_steps)
    from episodic_aif.arena.embedded import EmbeddedArenas

    return EmbeddedArenas(configs, seed=seed, resolution=resolution, max_steps=max_steps, threads=threads)
