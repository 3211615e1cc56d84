"""The seven claims of the thesis (Zakharov 2020), and how each is measured."""

from collections.abc import Callable, Mapping

from episodic_aif.agents.thesis.report.measures import ROLLOUT_STEPS, Measures, gap_correlation
from episodic_aif.agents.thesis.report.pairs import Pair, replay_pair, strides_beside, timescale_pair
from episodic_aif.agents.thesis.report.verdicts import Claim, Part, Side
from episodic_aif.agents.thesis.stage_settings import FREE_ENERGIES
from episodic_aif.evaluation.report.content import BySeed, Intervals, Unit, difference, in_points, ratio
from episodic_aif.evaluation.report.scores import (
    Row,
    Scores,
    imagined_per_step,
    pass_rate,
    reward,
    share_of_meals,
)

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

    def beside_strides(self, agent: str, of: Callable[[Row], float | None], suite: str, unit: Unit) -> str:
        """The control: would jumps of one fixed length have done as well?"""
        leads = {stride: self.lead(agent, stride, of, suite) for stride in strides_beside(self.scores, agent)}
        return "".join(
            f" Its lead over {stride}, whose jumps all have one length, is "
            f"{in_points(self.intervals.over_seeds(lead, unit, signed=True))}."
            for stride, lead in leads.items()
            if lead
        )

    def top_tenth(self, priority: str) -> BySeed:
        row = FREE_ENERGIES.index(priority)
        return self.each(
            lambda each: None if each.sphere_shares is None else each.sphere_shares[row, -1].item()
        )

    def replay_helps(self, pair: Pair) -> Claim:
        return Claim(
            "C1",
            "prb-mpc earns more than online-mpc, and eats fewer reds",
            "On the random suite. Reds are a share of all meals, so any seed in which either agent ate "
            "nothing is left out of that part.",
            [self.earns_more(*pair), self.eats_reds(*pair, "below")],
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

    def memory_helps(self, pair: Pair) -> Claim:
        return Claim(
            "C3",
            "tem-mcts earns more than prb-mcts",
            "On the random suite, by search alone, against a model of single arena steps. The TEM model also "
            "learns from the steps in which its memories formed."
            + self.beside_strides(pair[0], reward, "random", "count"),
            [self.earns_more(*pair)],
        )

    def memory_saves_time(self, pair: Pair) -> Claim:
        times = ratio(*(self.scores.measure(agent, imagined_per_step) for agent in pair))
        effect = f"imagined steps per arena step, divided by {pair[1]}'s"
        return Claim(
            "C4",
            "tem-mcts earns more than prb-mpc in under half the time, but eats more reds",
            "On the random suite, with the agents as in C3. Imagined steps stand for time, so that the "
            "machine has no say; they follow from the planners' settings. Reds are a share of all meals.",
            [
                self.earns_more(*pair),
                self.part(
                    "time", f"{pair[0]} plans under half as much", effect, "number", times, "below", 0.5
                ),
                self.eats_reds(*pair, "above"),
            ],
        )

    def time_runs_fast_in_empty_space(self) -> Claim:
        values = self.each(lambda each: gap_correlation(each.gaps, each.distances))
        effect = "rank correlation of gap and distance"
        return Claim(
            "C5",
            "Memories lie further apart when objects are far away",
            "Spearman's correlation of the steps from a memory to the next with the distance from the "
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
            f"Both models start from the same empty views, take the same {ROLLOUT_STEPS} random actions, "
            "and draw each state. A TEM step spans more time, which is part "
            f"of the claim. No number survives for 'do not': here it is under {SELDOM:.0%}.",
            [
                self.part(
                    "tem", "TEM does so more often", f"{effect}, minus one-step's", "share", lead, "above"
                ),
                self.part("one_step", "one-step seldom does", effect, "share", one_step, "below", SELDOM),
            ],
        )

    def memory_passes_maps(self, pair: Pair) -> Claim:
        lead, effect = self.lead(*pair, pass_rate, "maps"), f"pass rate minus {pair[1]}'s"
        return Claim(
            "C7",
            "tem-mcts passes more configuration maps than prb-mcts",
            "The share of all trials of the rebuilt maps that were passed, with the agents as in C3."
            + self.beside_strides(pair[0], pass_rate, "maps", "share"),
            [self.part("maps", f"{pair[0]} passes more", effect, "share", lead, "above")],
        )


def judge_claims(scores: Scores, measures: Mapping[int, Measures], intervals: Intervals) -> list[Claim]:
    """Only those that the run has the agents or the models for."""
    judge, trained = _Judge(scores, measures, intervals), measures.values()
    replay, searches, planners = (
        replay_pair(scores),
        timescale_pair(scores, "prb-mcts"),
        timescale_pair(scores, "prb-mpc"),
    )
    claims = [
        judge.replay_helps(replay) if replay else None,
        judge.surprise_finds_objects() if any(each.buffer_share for each in trained) else None,
        judge.memory_helps(searches) if searches else None,
        judge.memory_saves_time(planners) if planners else None,
        judge.time_runs_fast_in_empty_space() if any(each.tracked for each in trained) else None,
        judge.memory_imagines_objects() if any(each.gain_rates for each in trained) else None,
        judge.memory_passes_maps(searches) if searches else None,
    ]
    return [claim for claim in claims if claim]
