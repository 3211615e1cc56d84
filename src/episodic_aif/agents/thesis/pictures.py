"""What a model makes of frames, as frames."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.imagination import Imagination
from episodic_aif.agents.thesis.world_model import WorldModel
from episodic_aif.arena.interface import BASIC_ACTION_NAMES, FULL_ACTION_NAMES
from episodic_aif.arena.plan import INK
from episodic_aif.arena.plan_sheet import lettering
from episodic_aif.training.task_settings import TaskCard

SIDE, GAP, LEFT_MARGIN, TOP_MARGIN = 96, 2, 112, 24  # pixels


def world_model(model: GenerativeModel) -> WorldModel:
    return WorldModel(Imagination(model, np.random.default_rng(0)))


def action_names(task: TaskCard) -> list[str]:
    if not task.in_arenas:
        return [f"action {number}" for number in range(task.num_actions)]
    return list(BASIC_ACTION_NAMES if task.actions == "basic" else FULL_ACTION_NAMES)


def most_unusual(frames: np.ndarray) -> np.ndarray:
    """The indices of eight frames to show, from one that is far from the mean frame to a middling one."""
    rows = np.linspace(0, len(frames) - 1, 500).astype(int)
    distance = np.square(frames[rows] - frames[rows].mean(0)).reshape(len(rows), -1).sum(1)
    return rows[np.argsort(distance, kind="stable")[(np.linspace(0.95, 0.5, 8) * len(rows)).astype(int)]]


def tile(frames: np.ndarray, rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
    """[rows, columns, H, W, 3] -> one enlarged image, with a label for each row and each column."""
    pitch = SIDE + GAP
    sheet = Image.new("RGB", (LEFT_MARGIN + pitch * len(columns), TOP_MARGIN + pitch * len(rows)), "white")
    draw, font = ImageDraw.Draw(sheet), lettering(12)
    for column, label in enumerate(columns):
        draw.text((LEFT_MARGIN + column * pitch + SIDE / 2, TOP_MARGIN / 2), label, INK, font, "mm")
    for row, label in enumerate(rows):
        top = TOP_MARGIN + row * pitch
        draw.text((LEFT_MARGIN - 8, top + SIDE / 2), label, INK, font, "rm")
        for column, frame in enumerate(frames[row]):
            large = Image.fromarray(frame).resize((SIDE, SIDE), Image.Resampling.NEAREST)
            sheet.paste(large, (LEFT_MARGIN + column * pitch, top))
    return np.array(sheet)


def reconstruction_picture(model: GenerativeModel, frames: np.ndarray) -> np.ndarray:
    """Frames above their reconstructions."""
    world = world_model(model)
    return tile(
        np.stack([frames, world.decode(world.encode(frames))]), ["seen", "reconstructed"], _views(frames)
    )


def rollout_picture(
    model: GenerativeModel, frames: np.ndarray, velocity: np.ndarray, steps: int = 6
) -> np.ndarray:
    """A row for each frame and action: the frame, its reconstruction, and the steps imagined under it."""
    world, names = world_model(model), action_names(model.task)[:9]
    starts = frames.repeat(len(names), axis=0)
    state = world.encode(starts, velocity.repeat(len(names), axis=0))
    actions = np.tile(np.arange(len(names)), len(frames))[:, None].repeat(steps, axis=1)
    strips = [starts[:, None], world.decode(state)[:, None], world.imagine(state, actions).frames]
    rows = [f"{view}, {action}" for view in _views(frames) for action in names]
    unit = "decision" if model.card.timescale == "objective" else "jump"
    columns = ["seen", "reconstructed", *(f"{unit} {step + 1}" for step in range(steps))]
    return tile(np.concatenate(strips, axis=1), rows, columns)


def _views(frames: np.ndarray) -> list[str]:
    return [f"view {number + 1}" for number in range(len(frames))]
