"""Charts of the buffer, the memories and the fitted G, over all seeds."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from episodic_aif.agents.thesis.report.measures import Measures
from episodic_aif.agents.thesis.stage_settings import FREE_ENERGIES
from episodic_aif.evaluation.colours import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from episodic_aif.evaluation.report.content import Picture
from episodic_aif.evaluation.report.style import files_of, new_figure, plot_seeds, seeds_note

MODEL_COLOURS = {"online": ORANGE, "PRB": BLUE, "TEM": RED}
LEAST_FRAMES = 20  # behind a point of the error
G_TERMS = ("extrinsic", "state_information", "parameter_information")


def _percent(share: float, _position: float) -> str:
    return f"{100 * share:g}%"


def logged(measures: Sequence[Measures], model: str, key: str) -> tuple[np.ndarray, np.ndarray]:
    """The updates [T] at which every seed logged a finite value, and those values [seeds, T]."""
    series = [
        {
            row["update"]: row[key]
            for row in each.histories.get(model, ())
            if np.isfinite(row.get(key, np.nan))
        }
        for each in measures
    ]
    updates = sorted(set.intersection(*map(set, series)))
    return np.array(updates), np.array([[own[update] for update in updates] for own in series])


def held_out_free_energies(measures: Sequence[Measures]) -> Picture | None:
    curves = {
        (model, term): logged(measures, model, f"held_out_free_energy/{term}")
        for model in ("online", "PRB")
        for term in ("variational", "reconstruction", "transition")
    }
    if not (curves := {key: curve for key, curve in curves.items() if len(curve[0])}):
        return None
    figure = new_figure(2.6)
    panels = dict(zip(("variational", "reconstruction", "transition"), figure.subplots(1, 3), strict=True))
    for (model, term), curve in curves.items():
        plot_seeds(panels[term], *curve, MODEL_COLOURS[model], model)
        panels[term].set(title=term.capitalize(), xlabel="update")
    panels["variational"].set_ylabel("free energy (nats)")
    figure.legend(*panels["variational"].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    caption = (
        "On transitions that nothing learns from. The variational free energy is mostly reconstruction, "
        "and learning lowers it. The transition's part rises, since an untrained encoder gives every "
        "frame the same state, which is easy to predict. The training batches' curves in MLflow rise too, "
        f"because a better agent meets rarer sights.{seeds_note(len(measures))}"
    )
    return Picture(
        "held_out_free_energies", "Free energies on held-out data", caption, files_of(figure, "svg")
    )


def error_against_horizon(measures: Sequence[Measures]) -> Picture | None:
    if not (models := [model for model in ("PRB", "TEM") if model in measures[0].errors]):
        return None
    figure = new_figure(2.8)
    axes = figure.subplots()
    for model in models:
        horizon, error, unchanged = map(
            np.concatenate, zip(*(each.errors[model] for each in measures), strict=True)
        )
        counts = np.bincount(horizon)
        steps = np.flatnonzero(counts >= LEAST_FRAMES)
        lines = [(error, MODEL_COLOURS[model], "o-", model), (unchanged, GREY, "--", "guessing no change")]
        for values, colour, line, label in lines[: 1 + (model == models[-1])]:
            axes.plot(
                steps,
                np.bincount(horizon, values)[steps] / counts[steps],
                line,
                color=colour,
                label=label,
                ms=3,
            )
    if not any(np.size(line.get_xdata()) for line in axes.lines):
        return None
    axes.set(xlabel="steps ahead", ylabel="mean squared error of a pixel", ylim=0)
    figure.legend(loc="outside right center")
    caption = (
        "Imagined frames against true ones, under random actions in new episodes, with channels from 0 to "
        "1. A jump is counted at the step at which the model says that it ends. Step 0 is the reconstruction."
    )
    return Picture("horizon", "Error against the horizon", caption, files_of(figure, "svg"))


def spheres_by_priority(measures: Sequence[Measures], rarity_exponent: float) -> Picture | None:
    shares = np.array([each.sphere_shares for each in measures if each.sphere_shares is not None])
    if not len(shares):
        return None
    whole = np.mean([each.buffer_share for each in measures if each.buffer_share is not None])
    figure = new_figure(2.9)
    axes, tenths = figure.subplots(), np.arange(1, 11)
    for row, (colour, line) in enumerate([(GREEN, "-."), (BLACK, "-"), (PURPLE, ":")]):
        plot_seeds(axes, tenths, shares[:, row], colour, FREE_ENERGIES[row], line)
    axes.axhline(float(whole), color=GREY, linestyle="--", label="whole buffer")
    axes.set(xlabel="tenth of the buffer, from the lowest free energy to the highest", xticks=tenths)
    axes.set(ylabel="share of sphere pixels", ylim=0)
    axes.yaxis.set_major_formatter(_percent)
    figure.legend(loc="outside right center")
    caption = (
        "C2 reads the right-hand end: it needs transition above the dashed line there, and the other two "
        f"below it.{seeds_note(len(shares))}"
    )
    if rarity_exponent:
        caption += (
            f" With model.rarity_exponent at {rarity_exponent:g}, the autoencoder's free energy weighs rare "
            "colours more, which the thesis's did not."
        )
    return Picture("spheres_by_priority", "What each priority picks", caption, files_of(figure, "svg"))


def drawn_batch(measures: Sequence[Measures]) -> Picture | None:
    if not len(logged(measures, "PRB", "replay/drawn_batch")[0]):
        return None
    figure = new_figure(2.7)
    axes = figure.subplots()
    plot_seeds(axes, *logged(measures, "PRB", "replay/drawn_batch"), BLUE, "drawn batch")
    plot_seeds(axes, *logged(measures, "PRB", "replay/whole_buffer"), GREY, "whole buffer", "--")
    axes.set(xlabel="update", ylabel="mean free energy (nats)", ylim=0)
    figure.legend(loc="outside right center")
    caption = (
        "The stored free energy that sets the priorities. The gap between the lines is what prioritising "
        f"does: with uniform replay they would meet.{seeds_note(len(measures))}"
    )
    return Picture("drawn_batch", "A drawn batch against the whole buffer", caption, files_of(figure, "svg"))


def memory_gaps(measures: Sequence[Measures]) -> Picture | None:
    gaps = np.concatenate([each.gaps for each in measures])
    distances = np.concatenate([each.distances for each in measures])
    if not len(gaps):
        return None
    known = np.flatnonzero(np.isfinite(distances))
    figure = new_figure(2.8)
    histogram, *trend = figure.subplots(1, 1 + (len(known) >= 10), squeeze=False)[0]
    edges = np.arange(0.5, gaps.max() + 1)
    histogram.stairs(np.histogram(gaps, edges)[0] / len(gaps), edges, fill=True, color=RED)
    histogram.set(title="Gaps", xlabel="steps until the next memory", ylabel="share of memories")
    histogram.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    histogram.yaxis.set_major_formatter(_percent)
    for axes in trend:
        groups = np.array_split(known[np.argsort(distances[known], kind="stable")], 10)
        x = [np.median(distances[group]) for group in groups]
        lower, upper = np.transpose([np.quantile(gaps[group], [0.25, 0.75]) for group in groups])
        axes.fill_between(x, lower, upper, color=RED, alpha=0.15, linewidth=0)
        axes.plot(x, [gaps[group].mean() for group in groups], "o-", color=RED, markersize=3.5)
        axes.set(title="Gap against distance", xlabel="distance to the nearest sphere (arena units)")
        axes.set(ylabel="gap (steps)", ylim=0)
    caption = (
        f"{len(gaps):,} memories{', of all seeds' * (len(measures) > 1)}. "
        f"The mean jump lasts {gaps.mean():.1f} steps, and {np.bincount(gaps).max() / len(gaps):.0%} have "
        "the commonest length. The nearer that is to all of them, the more the jumps are just a fixed stride."
    )
    if trend:
        caption += (
            " On the right, the mean gap and its middle half in each tenth by distance: C5 expects a rise."
        )
    return Picture("memory_gaps", "How far apart memories lie", caption, files_of(figure, "svg"))


def fitted_g(measures: Sequence[Measures]) -> Picture | None:
    models = [model for model in MODEL_COLOURS if len(logged(measures, model, "fitted_G/extrinsic_rmse")[0])]
    if not models:
        return None
    figure = new_figure(2.8)
    panels = figure.subplots(1, len(G_TERMS))
    for axes, term in zip(panels, G_TERMS, strict=True):
        for model in models:
            plot_seeds(axes, *logged(measures, model, f"fitted_G/{term}_rmse"), MODEL_COLOURS[model], model)
        axes.set_title(term.replace("_", " ").capitalize(), size=9)
        axes.set(xlabel="update", ylim=0)
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    panels[0].set_ylabel("RMS error (nats)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=len(models))
    caption = (
        "The agents plan with a network fitted to the exact G. Each point is its error on fresh samples "
        "just before a refit, so it includes the model's drift since the last one and the Monte Carlo "
        "noise of the exact G. The last point is the final fit, with which the agents are evaluated."
        + seeds_note(len(measures))
    )
    return Picture("fitted_g", "Error of the fitted G", caption, files_of(figure, "svg"))
