"""What the report says to a reader who is new to the project: of each agent, each suite and each term."""

import json
import re

from episodic_aif.agents.families import ABOUT, FAMILIES
from episodic_aif.agents.own import is_own
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.settings import AT_RANDOM

MOST_CHANGES = 4  # in an agent's line; all its settings are at the end of the page
_BASELINES = {
    "random": "A floor to compare with: it acts at random.",
    "follower": "A yardstick that learns nothing: a script that steers at the colours of food.",
}
_SUITES = {
    "random": "An open floor with a green, a yellow and a red sphere, placed at random in each episode",
    "dark": "An open floor with three spheres, and the lights off for 10 steps in every 20",
    "maps": "The thesis's configuration maps: fixed layouts with food ahead, off to one side, or behind",
    "generated": "Tasks drawn from the built-in generators",
    "memory": "The memory battery: tasks that ask for what was seen earlier in the episode",
    "span": "Tests of memory span: a sample, a delay with distractors, and then a choice of two sides",
}
_TERMS = {
    "suite": "Some arenas, and how long to play them.",
    "episode": "One attempt at an arena, from start to end. In a suite with pass marks, it is also a trial.",
    "seed": "A number that fixes all that is left to chance. Each seed is a run of its own.",
    "rules": "Which Animal-AI player the arena follows in its physics, rewards and look: the current one, "
    "or that of 2020 or 2019.",
    "decision": "A choice of action. An agent may hold one for several steps.",
    "episodic memory": "A moment that the agent kept, as a rule because it was surprising.",
    "TEM": "Temporal episodic memory: a model that predicts the next episodic memory in place of the next "
    "step, so that one imagined step can span a long time.",
    "free energy": "A bound on how surprising what was seen is to a model. On fixed, held-out data "
    "it shows what was learned. On training data it can rise, since a better agent meets harder things.",
    "G": "Expected free energy, the cost that a plan is chosen by. It is low for a plan that is expected to "
    "bring preferred outcomes (its extrinsic term), or information about the world's state or the model's "
    "parameters.",
    "nats": "The unit of surprise and of free energy: a natural logarithm of probability.",
}


def is_baseline(scores: Scores, agent: str) -> bool:
    return scores.ancestor(agent) in _BASELINES


def about_agent(scores: Scores, agent: str) -> str:
    if line := scores.settings.about.get(agent):
        return line
    like, change = scores.entries[agent].like or agent, scores.entries[agent].change
    if like != agent and like in scores.entries:
        inherited = scores.entries[like].change
        own = {key: value for key, value in change.items() if key not in inherited or inherited[key] != value}
        return f"Like {like}{', but with ' + _settings(own) if own else ''}."
    if is_own(like):
        line = f"The user's own code: {like}."
    else:  # `evaluate` names a live agent by its class
        unknown = (
            "The user's own agent." if agent == like and like.isidentifier() else f"A saved agent: {like}."
        )
        line = (ABOUT | _BASELINES).get(like, unknown)
    return f"{line} It has {_settings(change)}." if change else line


def _settings(change: dict[str, object]) -> str:
    told = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in change.items()]
    if len(told) > MOST_CHANGES:
        told[MOST_CHANGES - 1 :] = [f"and {len(told) - MOST_CHANGES + 1} other changes"]
    return ", ".join(told)


def about_suite(scores: Scores, suite: str) -> str:
    """What was played, and how."""
    if not scores.in_arenas(suite):
        by_chance = suite.endswith(AT_RANDOM)
        return f"A Gymnasium environment, {'played at random' if by_chance else 'which the agent learned'}."
    settings = scores.suites[suite]
    name = str(settings.arenas).partition(":")[0] if settings.generated else str(settings.arenas)
    sentences = [_SUITES.get(name, f"The arenas are read from “{settings.arenas}”")]
    if settings.tasks != "all":
        sentences.append(f"Only the competition's {settings.tasks} tasks are played")
    sentences.append(f"{_how_long(scores, suite)}, under the {settings.played_rules} rules")
    if settings.prefer:
        weights = ", ".join(f"{colour} {weight:+g}" for colour, weight in settings.prefer.items())
        sentences.append(f"The agents are given new preferences ({weights}), while the arena rewards as ever")
    if settings.shift:
        sentences.append(f"The floor is another, and colours are shifted by up to {settings.shift} of 255")
    if settings.lenient:
        sentences.append("Any faulty file is read as the Unity player reads it")
    return ". ".join(sentences) + "."


def _how_long(scores: Scores, suite: str) -> str:
    rows, arenas = [row for row in scores.rows if row["suite"] == suite], len(scores.arenas(suite)[1])
    if scores.suites[suite].by_steps:
        steps = sorted({row["steps"] for row in rows})
        return f"It is played for {' or '.join(f'{each:,}' for each in steps)} steps"
    if not arenas:  # its episodes were not kept
        return f"It is played for {rows[0]['episodes']:,} episodes"
    trials = sorted({row["episodes"] // arenas for row in rows})
    times = " or ".join("once" if each == 1 else f"{each:,} times" for each in trials)
    return f"{'The one arena' if arenas == 1 else f'Each of the {arenas:,} arenas'} is played {times}"


def terms_in(text: str) -> dict[str, str]:
    """The definitions of the terms that the text uses, and of those that they use in turn."""
    known = _TERMS | {term: meaning for each in FAMILIES.values() for term, meaning in each.terms.items()}
    terms = [term for term in known if _uses(text, term)]
    text = " ".join([text, *(known[term] for term in terms)])
    return {term: known[term] for term in sorted(known, key=str.lower) if _uses(text, term)}


def _uses(text: str, term: str) -> bool:
    """In any case, or as a plural. A symbol such as G must stand as it is."""
    pattern = term if len(term) == 1 else f"(?i:{re.escape(term.removesuffix('y'))}(y|ies|s)?)"
    return bool(re.search(rf"\b{pattern}\b", text))
