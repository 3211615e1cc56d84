"""Diagonal Gaussians. Every quantity is in nats and summed over the last axis."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

LOG_VARIANCE_BOUND = 10.0


class Gaussian(NamedTuple):
    mean: Tensor  # [..., S]
    log_variance: Tensor  # [..., S]

    @classmethod
    def from_layer(cls, output: Tensor) -> Self:
        """[..., 2 S] -> a Gaussian whose variance can neither vanish nor overflow."""
        mean, unbounded = output.chunk(2, dim=-1)
        return cls(mean, LOG_VARIANCE_BOUND * torch.tanh(unbounded / LOG_VARIANCE_BOUND))

    @classmethod
    def stack(cls, parts: Sequence["Gaussian"]) -> Self:
        return cls(*(torch.stack(each) for each in zip(*parts, strict=True)))

    def take(self, index: np.ndarray | slice) -> Self:
        return type(self)(self.mean[index], self.log_variance[index])

    def detach(self) -> Self:
        return type(self)(self.mean.detach(), self.log_variance.detach())

    def sharpened(self, precision: Tensor) -> Self:
        """N(mean, spread^2 / w), eq. 24; `precision` is [...]."""
        return type(self)(self.mean, self.log_variance - precision.log()[..., None])

    def sample(self, rng: np.random.Generator) -> Tensor:
        # Noise comes from NumPy, so one generator holds a run's whole random state on any device.
        noise = torch.from_numpy(rng.standard_normal(self.mean.shape, np.float32)).to(self.mean.device)
        return self.mean + (self.log_variance / 2).exp() * noise

    def entropy(self) -> Tensor:
        return (self.log_variance + math.log(2 * math.pi * math.e)).sum(-1) / 2

    def kl(self, prior: "Gaussian") -> Tensor:
        """KL[self || prior]."""
        return self.kl_by_dimension(prior).sum(-1)

    def kl_by_dimension(self, prior: "Gaussian") -> Tensor:
        log_ratio = self.log_variance - prior.log_variance
        distance = (self.mean - prior.mean).square() * (-prior.log_variance).exp()
        return (log_ratio.exp() + distance - 1 - log_ratio) / 2

    def kl_to_standard(self) -> Tensor:
        """KL[self || N(0, I)]."""
        return (self.log_variance.exp() + self.mean.square() - 1 - self.log_variance).sum(-1) / 2
