"""What `tem-value` has in mind, as a panel: what it imagines, the terms of G, and its surprise."""

from typing import NamedTuple, Protocol

import numpy as np
import torch
from PIL import Image, ImageDraw

from episodic_aif.agents.base import Pose
from episodic_aif.agents.surprise_chart import FAINT, MARGIN, draw_surprise
from episodic_aif.agents.value.model import ValueModel
from episodic_aif.arena.interface import FORWARD, FULL_ACTION_NAMES, LEFT, RIGHT, SPHERE_RGB
from episodic_aif.arena.plan import INK
from episodic_aif.arena.plan_sheet import lettering

TERM_NAMES = ("green", "yellow", "red", "information")
TERM_COLOURS = [tuple(int(0.85 * channel) for channel in colour) for colour in SPHERE_RGB] + [(0, 114, 178)]


class Thought(NamedTuple):
    """Of the three actions that are shown, from left to right."""

    names: list[str]
    taken: int
    imagined: np.ndarray  # after a jump of each, uint8 [3, H, W, 3]
    terms: np.ndarray  # of G, [3, 4]
    surprise: float
    remembered: bool


class Thinker(Protocol):
    """What the panel reads of the agent."""

    model: ValueModel
    action_repeat: int
    action: np.ndarray
    belief: np.ndarray
    terms: np.ndarray
    surprise: np.ndarray
    remembered: np.ndarray

    @property
    def decided(self) -> bool: ...


class MindPanel:
    def __init__(self, agent: Thinker) -> None:
        self.agent, self.thoughts = agent, list[Thought]()

    @torch.no_grad()
    def note(self, true_pose: Pose | None) -> None:
        agent, model = self.agent, self.agent.model
        if not agent.decided:
            return
        action, shown, names = int(agent.action[0]), [LEFT, FORWARD, RIGHT], ["left", "forward", "right"]
        if model.task.actions == "full":  # the three that share the move that it chose
            shown = [action // 3 * 3 + turn for turn in (2, 0, 1)]
            names = [FULL_ACTION_NAMES[each] for each in shown]
        belief = torch.tensor(agent.belief[:1]).expand(3, -1)
        imagined = model.picture(model.predict(belief, torch.tensor(shown), torch.ones(3)).state.mean, 32)
        terms = np.column_stack([agent.terms[0, shown, :-2], agent.terms[0, shown, -2:].sum(1)])
        self.thoughts.append(
            Thought(names, shown.index(action), imagined, terms, agent.surprise[0], agent.remembered[0])
        )

    def draw(self, step: int, width: int, height: int) -> Image.Image:
        latest = min(step // self.agent.action_repeat, len(self.thoughts) - 1)
        panel = Image.new("RGB", (width, height), "white")
        draw, font = ImageDraw.Draw(panel), lettering(11)
        titles = {
            4: "Imagined after a jump",
            122: "Terms of G: lower is better",
            258: "Surprise; a dot is a memory",
        }
        for top, title in titles.items():
            draw.text((MARGIN, top), title, INK, lettering(12))
        column, thought = (width - MARGIN) // 3, self.thoughts[latest]
        largest = max(1e-6, *(np.abs(each.terms).max() for each in self.thoughts))
        for place, name in enumerate(thought.names):
            left, side = MARGIN + place * column, column - MARGIN
            panel.paste(
                Image.fromarray(thought.imagined[place]).resize((side, 76), Image.Resampling.NEAREST),
                (left, 22),
            )
            if place == thought.taken:
                draw.rectangle((left - 2, 20, left + side + 1, 99), outline=INK, width=2)
            draw.text((left + side / 2, 108), name, INK, font, "mm")
            for index, (term, colour) in enumerate(zip(thought.terms[place], TERM_COLOURS, strict=True)):
                x, ends = left + index * side // 4, sorted((168, 168 - 54 * min(term / largest, 0.5)))
                draw.rectangle((x, ends[0], x + side // 4 - 3, ends[1]), colour)
            draw.line((left, 168, left + side, 168), FAINT)
            draw.text((left + side / 2, 230), f"G = {thought.terms[place].sum():+.2f}", INK, font, "mm")
        x = MARGIN
        for name, colour in zip(TERM_NAMES, TERM_COLOURS, strict=True):
            draw.rectangle((x, 241, x + 8, 249), colour)
            draw.text((x + 12, 245), name, INK, font, "lm")
            x += 26 + round(font.getlength(name))
        moments = [(each.surprise, each.remembered) for each in self.thoughts]
        draw_surprise(draw, moments, latest, (MARGIN, 280, width - MARGIN, height - MARGIN))
        return panel
