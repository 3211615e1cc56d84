"""Telling spheres from the rest of a frame by their colour."""

import numpy as np

from episodic_aif.arena.interface import SPHERE_RGB


def sphere_pixels(frames: np.ndarray, tolerance: int = 24) -> np.ndarray:
    """Pixels within `tolerance` of each sphere colour in every channel: uint8 [..., 3] -> bool [3, ...]."""
    channels = np.moveaxis(frames, -1, 0).astype(np.int16, order="C")
    colours = SPHERE_RGB.astype(np.int16).reshape(3, 3, *[1] * (frames.ndim - 1))
    return (np.abs(channels - colours) <= tolerance).all(1)
