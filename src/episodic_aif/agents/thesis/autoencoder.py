"""The encoder Q(s) and the decoder P(o|s): of frames, Bernoulli in every channel, or of vectors."""

import math
from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad
from torch.special import entr

from episodic_aif import user_code
from episodic_aif.agents.thesis.settings import ModelSettings
from episodic_aif.errors import UserError
from episodic_aif.networks.gaussian import Gaussian
from episodic_aif.training.task_settings import TaskCard

LEVELS = 8  # per channel, when colours are counted
RAREST = 1e-4  # a rarer colour weighs no more than one of this frequency
COLUMNS, WIDTH = 8, 64  # of a frame; and of the network that they share
VECTOR_NOISE = 0.05  # of an observed number, in its standard deviations


def _colour_bin(pixels: Tensor) -> Tensor:
    """[..., 3] -> int [...]."""
    levels = (pixels * (LEVELS - 1e-3)).floor()
    return (levels @ pixels.new_tensor([LEVELS**2, LEVELS, 1])).long()


class FrameAutoencoder(nn.Module, ABC):
    """What every autoencoder of frames shares."""

    colour_weight: Tensor

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.settings = settings
        self.register_buffer("colour_weight", torch.ones(LEVELS**3))

    @abstractmethod
    def encode(self, pixels: Tensor) -> Gaussian:
        """Q(s), [B, H, W, 3] -> [B, S]."""

    @abstractmethod
    def decode(self, state: Tensor) -> Tensor:
        """Logits of P(o|s), [B, S] -> [B, H, W, 3]."""

    def inputs(self, frames: np.ndarray) -> Tensor:
        """uint8 [B, H, W, 3] -> pixels from 0 to 1, on the network's device."""
        return torch.tensor(frames, device=self.colour_weight.device) / 255

    def expected(self, state: Tensor) -> Tensor:
        """The mean of P(o|s), [B, S] -> pixels [B, H, W, 3]."""
        return self.decode(state).sigmoid()

    def observations(self, state: Tensor) -> np.ndarray:
        return (self.expected(state) * 255).round().byte().cpu().numpy()

    @torch.no_grad()
    def calibrate(self, pixels: Tensor) -> None:
        """Take the frequency of each colour from a sample [B, H, W, 3]."""
        counts = _colour_bin(pixels).flatten().bincount(minlength=LEVELS**3)
        frequency = counts / counts.sum()
        weight = frequency.clamp(min=RAREST) ** -self.settings.rarity_exponent
        self.colour_weight.copy_(weight / (weight * frequency).sum())  # the mean pixel weighs 1

    def rarity(self, pixels: Tensor) -> Tensor:
        """How much each pixel weighs, [B, H, W, 3] -> [B, H, W, 1]."""
        return self.colour_weight[_colour_bin(pixels)][..., None]

    def reconstruction_error(self, state: Tensor, pixels: Tensor) -> Tensor:
        """-ln P(o|s) with each pixel weighted by the rarity of its colour, [B]."""
        error = binary_cross_entropy_with_logits(self.decode(state), pixels, reduction="none")
        return (error * self.rarity(pixels)).flatten(1).sum(1)

    @staticmethod
    def parameter_information(pixels: Tensor) -> Tensor:
        """E H(o|s, theta) - E H(o|s): below zero where the masks disagree. [M, B, H, W, 3] -> [B]."""

        def entropy(probability: Tensor) -> Tensor:
            return entr(probability) + entr(1 - probability)

        return (entropy(pixels).mean(0) - entropy(pixels.mean(0))).flatten(1).sum(1)


class _OverBackground(FrameAutoencoder):
    """Its networks see and draw only what differs from the mean frame."""

    def __init__(self, settings: ModelSettings, resolution: int) -> None:
        super().__init__(settings)
        self.background = nn.Parameter(torch.zeros(resolution, resolution, 3))  # logits

    @torch.no_grad()
    def calibrate(self, pixels: Tensor) -> None:
        super().calibrate(pixels)
        self.background.copy_(pixels.mean(0).logit(1e-3))

    def contrast(self, pixels: Tensor) -> Tensor:
        return 8 * (pixels - self.background.detach().sigmoid())  # about unit variance


class ColumnAutoencoder(_OverBackground):
    """Each column of the frame has its own part of the state, and all share one network.

    What it learns of a thing in one place so holds in every other, and a small thing does not compete for
    the state with a large one beside it.
    """

    def __init__(self, settings: ModelSettings, resolution: int) -> None:
        super().__init__(settings, resolution)
        strip, self._each = 3 * resolution**2 // COLUMNS, math.ceil(settings.state_size / COLUMNS)
        self.strip_encoder = nn.Sequential(nn.Linear(strip, WIDTH), nn.ReLU())
        self.encoder = nn.Sequential(nn.Linear(3 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 2 * self._each))
        self.decoder = nn.Sequential(
            nn.Linear(3 * self._each, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, strip),
        )

    def encode(self, pixels: Tensor) -> Gaussian:
        strips = (
            self.contrast(pixels).unflatten(2, (COLUMNS, -1)).transpose(1, 2).flatten(2)
        )  # [B, columns, ...]
        by_column = Gaussian.from_layer(self.encoder(_with_neighbours(self.strip_encoder(strips))))
        return Gaussian(
            *(part.transpose(1, 2).flatten(1)[:, : self.settings.state_size] for part in by_column)
        )

    def decode(self, state: Tensor) -> Tensor:
        filled = pad(state, (0, COLUMNS * self._each - state.shape[1]))
        strips = self.decoder(_with_neighbours(filled.unflatten(1, (-1, COLUMNS)).transpose(1, 2)))
        pixels = strips.unflatten(2, (len(self.background), -1)).transpose(1, 2)  # [B, H, columns, ...]
        return pixels.reshape(len(state), *self.background.shape) + self.background


