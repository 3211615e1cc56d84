"""Telling spheres from the rest of a frame by their colour."""

import numpy as np

from episodic_aif.arena.rule_sets import RulesLike, rule_set


def sphere_colours(rules: RulesLike = "current") -> np.ndarray:
    """uint8 [3, 3]: the green, the yellow and the red sphere's RGB."""
    colours = rule_set(rules).look.colours
    return np.array([colours[name] for name in ("GoodGoal", "GoodGoalMulti", "BadGoal")], np.uint8)


def sphere_pixels(frames: np.ndarray, tolerance: int = 24, rules: RulesLike = "current") -> np.ndarray:
    """Pixels within `tolerance` of each sphere colour in every channel: uint8 [..., 3] -> bool [3, ...]."""
    channels = np.ascontiguousarray(np.moveaxis(frames, -1, 0))
    colours = sphere_colours(rules).astype(int).reshape(3, 3, *[1] * (frames.ndim - 1))
    low, high = np.clip([colours - tolerance, colours + tolerance], 0, 255).astype(np.uint8)
    near = channels - low <= high - low  # in bytes, so what is below `low` wraps round to above
    return near[:, 0] & near[:, 1] & near[:, 2]
