"""The seven claims of the thesis (Zakharov 2020), and how each is measured."""

from collections.abc import Callable, Mapping

from episodic_aif.agents.thesis.report.measures import DRAWS, ROLLOUT_STEPS, Measures, gap_correlation
from episodic_aif.agents.thesis.report.verdicts import Claim, Part, Side
from episodic_aif.evaluation.report.content import BySeed, Intervals, Unit, difference, ratio
from episodic_aif.evaluation.report.scores import (
    Row,
    Scores,
    imagined_per_step,
    pass_rate,
    reward,
    share_of_meals,
)
from episodic_aif.memory.replay import FREE_ENERGIES

AGENTS = ("online-mpc", "prb-mpc", "prb-mcts", "tem-mcts")
SELDOM = 0.1


class _Judge:
    def __init__(self, scores: Scores, measures: Mapping[int, Measures], intervals: Intervals) -> None:
        self.scores, self.measures, self.intervals = scores, measures, intervals

    def part(
        self, key: str, statement: str, effect: str, unit: Unit, values: BySeed, side: Side, bound: float = 0
    ) -> Part:
        return Part(key, statement, effect, unit, side, bound, values, self.intervals.estimate(values))

    def each(self, of: Callable[[Measures], float | None]) -> BySeed:
        return {seed: value for seed, each in self.measures.items() if (value := of(each)) is not None}

    def lead(self, first: str, second: str, of: Callable[[Row], float | None], suite: str) -> BySeed:
        return difference(self.scores.measure(first, of, suite), self.scores.measure(second, of, suite))

    def earns_more(self, first: str, second: str) -> Part:
        lead = self.lead(first, second, reward, "random")
        return self.part("reward", f"{first} earns more", f"reward minus {second}'s", "count", lead, "above")

    def eats_reds(self, first: str, second: str, side: Side) -> Part:
        statement = f"{first} eats {'more' if side == 'above' else 'fewer'} reds"
        lead = self.lead(first, second, lambda row: share_of_meals(row, ["red"]), "random")
        return self.part(
            "reds", statement, f"reds' share of its meals, minus {second}'s", "share", lead, side
        )

    def top_tenth(self, priority: str) -> BySeed:
        row = FREE_ENERGIES.index(priority)
        return self.each(
            lambda each: None if each.sphere_shares is None else each.sphere_shares[row, -1].item()
        )

    def replay_helps(self) -> Claim:
        return Claim(
            "C1",
            "prb-mpc earns more than online-mpc, and eats fewer reds",
            "On the random suite. Reds are a share of all meals, so any seed in which either agent ate "
            "nothing is left out of that part.",
            [self.earns_more("prb-mpc", "online-mpc"), self.eats_reds("prb-mpc", "online-mpc", "below")],
        )

    def surprise_finds_objects(self) -> Claim:
        shares = {f"{name}'s top tenth": self.top_tenth(name) for name in FREE_ENERGIES}
        shares["the whole buffer"] = self.each(lambda each: each.buffer_share)

        def compare(key: str, statement: str, priority: str, other: str, side: Side) -> Part:
            lead = difference(shares[f"{priority}'s top tenth"], shares[other])
            effect = f"sphere share: {priority}'s top tenth minus {other}"
            return self.part(key, statement, effect, "share", lead, side)

        parts = [compare("transition", "transition picks objects", "transition", "the whole buffer", "above")]
        for name in ("autoencoder", "habit"):
            statement = f"transition picks them more than {name} does"
            parts += [
                compare(f"transition_over_{name}", statement, "transition", f"{name}'s top tenth", "above"),
                compare(name, f"{name} picks walls", name, "the whole buffer", "below"),
            ]
        return Claim(
            "C2",
            "High transition free energy picks out frames with objects; the other two priorities pick walls",
            "The share of sphere pixels in the tenth of a uniform sample of the final buffer that has the "
            "highest free energy. Picking walls is read as showing less sphere than the whole buffer does.",
            parts,
        )

    def memory_helps(self) -> Claim:
        return Claim(
            "C3",
            "tem-mcts earns more than prb-mcts",
            "On the random suite. The TEM model also learns from the steps in which its memories formed.",
            [self.earns_more("tem-mcts", "prb-mcts")],
        )

    def memory_saves_time(self) -> Claim:
        times = ratio(*(self.scores.measure(agent, imagined_per_step) for agent in ("tem-mcts", "prb-mpc")))
        effect = "imagined steps per arena step, divided by prb-mpc's"
        return Claim(
            "C4",
            "tem-mcts earns more than prb-mpc in under half the time, but eats more reds",
            "On the random suite. Imagined steps stand for time, so that the machine has no say; they "
            "follow mostly from the planners' settings. Reds are a share of all meals.",
            [
                self.earns_more("tem-mcts", "prb-mpc"),
                self.part("time", "tem-mcts plans under half as much", effect, "number", times, "below", 0.5),
                self.eats_reds("tem-mcts", "prb-mpc", "above"),
            ],
        )

    def time_runs_fast_in_empty_space(self) -> Claim:
        values = self.each(lambda each: gap_correlation(each.gaps, each.distances))
        effect = "rank correlation of gap and distance"
        return Claim(
            "C5",
            "Memories lie further apart when objects are far away",
            "Spearman's correlation of the decisions from a memory to the next with the distance from the "
            "first of them to the nearest sphere, in view or not."
            + " This run's arenas gave no distances, or too few memories."
            * (not values),
            [self.part("correlation", "the gap grows with the distance", effect, "number", values, "above")],
        )

    def memory_imagines_objects(self) -> Claim:
        one_step = self.each(lambda each: each.gain_rates.get("one-step"))
        lead = difference(self.each(lambda each: each.gain_rates.get("TEM")), one_step)
        effect = "share of rollouts that gain a sphere"
        return Claim(
            "C6",
            "TEM rollouts bring objects into an empty view, and one-step rollouts do not",
            f"Both models start from the same empty held-out views, take the {ROLLOUT_STEPS} actions that "
            f"truly followed, and draw {DRAWS} rollouts from each. A TEM step spans more time, which is part "
            f"of the claim. No number survives for 'do not': here it is under {SELDOM:.0%}.",
            [
                self.part(
                    "tem", "TEM does so more often", f"{effect}, minus one-step's", "share", lead, "above"
                ),
                self.part("one_step", "one-step seldom does", effect, "share", one_step, "below", SELDOM),
            ],
        )

    def memory_passes_maps(self) -> Claim:
        lead = self.lead("tem-mcts", "prb-mcts", pass_rate, "maps")
        return Claim(
            "C7",
            "tem-mcts passes more configuration maps than prb-mcts",
            "The share of all trials of the rebuilt maps that were passed.",
            [self.part("maps", "tem-mcts passes more", "pass rate minus prb-mcts's", "share", lead, "above")],
        )


def judge_claims(scores: Scores, measures: Mapping[int, Measures], intervals: Intervals) -> list[Claim]:
    judge = _Judge(scores, measures, intervals)

    def ran(*agents: str) -> bool:
        return all(agent in scores.entries for agent in agents)

    claims = {
        judge.replay_helps: ran("prb-mpc", "online-mpc"),
        judge.surprise_finds_objects: measures,
        judge.memory_helps: ran("tem-mcts", "prb-mcts"),
        judge.memory_saves_time: ran("tem-mcts", "prb-mpc"),
        judge.time_runs_fast_in_empty_space: measures,
        judge.memory_imagines_objects: measures,
        judge.memory_passes_maps: ran("tem-mcts", "prb-mcts"),
    }
    return [claim() for claim, possible in claims.items() if possible]
