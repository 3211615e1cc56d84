"""The encoder Q(s) and the decoder P(o|s), which is Bernoulli in every channel."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from episodic_aif.agents.thesis.settings import ModelSettings
from episodic_aif.networks.gaussian import Gaussian

LEVELS = 8  # per channel, when colours are counted
RAREST = 1e-4  # a rarer colour weighs no more than one of this frequency


def _colour_bin(pixels: Tensor) -> Tensor:
    """[..., 3] -> int [...]."""
    levels = (pixels * (LEVELS - 1e-3)).floor()
    return (levels @ pixels.new_tensor([LEVELS**2, LEVELS, 1])).long()


class Autoencoder(nn.Module):
    """The kernels do not overlap, which makes an update less than half as costly on a CPU."""

    colour_weight: Tensor

    def __init__(self, settings: ModelSettings, resolution: int) -> None:
        super().__init__()
        self.settings = settings
        self.resolution = resolution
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
        self.background = nn.Parameter(torch.zeros(resolution, resolution, 3))  # logits
        self.register_buffer("colour_weight", torch.ones(LEVELS**3))

    def pixels(self, frames: np.ndarray) -> Tensor:
        """uint8 [B, H, W, 3] -> values from 0 to 1, on the network's device."""
        return torch.tensor(frames, device=self.background.device) / 255

    @torch.no_grad()
    def calibrate(self, pixels: Tensor) -> None:
        """Take the mean frame and the frequency of each colour from a sample [B, H, W, 3]."""
        self.background.copy_(pixels.mean(0).logit(1e-3))
        counts = _colour_bin(pixels).flatten().bincount(minlength=LEVELS**3)
        frequency = counts / counts.sum()
        weight = frequency.clamp(min=RAREST) ** -self.settings.rarity_exponent
        self.colour_weight.copy_(weight / (weight * frequency).sum())  # the mean pixel weighs 1

    def encode(self, pixels: Tensor) -> Gaussian:
        """Q(s), [B, H, W, 3] -> [B, S]."""
        contrast = 8 * (pixels - self.background.detach().sigmoid())  # about unit variance
        features = self.encoder_convolutions(contrast.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return Gaussian.from_layer(self.encoder_head(features.flatten(1)))

    def decode(self, state: Tensor) -> Tensor:
        """Logits of P(o|s), [B, S] -> [B, H, W, 3]."""
        features = self.decoder_head(state).view(len(state), self._side, self._side, -1)
        return self.decoder_convolutions(features.permute(0, 3, 1, 2)).permute(0, 2, 3, 1) + self.background

    def reconstruction_error(self, state: Tensor, pixels: Tensor) -> Tensor:
        """-ln P(o|s) with each pixel weighted by the rarity of its colour, [B]."""
        error = binary_cross_entropy_with_logits(self.decode(state), pixels, reduction="none")
        return (error * self.colour_weight[_colour_bin(pixels)][..., None]).flatten(1).sum(1)
