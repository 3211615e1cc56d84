"""Finding spheres in frames, imagined ones too."""

from itertools import product

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from episodic_aif.arena.palette import sphere_colours, sphere_pixels

LEAST_SHARE = 3 / 32**2  # of a frame, so that a stray pixel is no sphere
SHADE = 8  # of 255: colours are told apart this finely
SCENERY_FRAMES = 500
USUAL_SHARE = 0.005  # of the pixels, that a shade needs to count as lying behind spheres
BLENDS = (0.2, 0.4, 0.6, 0.8, 1.0)  # the sphere's share of a pixel
NOTHING = -1


class Detector:
    """A pixel belongs to a sphere if it is most like a blend with the scenery that is mostly that sphere.

    A decoder blends a sphere with what lies behind it. A fixed tolerance would miss the fainter blobs, and
    the nearest pure colour would take a faint yellow for green.
    """

    def __init__(self, true_frames: np.ndarray, rules: str) -> None:
        frames = true_frames[:: 1 + len(true_frames) // SCENERY_FRAMES]
        pixels = frames[~sphere_pixels(frames, rules=rules).any(0)] // SHADE
        shades, counts = np.unique(pixels, axis=0, return_counts=True)
        scenery, usual = (shades + 0.5) * SHADE, counts >= USUAL_SHARE * counts.sum()
        known, labels = [scenery], [np.full(len(scenery), NOTHING)]
        for (colour, sphere), share in product(enumerate(sphere_colours(rules)), BLENDS):
            known.append(share * sphere + (1 - share) * scenery[usual])
            labels.append(np.full(usual.sum(), colour if share > 0.5 else NOTHING))
        every_shade = (np.indices((256 // SHADE,) * 3).transpose(1, 2, 3, 0) + 0.5) * SHADE
        self._colour = np.concatenate(labels).astype(np.int8)[KDTree(np.vstack(known)).query(every_shade)[1]]

    def colours(self, frames: np.ndarray) -> np.ndarray:
        """uint8 [..., H, W, 3] -> each pixel's sphere, in the order of COLOURS, or NOTHING: [..., H, W]."""
        return self._colour[tuple(np.moveaxis(frames // SHADE, -1, 0))]

    def share(self, frames: np.ndarray) -> np.ndarray:
        """Of each frame that spheres cover, [..., H, W, 3] -> [...]."""
        return (self.colours(frames) != NOTHING).mean((-2, -1))

    def shows_sphere(self, frames: np.ndarray) -> np.ndarray:
        return self.share(frames) >= LEAST_SHARE

    def columns(self, frames: np.ndarray) -> np.ndarray:
        """The middle column of each colour's largest blob, or NaN: [..., H, W, 3] -> [..., 3 colours]."""
        colours = self.colours(frames)
        columns = np.full((*colours.shape[:-2], 3), np.nan)
        for index in np.ndindex(columns.shape):
            blobs, count = ndimage.label(colours[index[:-1]] == index[-1])
            if (
                count
                and (largest := blobs == 1 + np.bincount(blobs.ravel())[1:].argmax()).mean() >= LEAST_SHARE
            ):
                columns[index] = np.nonzero(largest)[1].mean()
        return columns
