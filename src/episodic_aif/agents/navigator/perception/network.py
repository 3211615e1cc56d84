"""The network from a frame to a belief about it. The equations are those of docs/navigator-perception.md.

N frames are cut into C columns of R patches, and P pixels are asked about.
"""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, softplus

from episodic_aif.agents.navigator.perception import pixels
from episodic_aif.agents.navigator.perception.pixels import CUES, EYE, GUESSES, PATCH, PATCH_INPUTS, PATCHES
from episodic_aif.agents.navigator.perception.settings import NetworkSettings
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Food, Sight, Surface, focal_length
from episodic_aif.errors import UserError
from episodic_aif.networks.weights import load_with_settings, save_with_settings

KIND, WEIGHTS = "perception network", "perception.npz"
POINTERS = 2  # guesses at ln depth that each column learns to make
DEPTH_OUTPUTS = GUESSES + POINTERS + 4
FOOD_DOUBT = torch.tensor([[1.5], [0], [0], [0]])  # nats for no food, since training favours food (eq. 4)
SMALLEST_SPREAD = 0.01
DEPTH_RANGE = (0.01, 100.0)
CHUNK = 16  # frames at a time, so that the work stays in the processor's cache


class LogBelief(NamedTuple):
    """A Laplace distribution over the logarithm of a length."""

    mean: Tensor
    spread: Tensor  # its standard deviation


class Belief(NamedTuple):
    surface: Tensor  # [len(Surface), P] logits
    food: Tensor  # [len(Food), P] logits
    depth: LogBelief  # [P]
    food_depth: LogBelief  # [P]
    height: LogBelief  # [N]


