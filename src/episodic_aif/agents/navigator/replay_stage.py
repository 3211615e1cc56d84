"""Stage `replay_perception`: perception learns from the frames that the learned choice meets."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from episodic_aif.agents.navigator.choice import network as choosing
from episodic_aif.agents.navigator.choice.curriculum import BANDS, KINDS, draw_tasks, draw_visits
from episodic_aif.agents.navigator.choice.policy import PRECISION, deliberate, draw
from episodic_aif.agents.navigator.choice.practice import Practice, quietly
from episodic_aif.agents.navigator.perception.encounters import meet
from episodic_aif.agents.navigator.perception.network import WEIGHTS, Perception
from episodic_aif.agents.navigator.perception.replay import ReplayLearner
from episodic_aif.agents.navigator.perception.stage import train
from episodic_aif.agents.navigator.settings import AwarenessSettings
from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.rule_sets import Rules
from episodic_aif.seeds import derive
from episodic_aif.training.job import Job, Journal

TASKS_PER_ARENA = 2
# Their walls and landmarks come in every colour, the foods' too.
COLOURFUL = ("second-visit", "second-visit", "water-maze", "radial-maze")


def replay_perception(job: Job, journal: Journal) -> None:
    """With a copy of the choice, its folder is the whole agent."""
    settings = job.params.replay_perception
    network = Perception.load(job.inputs["train_navigator"] / WEIGHTS)
    choice = choosing.Choice.load(job.inputs["train_choice"] / choosing.WEIGHTS)
    choice.save(job.out / choosing.WEIGHTS)
    seed = derive(job.seed, "training", "replayed perception")
    playing = partial(play, choice, job.params.train_choice.mind)
    learner = ReplayLearner(network, settings, seed, partial(meet, playing))
    earlier = sum(job.record_of(stage)["train_steps"] for stage in ("train_navigator", "train_choice"))
    with quietly():
        train(learner, earlier + settings.updates * settings.batch_size, job, journal)


def play(
    choice: choosing.Choice, mind: AwarenessSettings, rules: Rules, count: int, rng: np.random.Generator
) -> Iterator[EmbeddedArenas]:
    """Tasks of every kind, on simulated sight, so that the frames do not depend on perception."""
    even = np.full((len(KINDS), BANDS), 1 / 2)
    tasks = draw_tasks(TASKS_PER_ARENA * count, even, rng) + draw_visits(count, rng, COLOURFUL)
    practice = Practice(tasks, count, rules, int(rng.integers(2**62)), mind)
    while True:
        yield practice.arenas
        situation = practice.glance().situation
        thought = deliberate(choice, situation, practice.weights, PRECISION)
        practice.act(draw(thought.log_probability, rng.random(count)))
