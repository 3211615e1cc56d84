"""One episode as an animation."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from episodic_aif.agents.base import Agent
from episodic_aif.agents.store import check_knows_arenas
from episodic_aif.arena.backend import open_arenas
from episodic_aif.arena.embedded import EmbeddedArenas, PlacedObject
from episodic_aif.arena.interface import BASIC_ACTIONS, Arenas
from episodic_aif.arena.plan import INK, draw_plan
from episodic_aif.arena.plan_sheet import lettering
from episodic_aif.arena.spec import ArenaConfig
from episodic_aif.storage import replacing

if TYPE_CHECKING:
    from episodic_aif.agents.value.mind import MindReader

PANEL, CAPTION = 320, 28  # pixels
STEP_MS, LAST_MS = 60, 1500  # a step lasts 60 ms in the arena too


class Moment(NamedTuple):
    frame: np.ndarray  # uint8 [H, W, 3]
    objects: list[PlacedObject] | None  # the Unity player does not report them
    step: int
    total: float
    outcome: str = ""  # at the end


def record_episode(
    agent: Agent, config: ArenaConfig, out: Path, *, seed: int, steps: int, player: Path | None = None
) -> Moment:
    """Write a GIF of the first episode, cut at `steps`, and return how it ended."""
    check_knows_arenas(agent)
    arenas = open_arenas([config], seed=seed, resolution=agent.resolution, max_steps=steps, player=player)
    with closing(arenas):
        reader, moments = _mind_reader(agent), []
        for moment in _moments(agent, arenas):
            moments.append(moment)
            if reader and not moment.outcome:
                reader.read(moment.frame)
    pictures = (_picture(moment, reader) for moment in moments)
    durations = [STEP_MS] * (len(moments) - 1) + [LAST_MS]
    with replacing(out) as temporary:
        next(pictures).save(temporary, save_all=True, append_images=pictures, duration=durations, loop=0)
    return moments[-1]


def _mind_reader(agent: Agent) -> "MindReader | None":
    if not hasattr(agent, "terms"):  # asked first, since the baselines need no torch
        return None
    from episodic_aif.agents.value.mind import MindReader, ValueAgent

    return MindReader(agent) if isinstance(agent, ValueAgent) else None


def _moments(agent: Agent, arenas: Arenas) -> Iterator[Moment]:
    observation, count, total = arenas.reset(), 0, 0.0
    while True:
        objects = arenas.objects(0) if isinstance(arenas, EmbeddedArenas) else None
        action = agent.act(observation.frames, observation.velocity, np.array([count == 0]))
        yield Moment(observation.frames[0], objects, count, total)
        step = arenas.step(BASIC_ACTIONS[action])
        observation, count, total = step.final, count + 1, total + float(step.reward[0])
        if step.ended[0]:
            if objects:  # the arena holds the next episode by now, so only the agent's last move is known
                objects = [objects[0]._replace(centre=tuple(observation.position[0].tolist())), *objects[1:]]
            outcome = "cut short" if step.truncated[0] else "passed" if step.passed[0] else "failed"
            yield Moment(observation.frames[0], objects, count, total, outcome)
            return


def _picture(moment: Moment, reader: "MindReader | None") -> Image.Image:
    width = PANEL * (2 if moment.objects else 1)
    picture = Image.new("RGB", (width + (PANEL if reader else 0), PANEL + CAPTION), "white")
    if reader:
        picture.paste(reader.draw(moment.step, PANEL, PANEL + CAPTION), (width, 0))
    picture.paste(Image.fromarray(moment.frame).resize((PANEL, PANEL), Image.Resampling.NEAREST))
    if moment.objects:
        picture.paste(Image.fromarray(draw_plan(moment.objects, PANEL)), (PANEL, 0))
    draw, font = ImageDraw.Draw(picture), lettering(15)
    for x, text in ((8, f"step {moment.step}"), (100, f"reward {moment.total:+.2f}"), (235, moment.outcome)):
        draw.text((x, PANEL + CAPTION / 2), text, INK, font, "lm")
    return picture.quantize(256, Image.Quantize.FASTOCTREE)
