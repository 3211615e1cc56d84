"""The look that all the report's figures share."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

WIDTH = 9.0  # inches
DPI = 150


@contextmanager
def report_style() -> Iterator[None]:
    """Matplotlib's defaults with these changes, whatever the user's matplotlibrc says."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rc("font", size=9.5)
        matplotlib.rc("axes", titlesize=10, titleweight="bold", titlelocation="left", axisbelow=True)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("legend", frameon=False)
        matplotlib.rc("pdf", fonttype=42)  # journals refuse the default, Type 3
        matplotlib.rc("svg", hashsalt="", fonttype="none")  # the same ids every time, and text as text
        matplotlib.rc("text", parse_math=False)  # a dollar sign in a name stays one
        yield


def new_figure(height: float) -> Figure:
    layout = ConstrainedLayoutEngine(h_pad=0.06, w_pad=0.06)
    return Figure(figsize=(WIDTH, height), dpi=DPI, layout=layout)


def files_of(figure: Figure, *vectors: Literal["svg", "pdf"]) -> dict[str, bytes]:
    """A PNG for the page and the vector forms for a paper, by suffix. A PDF takes four times as long."""
    drawn, files = io.BytesIO(), {suffix: io.BytesIO() for suffix in ("png", *vectors)}
    figure.savefig(drawn, format="png", pil_kwargs={"compress_level": 0})
    Image.open(drawn).convert("RGB").save(files["png"], "png")  # the alpha channel would only add to the page
    figure.set_layout_engine("none")  # laying it out again would take as long as drawing it
    for suffix in vectors:  # undated, so that the same results give the same file
        figure.savefig(
            files[suffix], format=suffix, metadata={"Date" if suffix == "svg" else "CreationDate": None}
        )
    return {suffix: file.getvalue() for suffix, file in files.items()}


def plot_seeds(axes: Axes, x: np.ndarray, y: np.ndarray, colour: str, label: str, line: str = "-") -> None:
    """The mean of y [seeds, T], in a band from the lowest seed to the highest."""
    if len(y) > 1:
        axes.fill_between(x, y.min(0), y.max(0), color=colour, alpha=0.15, linewidth=0)
    marker = "o" if len(x) <= 12 else ""
    axes.plot(x, y.mean(0), line, color=colour, label=label, marker=marker, markersize=3.5)


def seeds_note(seeds: int) -> str:
    """What the lines of `plot_seeds` are, as a sentence to follow a caption. One seed needs none."""
    return " Lines are means, and bands run from the worst seed to the best." * (seeds > 1)


def show_frames(
    axes: Axes, frames: np.ndarray, rows: Sequence[str] = (), columns: Sequence[str] = ()
) -> None:
    """A labelled grid, uint8 [rows, columns, H, W, 3]. It is one image: an axes for each frame is slow."""
    edge = max(1, frames.shape[2] // 32)
    framed = np.pad(frames, [(0, 0), (0, 0), (edge, edge), (edge, edge), (0, 0)], constant_values=255)
    grid = np.concatenate(np.concatenate(framed, axis=1), axis=1)
    axes.imshow(grid, extent=(-0.5, frames.shape[1] - 0.5, len(frames) - 0.5, -0.5), interpolation="nearest")
    axes.set_yticks(range(len(rows)), rows)
    axes.set_xticks(range(len(columns)), columns)
    axes.tick_params(length=0, labelsize=8.5)
    axes.spines[:].set_visible(False)
