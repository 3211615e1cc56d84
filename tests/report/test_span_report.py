"""The forgetting curve and the span, of an agent that sees only pixels and forgets at a known time."""

import csv
import io

import numpy as np
import pytest

from episodic_aif.arena.interface import FORWARD, LEFT, RIGHT
from episodic_aif.evaluation import evaluate
from episodic_aif.evaluation.report.scores import Scores
from episodic_aif.evaluation.report.span import span_of
from episodic_aif.evaluation.report.writing import report_files


class Forgetful:
    """It keeps the first colour that it is shown for `lasts` steps after it goes, and then takes red."""

    def __init__(self, lasts):
        self.lasts = lasts

    def act(self, frames, velocity, first):
        if first.all():
            self.sample, self.age, self.turned = np.full(len(frames), -1), 0, np.zeros(len(frames), bool)
        row = frames[:, 14].astype(int)
        seen = np.stack([row[..., k] - row.min(-1) == np.ptp(row, axis=-1) for k in (0, 2)], 1)
        seen &= (row[:, None, :, 1] < 40) & (np.ptp(row, axis=-1) > 100)[:, None]  # [N, red and blue, W]
        colours = seen.any(-1)
        alone, choosing = colours.sum(1) == 1, colours.all(1) & ~self.turned
        self.sample = np.where(alone & (self.sample < 0), colours.argmax(1), self.sample)
        self.age = np.where(alone, 0, self.age + 1)
        wanted = np.where(self.age <= self.lasts, self.sample, 0)
        on_left = seen[np.arange(len(frames)), wanted, :16].any(-1)
        self.turned |= choosing
        return np.where(choosing, np.where(on_left, LEFT, RIGHT), FORWARD)


@pytest.mark.parametrize(
    ("right", "span"),
    [({10: 1, 30: 0.8, 100: 0.79}, 30), ({100: 1, 10: 1, 30: 0.5}, 10), ({10: 0.5, 30: 1}, 0)],
)
def test_the_span_ends_at_the_first_delay_that_is_failed(right, span):
    assert span_of(right) == span


def test_the_report_gives_the_curve_and_the_span():
    scores, suite = Scores(), "span:match,order,delay=10-300"
    for name, lasts in {"short": (50, 50, 20), "long": (400,)}.items():
        for seed, steps in enumerate(lasts):
            scores.add(name, "span", seed, evaluate(Forgetful(steps), suite, trials=4), 0)
    files = report_files(scores, {})
    rows = {row[0]: row for row in csv.reader(io.StringIO(files["tables/span_span.csv"]))}
    header = rows["Agent and test"]
    short, long = (
        dict(zip(header, rows[f"{name}, serial order"], strict=True)) for name in ("short", "long")
    )
    assert [float(short[column]) for column in ("Span", "10 steps", "100 steps")] == [30, 1, 0.5]
    assert (float(long["Span"]), float(long["300 steps"])) == (300, 1)
    assert "sample: short 30 (seeds from 10 to 30); long 300 (the longest tried)." in files["summary.md"]
    assert all(text in files["figures/forgetting_span.svg"].decode() for text in ("chance", "Serial order"))
