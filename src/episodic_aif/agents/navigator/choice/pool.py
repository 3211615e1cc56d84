"""The arenas that are being practised in. They are split into groups, which threads play at once."""

import math
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from episodic_aif.agents.navigator.choice.curriculum import Curriculum, draw_tasks, draw_visits
from episodic_aif.agents.navigator.choice.experience import Experience, Round, joined
from episodic_aif.agents.navigator.choice.network import Choice
from episodic_aif.agents.navigator.choice.practice import Practice
from episodic_aif.agents.navigator.choice.settings import ChoiceSettings
from episodic_aif.arena.embedded import quietly

GROUP = 64  # arenas, at most. Smaller groups would keep more threads busy, but each has a cost in Python
LATER = 0.25  # the share of the arenas that follow later rules than those of 2019
LATER_RULES = ("current",) * 6 + ("2020",)
VISITING_RULES = ("2019", "2019", "current")
TASKS_PER_ARENA, TESTS_PER_ARENA = 9, 3


class Pool:
    """Its tasks follow from the seed and the pass rates `passed`, as a `Curriculum` holds them."""

    def __init__(self, settings: ChoiceSettings, passed: np.ndarray, seed: int) -> None:
        self._drawn_from = {"passed": passed.copy(), "seed": np.array(seed)}
        rng, self._groups = np.random.default_rng(seed), list[Experience]()
        later = max(round(LATER * settings.side_by_side), 1)
        visiting = min(round(settings.visits * settings.side_by_side), settings.side_by_side - later - 1)
        for total, rules, visits in (
            (settings.side_by_side - later - visiting, "2019", False),
            (later, str(rng.choice(LATER_RULES)), False),
            (visiting, str(rng.choice(VISITING_RULES)), True),
        ):
            groups = math.ceil(total / GROUP)
            for count in ((total + k) // groups for k in range(groups)):
                if visits:
                    tasks = draw_visits(TESTS_PER_ARENA * count, rng)
                else:
                    tasks = draw_tasks(TASKS_PER_ARENA * count, passed, rng)
                unusual = 0 if visits else settings.other_preferences
                arenas_seed, choices_seed = rng.integers(2**62, size=2).tolist()
                with quietly():
                    practice = Practice(tasks, count, rules, arenas_seed, settings.mind, unusual)
                self._groups.append(Experience(settings, practice, choices_seed))

    def gather(self, network: Choice, curriculum: Curriculum, threads: int) -> Round:
        """The result is the same for any number of threads."""
        with quietly(), ThreadPoolExecutor(threads) as workers:
            gathered = list(workers.map(lambda group: group.gather(network), self._groups))
        for _, verdicts in gathered:
            for task, passed in verdicts:
                curriculum.note(task, passed)
        situations, *rest = zip(*(lived for lived, _ in gathered), strict=True)
        return Round(joined(situations), *map(np.concatenate, rest))

    def state_dict(self) -> dict[str, np.ndarray]:
        """The decisions so far stand for the arenas and the beliefs, which are far larger."""
        state = dict(self._drawn_from)
        for k, group in enumerate(self._groups):
            state[f"decisions {k}"], state[f"hopeless {k}"] = np.array(group.decisions), group.hopeless_for
        return state

    @classmethod
    def restored(cls, settings: ChoiceSettings, state: Mapping[str, np.ndarray]) -> "Pool":
        pool = cls(settings, state["passed"], int(state["seed"]))
        with quietly():
            for k, group in enumerate(pool._groups):
                for action, give_up in state[f"decisions {k}"]:
                    group.act(action, give_up.astype(bool))
                group.hopeless_for = state[f"hopeless {k}"]
        return pool
