"""A network's weights on disk, as plain arrays."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from episodic_aif import storage

KIND, FILE = "set of weights", "weights.npz"


def save_weights(network: nn.Module, folder: Path) -> None:
    weights = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    storage.save_arrays(folder / FILE, KIND, weights, compress=True)


def load_weights(network: nn.Module, folder: Path) -> None:
    weights = storage.load_arrays(folder / FILE, KIND)
    with storage.reading(folder / FILE):
        if not all(np.isfinite(value).all() for value in weights.values()):
            raise ValueError("a weight is not finite")
        network.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})
