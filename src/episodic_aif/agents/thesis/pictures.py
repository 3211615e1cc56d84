"""What a model makes of frames, as frames."""

import numpy as np
import torch
from torch import Tensor

from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.transition import NUM_ACTIONS


def _frames(model: GenerativeModel, state: Tensor) -> np.ndarray:
    return (model.autoencoder.decode(state).sigmoid() * 255).round().byte().cpu().numpy()


@torch.no_grad()
def rollout(
    model: GenerativeModel, frames: np.ndarray, actions: np.ndarray, draws: np.random.Generator | None = None
) -> np.ndarray:
    """The reconstruction of frames [B, H, W, 3], then the steps imagined under actions [B, T].

    -> uint8 [B, 1 + T, H, W, 3]. With `draws`, states are drawn under dropout; without, they are means.
    """
    belief = model.believe(model.autoencoder.encode(model.autoencoder.pixels(frames)).mean)
    imagined = [_frames(model, belief.state)]
    for action in torch.tensor(actions, device=belief.state.device).T:
        belief, _ = model.advance(belief, action, draws)
        imagined.append(_frames(model, belief.state))
    return np.stack(imagined, axis=1)


def tile(frames: np.ndarray) -> np.ndarray:
    """[rows, columns, H, W, 3] -> one enlarged image, with white lines between the frames."""
    zoom = max(1, 96 // frames.shape[2])
    large = frames.repeat(zoom, axis=2).repeat(zoom, axis=3)
    framed = np.pad(large, [(0, 0), (0, 0), (1, 1), (1, 1), (0, 0)], constant_values=255)
    return np.concatenate(np.concatenate(framed, axis=1), axis=1)


def reconstruction_picture(model: GenerativeModel, frames: np.ndarray) -> np.ndarray:
    """Frames above their reconstructions."""
    return tile(np.stack([frames, rollout(model, frames, np.zeros((len(frames), 0), int))[:, 0]]))


def rollout_picture(model: GenerativeModel, frames: np.ndarray, steps: int = 6) -> np.ndarray:
    """Three rows for each frame, under forward, left and right: the frame, its reconstruction, the steps."""
    starts = frames.repeat(NUM_ACTIONS, axis=0)
    actions = np.tile(np.arange(NUM_ACTIONS), len(frames))[:, None].repeat(steps, axis=1)
    return tile(np.concatenate([starts[:, None], rollout(model, starts, actions)], axis=1))
