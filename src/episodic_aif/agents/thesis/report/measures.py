"""What one seed's buffer, memories and rollouts show: the measures behind C2, C5 and C6, and accuracy."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.stats import spearmanr

from episodic_aif.agents.thesis.report.detector import LEAST_SHARE, Detector
from episodic_aif.agents.thesis.report.rollouts import Rollouts
from episodic_aif.agents.thesis.report.training_run import BufferSample, History, TrainingRun, jumps_in
from episodic_aif.arena.palette import sphere_pixels

ROLLOUT_STEPS = 5
BYTES_AT_ONCE = 2**22  # of frames; matching colours takes many times their memory


class Measures(NamedTuple):
    sphere_shares: np.ndarray | None = None  # [3 free energies, 10 tenths from lowest to highest]
    buffer_share: float | None = None
    gaps: np.ndarray = np.zeros(0, int)  # [K] steps from a memory to the next
    distances: np.ndarray = np.zeros(0)  # [K] from that memory to the nearest sphere
    empty_views: int = 0
    gain_rates: Mapping[str, float] = {}  # by model, and for what truly followed each model's steps
    detector: Mapping[str, float] = {}  # shares of reconstructions in which it finds a sphere
    tracked: Mapping[str, np.ndarray] = {}  # bool for each sphere, by how its place was guessed
    errors: Mapping[str, tuple[np.ndarray, ...]] = {}  # by model: `Rollouts.errors`
    histories: Mapping[str, History] = {}


def sphere_share(frames: np.ndarray, rules: str) -> np.ndarray:
    """The share of each true frame that spheres cover, [..., H, W, 3] -> [...]."""
    flat = frames.reshape(-1, *frames.shape[-3:])
    chunks = np.array_split(flat, 1 + flat.size // BYTES_AT_ONCE)
    shares = [sphere_pixels(chunk, rules=rules).any(0).mean((1, 2)) for chunk in chunks]
    return np.concatenate(shares).reshape(frames.shape[:-3])


def shares_by_tenth(buffer: BufferSample, rules: str) -> tuple[np.ndarray, float] | tuple[None, None]:
    """Sphere pixels in each tenth of the buffer sorted by each free energy [3, 10], and in all of it."""
    share = sphere_share(buffer.frames, rules)
    if len(share) < 10 or not share.any():
        return None, None
    orders = np.argsort(buffer.free_energies.T, axis=1, kind="stable")
    tenths = [[share[tenth].mean() for tenth in np.array_split(order, 10)] for order in orders]
    return np.array(tenths), float(share.mean())


def gap_correlation(gaps: np.ndarray, distances: np.ndarray) -> float | None:
    """Spearman's; undefined where the distances are unknown, or either never varies."""
    known = np.isfinite(distances)
    gaps, distances = gaps[known], distances[known]
    if len(gaps) < 3 or not np.ptp(gaps) or not np.ptp(distances):
        return None
    return float(spearmanr(gaps, distances).statistic)


def from_empty_views(rollouts: Mapping[str, Rollouts], detector: Detector) -> dict[str, Rollouts]:
    """Those of the two models that start from the same views without a sphere.

    A sphere that the autoencoder already puts into the view is not one that the transition brought.
    """
    one_step, tem = rollouts["PRB"], rollouts["TEM"]
    rows = np.flatnonzero((detector.share(tem.true[:, 0]) == 0) & ~detector.shows_sphere(tem.imagined[:, 0]))
    return {"one-step": one_step.take(rows), "TEM": tem.take(rows)} if len(rows) else {}


def gain_rates(views: Mapping[str, Rollouts], detector: Detector) -> dict[str, float]:
    rates = {}
    for name, rollouts in views.items():
        rates[name] = float(detector.shows_sphere(rollouts.drawn).any(1).mean())
        rates[f"true, {name}"] = float((detector.shows_sphere(rollouts.true) & rollouts.lasted).any(1).mean())
    return rates


def check_detector(rollouts: Rollouts, detector: Detector) -> dict[str, float]:
    """How often a sphere is found in the reconstruction of a frame `with` one, and of one `without`."""
    found, share = detector.shows_sphere(rollouts.imagined[:, 0]), detector.share(rollouts.true[:, 0])
    groups = {"with": share >= LEAST_SHARE, "without": share == 0}
    return {name: float(found[rows].mean()) for name, rows in groups.items() if rows.any()}


def detector_for(run: TrainingRun) -> Detector | None:
    """None where the task shows no spheres."""
    if not run.task.in_arenas:
        return None
    true, rules = next(iter(run.rollouts.values())).true, run.task.rules or "current"
    return Detector(true[:, 0], rules) if sphere_share(true[:, 0], rules).any() else None


def measure(run: TrainingRun, detector: Detector | None) -> Measures:
    errors = {name: rollouts.errors() for name, rollouts in run.rollouts.items()}
    measures = Measures(errors=errors, histories=run.histories)
    if run.trace:
        gaps, distances = jumps_in(run.trace)
        measures = measures._replace(gaps=gaps * run.task.action_repeat, distances=distances)
    if detector and run.buffer:
        shares, whole = shares_by_tenth(run.buffer, run.task.rules or "current")
        measures = measures._replace(sphere_shares=shares, buffer_share=whole)
    if detector and "TEM" in run.rollouts:
        views = from_empty_views(run.rollouts, detector)
        measures = measures._replace(
            empty_views=len(views["TEM"].actions) if views else 0,
            gain_rates=gain_rates(views, detector),
            detector=check_detector(run.rollouts["TEM"], detector),
            tracked=run.rollouts["TEM"].tracked(detector),
        )
    return measures
