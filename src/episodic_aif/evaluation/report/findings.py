"""What was found, in a few sentences for the top of the report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from episodic_aif.evaluation.report.content import (
    DECIMALS,
    Finding,
    Judged,
    Number,
    Supplement,
    in_points,
)
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.report.suite_tables import headline, paired, score_of
from episodic_aif.evaluation.report.wording import is_baseline
from episodic_aif.evaluation.settings import AT_RANDOM

_VERDICTS = {"holds": "Held", "fails": "Failed", "undecided": "Undecided"}


def findings(scores: Scores, supplements: Mapping[str, Supplement]) -> list[Finding]:
    found = [finding for each in supplements.values() for finding in each.findings]
    alone = defaultdict(list)
    for suite in scores.suites:
        if suite.endswith(AT_RANDOM) or scores.of_memory(suite) or scores.suites[suite].of_span:
            continue
        first, *others = scores.agents(suite)
        if others:
            found.append(_best(scores, suite))
        else:
            alone[first].append(suite)
    found += [_alone(scores, *each) for each in alone.items()]
    claims = [claim for each in supplements.values() for claim in each.claims]
    return found + _tally(claims) + _other_rules(scores)


def _tally(claims: Sequence[Judged]) -> list[Finding]:
    keys = {word: [claim.key for claim in claims if claim.verdict == word] for word in _VERDICTS}
    if len(keys["undecided"]) == len(claims):
        return []
    text = " ".join(f"{_VERDICTS[word]}: {', '.join(own)}." for word, own in keys.items() if own)
    return [(f"{len(keys['holds'])} of the {len(claims)} claims below held.", text)]


def _in_words(scores: Scores, suite: str, agent: str) -> tuple[str, str]:
    """A verb, and the score with what it is out of."""
    row, score = next(iter(scores.runs(agent, suite).values())), score_of(scores, suite, agent)
    if scores.suites[suite].by_steps:
        return "earned", f"{score} in {row['steps']:,} steps"
    return "passed", f"{score} of {row['episodes']:,} episode{'s' * (row['episodes'] > 1)}"


def _alone(scores: Scores, agent: str, suites: list[str]) -> Finding:
    said = {suite: " ".join(_in_words(scores, suite, agent)) for suite in suites}
    if len(suites) == 1:
        return f"On the suite {suites[0]}, {agent} {said[suites[0]]}.", ""
    title = f"{agent}{' alone' * (len(scores.entries) > 1)} played {len(suites)} suites."
    return title, " ".join(f"On {suite}, it {said[suite]}." for suite in suites)


def _best(scores: Scores, suite: str) -> Finding:
    of = headline(scores, suite)[1]
    middles = {
        agent: round(fmean(scores.measure(agent, of, suite).values()), DECIMALS)
        for agent in scores.agents(suite)
    }
    ranked = sorted(middles, key=middles.__getitem__, reverse=True)
    best = [agent for agent in ranked if middles[agent] == middles[ranked[0]]]
    rest = ranked[len(best) :]
    verb, score = _in_words(scores, suite, best[0])
    if not rest:
        return f"On the suite {suite}, every agent {verb} {score}.", ""
    learners = [agent for agent in rest if not is_baseline(scores, agent)]
    if learners and all(is_baseline(scores, agent) for agent in best):
        second, place = learners[0], "That is a yardstick, which learns nothing. The best of the others is"
    else:
        second, place = rest[0], "Next is"
    gap = _gap(scores, suite, best[0], second)
    text = f"{score}. {place} {second}, with {score_of(scores, suite, second)}. {gap}"
    return f"On the suite {suite}, {_listed(best)} {verb} most:", text


def _gap(scores: Scores, suite: str, first: str, second: str) -> str:
    """Whether the lead is more than chance: over seeds if there are several, or else over arenas."""
    by, gap = paired(scores, suite, scores.arenas(suite)[0], first, second)
    if not isinstance(gap, Number) or not gap.interval:
        return f"Only {by}s that differ could tell that gap from chance."
    return f"Paired by {by}, the gap is {in_points(gap)}{', which could be chance' * (gap.side_of(0) < 1)}."


def _other_rules(scores: Scores) -> list[Finding]:
    found = []
    for suite, settings in scores.suites.items():
        learned = scores.under_other_rules(suite)
        for rules in dict.fromkeys(learned.values()):
            agents = _listed([agent for agent in learned if learned[agent] == rules])
            title = f"{agents} learned under the {rules} rules, but played {suite} under others."
            why = "Speeds, colours and rewards differ between rules, and that alone can lower a score."
            found.append((title, f"The suite has the {settings.played_rules} rules. {why}"))
    return found


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