def _with_neighbours(columns: Tensor) -> Tensor:
    """[B, columns, F] -> [B, columns, 3 F]."""
    padded = pad(columns, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2], columns, padded[:, 2:]], dim=2)


class DenseAutoencoder(_OverBackground):
    """Convolutions whose kernels do not overlap, and then one state for the whole frame."""

    def __init__(self, settings: ModelSettings, resolution: int) -> None:
        super().__init__(settings, resolution)
        self._side = resolution // 8
        features = 64 * self._side**2
        self.encoder_convolutions = nn.Sequential(
            nn.Conv2d(3, 32, 4, stride=4), nn.ReLU(), nn.Conv2d(32, 64, 2, stride=2), nn.ReLU()
        )
        self.encoder_head = nn.Sequential(
            nn.Linear(features, 192), nn.ReLU(), nn.Linear(192, 2 * settings.state_size)
        )
        self.decoder_head = nn.Sequential(
            nn.Linear(settings.state_size, 192), nn.ReLU(), nn.Linear(192, features), nn.ReLU()
        )
        self.decoder_convolutions = nn.Sequential(
            nn.Conv2d(64, 32 * 2**2, 1),
            nn.PixelShuffle(2),
            nn.ReLU(),
            nn.Conv2d(32, 3 * 4**2, 1),
            nn.PixelShuffle(4),
        )

    def encode(self, pixels: Tensor) -> Gaussian:
        features = self.encoder_convolutions(self.contrast(pixels).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return Gaussian.from_layer(self.encoder_head(features.flatten(1)))

    def decode(self, state: Tensor) -> Tensor:
        features = self.decoder_head(state).view(len(state), self._side, self._side, -1)
        return self.decoder_convolutions(features.permute(0, 3, 1, 2)).permute(0, 2, 3, 1) + self.background


class UsersAutoencoder(FrameAutoencoder):
    """`NAME(settings, resolution)`, tried at once so that a wrong shape is named before any training."""

    def __init__(self, name: str, settings: ModelSettings, resolution: int) -> None:
        super().__init__(settings)
        make = user_code.resolve(name)
        user_code.check_call(make, f"{name} must take (settings, resolution)", settings, resolution)
        self.theirs = theirs = make(settings, resolution)
        if (
            not isinstance(theirs, nn.Module)
            or not hasattr(theirs, "encode")
            or not hasattr(theirs, "decode")
        ):
            raise UserError(f"{name} must return a torch.nn.Module with `encode` and `decode`")
        pixels = torch.zeros(2, resolution, resolution, 3)
        posterior = self.encode(pixels)
        if not isinstance(posterior, Gaussian) or posterior.mean.shape != (2, settings.state_size):
            raise UserError(f"{name}: encode must turn pixels [B, H, W, 3] into a Gaussian [B, state_size]")
        if self.decode(posterior.mean).shape != pixels.shape:
            raise UserError(f"{name}: decode must turn states [B, state_size] into logits [B, H, W, 3]")

    def encode(self, pixels: Tensor) -> Gaussian:
        return self.theirs.encode(pixels)

    def decode(self, state: Tensor) -> Tensor:
        return self.theirs.decode(state)


class VectorCode(nn.Module):
    """A vector is its own state, in standard deviations. Far values are squashed, since a skilled agent
    goes where random play never did."""

    mean: Tensor
    spread: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))

    def inputs(self, vectors: np.ndarray) -> Tensor:
        return self.mean.new_tensor(vectors)

    def calibrate(self, vectors: Tensor) -> None:
        spread = vectors.std(0)
        self.mean.copy_(vectors.mean(0))
        self.spread.copy_(torch.where(spread > 1e-6, spread, 1))

    def encode(self, vectors: Tensor) -> Gaussian:
        state = ((vectors - self.mean) / self.spread).asinh()
        return Gaussian(state, torch.full_like(state, 2 * math.log(VECTOR_NOISE)))

    def expected(self, state: Tensor) -> Tensor:
        return self.mean + self.spread * state.sinh()

    def observations(self, state: Tensor) -> np.ndarray:
        return self.expected(state).cpu().numpy()

    def reconstruction_error(self, state: Tensor, vectors: Tensor) -> Tensor:
        return ((state - self.encode(vectors).mean) / VECTOR_NOISE).square().sum(1) / 2

    def parameter_information(self, vectors: Tensor) -> Tensor:
        """As for frames, with Gaussians. [M, B, D] -> [B]."""
        return -(self.encode(vectors).mean.var(0) / VECTOR_NOISE**2).log1p().sum(1) / 2


def autoencoder_for(settings: ModelSettings, task: TaskCard) -> FrameAutoencoder | VectorCode:
    if task.vector_size and settings.autoencoder:
        raise UserError("model.autoencoder is for frames, and this task observes vectors")
    if task.vector_size:
        return VectorCode(task.vector_size)
    if settings.autoencoder:
        return UsersAutoencoder(settings.autoencoder, settings, task.resolution)
    return (ColumnAutoencoder if settings.columns else DenseAutoencoder)(settings, task.resolution)
