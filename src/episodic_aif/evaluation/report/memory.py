"""The memory battery's results and verdicts, from the table of visits."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from episodic_aif.arena.tasks.memory import CONTROL
from episodic_aif.evaluation.episodes import VISIT_COLUMNS
from episodic_aif.evaluation.memory_choices import TESTS, Measure
from episodic_aif.evaluation.report.content import Cell, Finding, Number, Table
from episodic_aif.evaluation.report.scores import Row, Scores, file_name

Values = dict[tuple[str, int, int], float]  # by a task's number, a seed, and a visit's place in its role

VERDICTS = {1: "shows memory", 0: "no sign of memory", -1: "goes the wrong way"}
_CONTRAST = "For steps a ratio, and otherwise a difference; over the visits that were measured in both."
_CONTROL = "The same task, arranged so that nothing is gained by remembering."
_VERDICT = "By whether the whole interval of that comparison lies on one side."


class Result(NamedTuple):
    test: str
    measure: Measure
    agent: str
    episodes: int
    value: Cell
    control: Cell
    contrast: Cell
    evidence: str  # the comparison that the verdict rests on
    verdict: str

    def in_words(self) -> str:
        if not self.episodes:
            return "no episode came far enough to be measured"
        contrast = "ratio" if self.measure.unit == "count" else "difference"
        parts = [(f"in {self.episodes:,} episodes", self.value), ("control", self.control)]
        parts += [(contrast, self.contrast), ("verdict:", self.verdict)]
        return "; ".join(f"{name} {cell}" for name, cell in parts if cell)

    def as_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {"test": self.test, "measure": self.measure.title, "episodes": self.episodes}
        for key, cell in {"value": self.value, "control": self.control, "contrast": self.contrast}.items():
            found[key] = {"mean": cell.value, "interval": cell.interval} if isinstance(cell, Number) else None
        return found | {"verdict": self.verdict or None}


def _played(scores: Scores, suite: str) -> dict[tuple[str, str], list[Row]]:
    """The visits, by kind and agent."""
    played: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for values in scores.visits:
        row = dict(zip(VISIT_COLUMNS, values, strict=True))
        if row["suite"] == suite and row["role"]:
            played[row["category"], row["agent"]].append(row)
    return played


def results(scores: Scores, suite: str) -> Iterator[Result]:
    played = _played(scores, suite)
    for test, measure in ((name, each) for name in TESTS for each in TESTS[name].measures):
        for agent in scores.agents(suite):
            rows = played[test, agent]
            own, control = _values(measure, rows), _values(measure, played[test + CONTROL, agent])
            if own or (rows and not measure.reported):
                means = _mean(measure, own, scores), _mean(measure, control, scores)
                cells = *means, _contrast(measure, own, control, scores)
                judged = _judged(measure, rows, control, scores)
                yield Result(test, measure, agent, len({key[:2] for key in own}), *cells, *judged)


def _judged(measure: Measure, rows: list[Row], control: Values, scores: Scores) -> tuple[str, str]:
    own, other, where, words = _values(measure, rows), control, "in the control", VERDICTS
    if isinstance(measure.than, float):  # which a fixed routine can beat too
        other, where, words = dict.fromkeys(own, measure.than), "by chance", VERDICTS | {1: "beats chance"}
    elif measure.than != "control":
        other, where = _values(measure._replace(role=measure.than), rows), f"after the {measure.than} delay"
    if not measure.memory or not isinstance(gap := _contrast(measure, own, other, scores), Number):
        return "", ""
    side = gap.side_of(1 if measure.unit == "count" else 0) * (1 if measure.memory == "more" else -1)
    both = [key for key in own if key in other]
    here, there = (Number(sum(each[key] for key in both) / len(both), measure.unit) for each in (own, other))
    return f"{here} against {there} {where}: {gap}", words[side] if gap.interval else "too few to tell"


def memory_summary(scores: Scores) -> tuple[Table | None, list[Finding]]:
    """Of the first agent that gave a measure: the verdict in each test, and a sentence on them all."""
    judged = [each for suite in scores.suites for each in results(scores, suite) if each.verdict]
    if not (agent := next((name for name in scores.entries if any(name == j.agent for j in judged)), "")):
        return None, []
    rows, tests = list[list[Cell]](), defaultdict[str, set[str]](set)
    for each in (each for each in judged if each.agent == agent):
        shows = f"{each.measure.title}: {'higher' if each.measure.memory == 'more' else 'lower'}"
        about = "" if each.test in tests else TESTS[each.test].about
        rows.append([each.test, about, shows, each.evidence, each.verdict])
        tests[each.test].add(each.verdict)
    by_verdict = defaultdict(list)
    for test, verdicts in tests.items():
        by_verdict[verdicts.pop() if len(verdicts) == 1 else "mixed"].append(test)
    text = " ".join(f"{verdict.capitalize()}: {', '.join(own)}." for verdict, own in by_verdict.items())
    meanings = {"Measured": f"Two means, compared. {_CONTRAST}", "control": _CONTROL, "Verdict": _VERDICT}
    header = ["Test", "What it is", "Which way shows memory", "Measured", "Verdict"]
    title = f"{agent} shows memory in {len(by_verdict[VERDICTS[1]])} of {len(tests)} memory tests."
    return Table("verdicts_on_memory", f"Does {agent} remember?", "", header, rows, meanings), [(title, text)]


def memory_tables(scores: Scores, suite: str) -> list[Table]:
    """Each agent against the test's control, and against the agent that is its own control."""
    played, rows, pairs = _played(scores, suite), list[list[Cell]](), list[list[Cell]]()
    for each in results(scores, suite):
        names = [each.test, each.measure.title, each.agent]
        cells = [Number(each.episodes, "count"), each.value, each.control, each.contrast]
        rows.append([*names, *cells, each.verdict])
        other = scores.control(each.agent, scores.agents(suite)) or ""
        own, theirs = (_values(each.measure, played[each.test, agent]) for agent in (each.agent, other))
        if contrast := _contrast(each.measure, own, theirs, scores):
            pairs.append([*names, other, contrast])
    meanings = {
        "Episodes": "Those that came far enough to be measured. A visit that runs out of time counts with "
        "the steps that it took, and ends its episode.",
        "In the test": "The mean over the test's visits.",
        "In the control": _CONTROL,
        "Against the control": _CONTRAST,
        "Verdict": "As under “Memory”: for radial-maze and what-where-when it is not against the control.",
    }
    first, name = ["Test", "Measure", "Agent"], file_name(suite, scores.suites)
    tables = [Table(f"memory_{name}", "The memory battery", "", [*first, *meanings], rows, meanings)]
    header = [*first, "Against", "Contrast"]
    tables.append(Table(f"memory_differences_{name}", "Between agents", _CONTRAST, header, pairs))
    return [table for table in tables if table.rows]


def _values(measure: Measure, rows: list[Row]) -> Values:
    values, seen = Values(), defaultdict[tuple[str, int], int](int)
    for row in rows:
        if row["role"] == measure.role and measure.visit in (None, row["visit"]):
            episode = row["arena"].rpartition("/")[2], row["seed"]
            seen[episode] += 1
            if (value := measure.of(row)) is not None:
                values[*episode, seen[episode]] = float(value)
    return values


def _mean(measure: Measure, values: Values, scores: Scores) -> Cell:
    return scores.intervals.pooled([(*key[:2], x, 1) for key, x in values.items()], measure.unit, least=0)


def _contrast(measure: Measure, own: Values, other: Values, scores: Scores) -> Cell:
    pairs = [(*key[:2], own[key], other[key]) for key in own if key in other]
    if measure.unit == "count":
        return scores.intervals.pooled(pairs, "number", least=0)
    leads = [(task, seed, mine - theirs, 1) for task, seed, mine, theirs in pairs]
    return scores.intervals.pooled(leads, measure.unit, signed=True)
