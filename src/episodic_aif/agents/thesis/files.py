"""A model on disk: `model.json` says how to build it, and `weights.npz` fills it."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from episodic_aif import storage
from episodic_aif.agents.thesis.generative import GenerativeModel, ModelCard
from episodic_aif.agents.thesis.settings import WITHOUT_AIDS
from episodic_aif.arena.interface import BASIC_ACTIONS, COLOURS, LEFT, RIGHT
from episodic_aif.memory.episodic import EpisodicBank
from episodic_aif.networks.weights import load_weights, save_weights
from episodic_aif.user_code import named_again

EXPERIENCE, EXPERIENCE_KIND = "experience.npz", "sample of experience"


def save_model(model: GenerativeModel, folder: Path) -> None:
    save_weights(model, folder)
    storage.save_json(folder / "model.json", "model", model.card.model_dump(mode="json"))


def load_model(folder: Path, device: str = "cpu", code: Collection[str] = ()) -> GenerativeModel:
    """A user's networks are built only if `code` names them again."""
    with storage.reading(folder / "model.json"):
        content = storage.load_json(folder / "model.json", "model")
        card = ModelCard.model_validate(content if "task" in content else _migrated(content, folder))
    settings = card.model.model_copy(
        update={"autoencoder": named_again(card.model.autoencoder, code, folder)}
    )
    trusted = {"model": settings, "network": named_again(card.network, code, folder)}
    model = GenerativeModel(card.model_copy(update=trusted))
    load_weights(model, folder)
    return model.to(device).eval()


def _migrated(content: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Releases 0.1 and 0.2 knew one task, and none of the aids."""
    if (folder / "agent.json").exists():
        repeat = storage.load_json(folder / "agent.json", "planning agent")["action_repeat"]
    else:
        repeat = storage.load_json(folder / "record.json", "training record")["settings"][
            "arena.action_repeat"
        ]
    task = {
        "outcomes": COLOURS,
        "preference": (1, 1, -1),
        "num_actions": len(BASIC_ACTIONS),
        "turns": (LEFT, RIGHT),
        "resolution": content.pop("resolution"),
        "action_repeat": repeat,
        "rules": content.pop("rules", "current"),
    }
    return content | {"task": task} | {name: content[name] | off for name, off in WITHOUT_AIDS.items()}


def save_experience(bank: EpisodicBank, folder: Path) -> None:
    """Only what a goal is learned from, at half precision, so that an agent stays small."""
    arrays = {"mean": bank.mean.astype(np.float16), "velocity": bank.velocity.astype(np.float16)}
    arrays |= {"surprise": bank.surprise}
    arrays |= {"gap": bank.gap, "terminated": bank.terminated, "actions": bank.actions.astype(np.int8)}
    storage.save_arrays(folder / EXPERIENCE, EXPERIENCE_KIND, arrays, compress=True)


def load_experience(folder: Path) -> EpisodicBank | None:
    if not (folder / EXPERIENCE).exists():
        return None
    arrays = storage.load_arrays(folder / EXPERIENCE, EXPERIENCE_KIND)
    with storage.reading(folder / EXPERIENCE):
        mean, velocity = arrays["mean"].astype(np.float32), arrays["velocity"].astype(np.float32)
        widened = {"mean": mean, "velocity": velocity, "actions": arrays["actions"].astype(int)}
        return EpisodicBank.from_arrays(arrays | widened | {"log_variance": mean[:, :0]})
