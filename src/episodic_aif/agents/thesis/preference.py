"""What the agent would like to see: ln P(o) = weights . evidence(o), up to a constant."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy

from episodic_aif.agents.thesis.settings import PreferenceSettings
from episodic_aif.arena.palette import sphere_colours
from episodic_aif.training.task_settings import TaskCard

LEAST_EXPONENT = -30.0  # below this lie subnormal numbers, which a CPU is very slow to add


class ColourPreference(nn.Module):
    """The evidence for a colour is ln(1 + its pixels), so that a distant sphere already counts."""

    weights: Tensor
    colours: Tensor
    attention: Tensor

    def __init__(self, settings: PreferenceSettings, resolution: int, colours: Tensor) -> None:
        super().__init__()
        self.tolerance = settings.tolerance
        offset = (torch.arange(resolution) + 0.5) / resolution - 0.5
        attention = (-0.5 * (offset / (settings.focus or torch.inf)).square()).exp()  # [W]
        weights = torch.tensor([settings.green, settings.yellow, settings.red])
        self.register_buffer("weights", weights, persistent=False)
        self.register_buffer("colours", colours, persistent=False)
        self.register_buffer("attention", attention.repeat(resolution), persistent=False)

    def evidence(self, pixels: Tensor) -> Tensor:
        """[B, H, W, 3] -> [B, 3 colours]."""
        pixels = pixels.flatten(1, 2).transpose(1, 2).contiguous()  # [B, 3, H W]
        distance = (  # squared, [B, 3 colours, H W]
            pixels.square().sum(1, keepdim=True)
            - 2 * self.colours @ pixels
            + self.colours.square().sum(1, keepdim=True)
        )
        exponent = (distance / (-2 * self.tolerance**2)).clamp(min=LEAST_EXPONENT)
        return (exponent.exp() @ self.attention).log1p()


class ImagePreference(nn.Module):
    """The thesis's: the log-likelihood of one image, a green sphere that fills the view."""

    weights: Tensor
    green: Tensor

    def __init__(self, green: Tensor) -> None:
        super().__init__()
        self.register_buffer("weights", torch.ones(1), persistent=False)
        self.register_buffer("green", green, persistent=False)

    def evidence(self, pixels: Tensor) -> Tensor:
        """[B, H, W, 3] -> [B, 1]."""
        error = binary_cross_entropy(pixels, self.green.expand_as(pixels), reduction="none")
        return -error.flatten(1).sum(1, keepdim=True)


class NoPreference(nn.Module):
    """Outside the arena, nothing is known to be worth seeing."""

    weights: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("weights", torch.zeros(0), persistent=False)

    def evidence(self, observations: Tensor) -> Tensor:
        return observations.new_zeros(len(observations), 0)


def make_preference(
    settings: PreferenceSettings, task: TaskCard
) -> ColourPreference | ImagePreference | NoPreference:
    if not task.in_arenas:
        return NoPreference()
    colours = torch.tensor(sphere_colours(task.rules or "current")) / 255  # [3 colours, 3]
    if settings.kind == "image":
        return ImagePreference(colours[0])
    return ColourPreference(settings, task.resolution, colours)
