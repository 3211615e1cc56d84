"""What one of the thesis's agents has in mind, for `eaif watch`: what it imagines, and what it remembers."""

from typing import NamedTuple, Protocol

import numpy as np
import torch
from PIL import Image, ImageDraw

from episodic_aif.agents.base import Pose
from episodic_aif.agents.surprise_chart import MARGIN, MEMORY, draw_surprise
from episodic_aif.agents.thesis.awareness import Awareness
from episodic_aif.agents.thesis.generative import GenerativeModel
from episodic_aif.agents.thesis.pictures import action_names, world_model
from episodic_aif.arena.interface import FORWARD, LEFT, RIGHT
from episodic_aif.arena.plan import INK
from episodic_aif.arena.plan_sheet import lettering

JUMPS, SIDE, PITCH, LABELS = 4, 54, 57, 80  # the last three in pixels
SHOWN_MEMORIES = 8


class Thinker(Protocol):
    """What the panel reads of the agent."""

    networks: GenerativeModel
    awareness: Awareness
    action: np.ndarray
    g: np.ndarray

    @property
    def decided(self) -> bool: ...


class Thought(NamedTuple):
    labels: list[str]  # of the three actions that are shown
    taken: int
    imagined: np.ndarray  # with each held for several jumps, uint8 [3, JUMPS, H, W, 3]
    surprise: float
    remembered: bool
    memories: list[tuple[np.ndarray, float]]  # each frame, and the attention paid to it


class ImaginationPanel:
    def __init__(self, agent: Thinker) -> None:
        self.agent, self.world = agent, world_model(agent.networks)
        self.thoughts, self.at_step = list[Thought](), list[int]()

    @torch.inference_mode()
    def note(self, true_pose: Pose | None) -> None:
        if self.agent.decided:
            self.thoughts.append(self._thought())
        self.at_step.append(len(self.thoughts) - 1)

    def _thought(self) -> Thought:
        agent, aware, task = self.agent, self.agent.awareness, self.agent.networks.task
        action, shown = int(agent.action[0]), [LEFT, FORWARD, RIGHT]
        if task.actions == "full":  # the three that share the move that it chose
            shown = [action // 3 * 3 + turn for turn in (2, 0, 1)]
        state = self.world.encode(aware.frames[:1], aware.velocity[:1]).repeat(len(shown), axis=0)
        imagined = self.world.imagine(state, np.array(shown)[:, None].repeat(JUMPS, axis=1)).frames
        costs = [f"G = {g:.0f}" if np.isfinite(g) else "ruled out" for g in agent.g[0, shown]]
        labels = [f"{action_names(task)[each]}\n{cost}" for each, cost in zip(shown, costs, strict=True)]
        frames, attention = aware.memories()[0].frame, aware.recall(np.arange(1))[1][0].cpu().numpy()
        attention = attention if len(attention) else np.zeros(len(frames))
        kept = np.sort(np.argsort(attention, kind="stable")[-SHOWN_MEMORIES:])
        memories = [(frames[index], attention[index]) for index in kept]
        return Thought(
            labels, shown.index(action), imagined, aware.surprise[0], aware.remembered[0], memories
        )

    def draw(self, step: int, width: int, height: int) -> Image.Image:
        latest = self.at_step[min(step, len(self.at_step) - 1)]
        panel, thought = Image.new("RGB", (width, height), "white"), self.thoughts[latest]
        draw = ImageDraw.Draw(panel)
        kept = "Kept memories; a bar is attention" if self.agent.networks.reader else "Latest memories"
        titles = {4: "Imagined, if an action is held; lower G is better", 266: "Surprise; a dot is a memory"}
        for top, title in (titles | {202: kept} if thought.memories else titles).items():
            draw.text((MARGIN, top), title, INK, lettering(12))
        for row, (label, frames) in enumerate(zip(thought.labels, thought.imagined, strict=True)):
            top = 24 + row * PITCH
            draw.text((MARGIN, top + SIDE / 2), label, INK, lettering(11), "lm")
            for column, frame in enumerate(frames):
                panel.paste(_enlarged(frame, SIDE), (LABELS + column * PITCH, top))
            if row == thought.taken:
                draw.rectangle((MARGIN - 4, top - 2, LABELS + JUMPS * PITCH - 1, top + SIDE + 1), outline=INK)
        pitch = (width - 2 * MARGIN) // SHOWN_MEMORIES
        for place, (frame, attention) in enumerate(thought.memories):
            left, side = MARGIN + place * pitch, pitch - 2
            panel.paste(_enlarged(frame, side), (left, 220))
            if length := round(attention * side):
                draw.rectangle((left, 222 + side, left + length - 1, 226 + side), MEMORY)
        moments = [(each.surprise, each.remembered) for each in self.thoughts]
        draw_surprise(draw, moments, latest, (MARGIN, 288, width - MARGIN, height - MARGIN))
        return panel


def _enlarged(frame: np.ndarray, side: int) -> Image.Image:
    return Image.fromarray(frame).resize((side, side), Image.Resampling.NEAREST)