class _ColumnLayer(nn.Module):
    """Each column hears from the two that are `reach` away, and from the mean of them all."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.reach, self.norm = reach, nn.LayerNorm(width)
        self.hidden = nn.Linear(3 * width, width)
        self.own, self.shared = nn.Linear(width, width), nn.Linear(width, width, bias=False)

    def forward(self, columns: Tensor) -> Tensor:
        own = self.norm(columns)
        padded = pad(own, (0, 0, self.reach, self.reach))
        hidden = self.hidden(torch.cat([padded[:, :PATCHES], own, padded[:, -PATCHES:]], 2)).relu()
        return columns + self.own(hidden) + self.shared(hidden.mean(1, keepdim=True))


def _spread(output: Tensor) -> Tensor:
    return SMALLEST_SPREAD + softplus(output - 1)


def _log_depth(outputs: Tensor, guesses: Tensor, lift: Tensor) -> LogBelief:
    """Eq. 2: [DEPTH_OUTPUTS, P], guesses [K, P] and ln(height / EYE) [P]. One more guess is 0."""
    weights, (follows, correction, spread) = outputs[:-3].softmax(0), outputs[-3:]
    mean = (weights[:-1] * guesses).sum(0) + follows.sigmoid() * lift + correction / 4
    return LogBelief(mean, _spread(spread))


class Perception(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        patch, column, pixel = settings.patch_width, settings.column_width, settings.pixel_width
        self.embed = nn.Linear(PATCH_INPUTS, patch)
        self.gather = nn.Linear(PATCHES * patch, column)
        layers = [_ColumnLayer(column, reach=2 ** (k % 3)) for k in range(settings.column_layers)]
        self.columns = nn.Sequential(*layers, nn.LayerNorm(column))
        self.height = nn.Linear(column, 2)
        self.scatter = nn.Linear(column, PATCHES * patch)
        self.neighbours = nn.Conv2d(patch, patch, 3, padding=1)
        self.point = nn.Linear(patch, 2 * POINTERS)
        self.from_patch, self.from_cues = nn.Linear(patch, pixel, bias=False), nn.Linear(CUES, pixel)
        self.hidden = nn.Linear(pixel, pixel)
        self.answer = nn.Linear(pixel, len(Surface) + len(Food) + 2 * DEPTH_OUTPUTS)

    def forward(self, frames: np.ndarray, runs: np.ndarray, focal: np.ndarray, asked: np.ndarray) -> Belief:
        """uint8 [N, H, W, 3], their runs, focal lengths [N], and int [P, 3] of frame, row and column."""
        # Memory is slower than arithmetic here, hence all that is done in place.
        inputs = torch.from_numpy(pixels.cut_patches(frames, runs, focal))
        patches = self.embed(inputs).relu_().view(len(frames), PATCHES, -1)  # [N, C, R * features]
        columns = self.columns(self.gather(patches))  # [N, C, features]
        lift, height_spread = self.height(columns.mean(1)).T
        patches = (self.scatter(columns) + patches).unflatten(2, (PATCHES, -1)).permute(0, 3, 1, 2)
        patches = (self.neighbours(patches).relu_() + patches).permute(0, 2, 3, 1).flatten(0, 2)
        # A pointer picks the patch of its column in which something stands, such as the foot of glass.
        score, offset = self.point(patches).T.reshape(2, POINTERS, -1, PATCHES)  # each [POINTERS, N * C, R]
        level = inputs[:, -CUES].view(-1, PATCHES)
        pointed = (score.softmax(2) * (level + offset / 2)).sum(2)

        frame, row, column = torch.from_numpy(asked).T
        cues = torch.from_numpy(pixels.cues_at(frames, runs, focal, asked))
        strip = frame * PATCHES + column // PATCH
        around = patches.index_select(0, strip * PATCHES + row // PATCH)
        hidden = self.from_cues(cues).addmm_(around, self.from_patch.weight.T).relu_()
        hidden = self.hidden(hidden).relu_()
        # Pixels go last, since torch is slow along a short last axis.
        outputs = torch.addmm(self.answer.bias[:, None], self.answer.weight, hidden.T)
        surface, food, *depths = outputs.split([len(Surface), len(Food), DEPTH_OUTPUTS, DEPTH_OUTPUTS])
        guesses = torch.cat([cues[:, :GUESSES].T, pointed.gather(1, strip.expand(POINTERS, -1))])
        lifts = lift.index_select(0, frame)
        depth, food_depth = (_log_depth(each, guesses, lifts) for each in depths)
        height = LogBelief(lift + math.log(EYE), _spread(height_spread))
        return Belief(surface, food, depth, food_depth, height)

    @torch.inference_mode()
    def see(self, frames: np.ndarray, field_of_view: float | np.ndarray) -> Sight:
        """uint8 [N, 84, 84, 3], taken with that many degrees of view: one number, or one for each frame."""
        if frames.dtype != np.uint8 or frames.shape[1:] != (RESOLUTION, RESOLUTION, 3):
            raise UserError(
                f"perception needs uint8 frames [N, {RESOLUTION}, {RESOLUTION}, 3], "
                f"not {frames.dtype} {list(frames.shape)}"
            )
        frames = np.ascontiguousarray(frames)
        focal = focal_length(np.full(len(frames), field_of_view))
        kinds = (np.uint8, np.float32, np.float32, np.float32, np.uint8, np.float32, np.float32)
        images = [np.empty(frames.shape[:3], kind) for kind in kinds]
        sight = Sight(*images, *np.empty((2, len(frames)), np.float32))
        for start in range(0, len(frames), CHUNK):
            chunk = slice(start, start + CHUNK)
            self._see(frames[chunk], focal[chunk], Sight(*(each[chunk] for each in sight)))
        return sight

    def _see(self, frames: np.ndarray, focal: np.ndarray, into: Sight) -> None:
        runs = pixels.find_runs(frames)
        keys = pixels.key_pixels(runs)
        belief = self(frames, runs, focal, keys)
        confidence, surface = belief.surface.softmax(0).max(0)
        depth = belief.depth.mean.exp().clamp(*DEPTH_RANGE)
        source, into.depth[:] = pixels.interpolate(keys, surface.numpy(), depth.numpy())
        for image, at_keys in (
            (into.surface, surface.byte()),
            (into.confidence, confidence),
            (into.spread, belief.depth.spread),
            (into.food, (belief.food + FOOD_DOUBT).max(0).indices.byte()),
            (into.food_depth, belief.food_depth.mean.exp().clamp(*DEPTH_RANGE)),
            (into.food_spread, belief.food_depth.spread),
        ):
            at_keys.numpy().take(source, out=image, mode="wrap")  # the mode that writes in place
        into.food[:] = pixels.without_fragments(into.food, runs)
        into.height[:], into.height_spread[:] = belief.height.mean.exp().numpy(), belief.height.spread.numpy()

    def save(self, path: Path) -> None:
        save_with_settings(self, self.settings, path, KIND)

    @classmethod
    def load(cls, path: Path) -> "Perception":
        return load_with_settings(cls, NetworkSettings, path, KIND)
