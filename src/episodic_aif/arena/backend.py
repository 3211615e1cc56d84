"""The choice between the embedded arena and the Unity player."""

from collections.abc import Sequence
from pathlib import Path

from episodic_aif.arena.interface import Arenas, Rays
from episodic_aif.arena.rule_sets import CURRENT, RulesLike, rule_set
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.errors import UserError


def open_arenas(
    configs: Sequence[ArenaConfig],
    *,
    seed: int,
    resolution: int = 32,
    max_steps: int | Sequence[int] | None = None,
    player: Path | None = None,
    threads: int = 1,
    rules: RulesLike = "current",
    camera: bool = True,
    grayscale: bool = False,
    rays: Rays | None = None,
    first_index: int = 0,
) -> Arenas:
    """One arena for each config: in the Unity player at `player` if that is given, and embedded if not."""
    if player is not None:
        if rule_set(rules) != CURRENT:
            raise UserError("a Unity player has its own rules; other rules need the embedded arena")
        from episodic_aif.arena.unity.arenas import UnityArenas

        return UnityArenas(
            configs,
            player=player,
            seed=seed,
            resolution=resolution,
            max_steps=max_steps,
            camera=camera,
            grayscale=grayscale,
            rays=rays,
        )
    from episodic_aif.arena.embedded import EmbeddedArenas

    return EmbeddedArenas(
        configs,
        seed=seed,
        resolution=resolution,
        max_steps=max_steps,
        threads=threads,
        rules=rules,
        camera=camera,
        grayscale=grayscale,
        rays=rays,
        first_index=first_index,
    )
