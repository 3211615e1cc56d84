"""The colours that an agent has met, and frames as counts of them."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from episodic_aif.errors import UserError
from episodic_aif.networks.palette_settings import PaletteSettings

LEVELS = 32  # per channel
FEWEST_PIXELS = 20  # of unknown colours, before the palette grows
FRAME_PIXELS = 1024  # tallies are scaled to a frame of this many, whatever its resolution
RARE = 0.015  # colours that are commoner than this are turned down at a network's input
MIXING_GAIN = 5.0  # Adam's steps are of one size, so this lets the colour mixtures learn faster than the rest
_SHADES = (np.indices((LEVELS,) * 3).reshape(3, -1).T * 8 + 3.5).astype(np.float32)  # [LEVELS^3, 3]


def is_dark(frames: np.ndarray) -> np.ndarray:
    """uint8 [N, H, W, 3] -> bool [N]."""
    return np.logical_not(frames.any((1, 2, 3)))


def mix_colours(tallies: Tensor, frequency: Tensor, mixing: Tensor) -> Tensor:
    """A network's first layer: tallies [..., K], each colour's frequency [K], weights [K, C] -> [..., C]."""
    gain = MIXING_GAIN * (frequency.clamp(min=RARE) / RARE).rsqrt()
    return tallies.log1p() @ (gain[:, None] * mixing)


def _shade(frames: np.ndarray) -> np.ndarray:
    """uint8 [..., 3] -> the row of _SHADES, int [...]."""
    level = (frames >> 3).astype(np.int16)
    return level[..., 0] << 10 | level[..., 1] << 5 | level[..., 2]


@lru_cache(maxsize=4)
def _cells(count: int, height: int, width: int, shape: tuple[int, int, int]) -> np.ndarray:
    """Where each pixel's cell starts in the flattened tallies, int [B, H, W]."""
    columns, rows, colours = shape
    cell = np.arange(width) * columns // width * rows + (np.arange(height) * rows // height)[:, None]
    return (cell + columns * rows * np.arange(count)[:, None, None]) * colours


class Palette(nn.Module):
    """A mixture over colours that starts empty, and gains a component when none explains what it sees."""

    colours: Tensor  # [K, 3]; the first `size` are in use
    size: Tensor
    nearest: Tensor  # the colour of each shade, [LEVELS^3]
    seen: Tensor  # pixels of each shade so far, [LEVELS^3]

    def __init__(self, settings: PaletteSettings) -> None:
        super().__init__()
        self.settings = settings
        self.shape = (settings.columns, settings.rows, settings.palette_size)
        self.register_buffer("colours", torch.zeros(settings.palette_size, 3))
        self.register_buffer("size", torch.tensor(0))
        self.register_buffer("nearest", torch.zeros(LEVELS**3, dtype=torch.uint8))
        self.register_buffer("seen", torch.zeros(LEVELS**3, dtype=torch.int64))

    def learn(self, frames: np.ndarray) -> bool:
        """Count these frames' pixels. True if the palette grew, which puts earlier tallies out of date."""
        self.seen += torch.from_numpy(np.bincount(_shade(frames).ravel(), minlength=LEVELS**3))
        met = np.flatnonzero(self.seen.numpy())
        before = int(self.size)
        while self.size < len(self.colours):
            unknown = self._distances(_SHADES[met]).min(1, initial=np.inf) > self.settings.palette_radius
            pixels = self.seen.numpy()[met] * unknown
            if pixels.sum() <= FEWEST_PIXELS:
                break
            self.colours[self.size] = torch.from_numpy(_SHADES[met[pixels.argmax()]])
            self.size += 1
        if grew := int(self.size) > before:
            self.nearest.copy_(torch.from_numpy(self._distances(_SHADES).argmin(1)))
        return grew

    def _distances(self, shades: np.ndarray) -> np.ndarray:
        return np.linalg.norm(shades[:, None] - self.colours[: int(self.size)].numpy(), axis=2)

    def frequency(self) -> Tensor:
        """Each colour's share of all the pixels seen, [K]."""
        counts = np.bincount(self.nearest.numpy(), self.seen.numpy(), len(self.colours))
        return torch.from_numpy(counts / max(counts.sum(), 1)).float()

    def tally(self, frames: np.ndarray) -> np.ndarray:
        """Pixels of each colour in each cell: uint8 [B, H, W, 3] -> float32 [B, columns, rows, K]."""
        (count, height, width, _), (columns, rows, colours) = frames.shape, self.shape
        if height < rows or width < columns:
            raise UserError(f"this agent needs frames of at least {columns} by {rows} pixels")
        index = _cells(count, height, width, self.shape) + self.nearest.numpy().take(_shade(frames))
        counts = np.bincount(index.ravel(), minlength=count * columns * rows * colours)
        return counts.reshape(count, *self.shape).astype(np.float32) * (FRAME_PIXELS / (height * width))

    def novelty(self, tallies: np.ndarray) -> np.ndarray:
        """ln of what each frame's tally teaches about the colours' frequencies, up to a constant.

        Counts h move a Dirichlet with counts n by a KL of about the sum of h^2 / 2n.
        """
        share = tallies.sum((-3, -2)) / FRAME_PIXELS
        return np.log(np.square(share) @ (1 / (self.frequency().numpy() + 1e-4)))
