"""A hint that speeds up the training, and has faded before it ends: go where the belief's routes lead.

One decision changes the return by far less than luck does, so without it good driving is learned slowly.
"""

import numpy as np

from episodic_aif.agents.navigator.prospects.situation import JUMP, TARGET, WAY, WAY_ANGLE, Situation
from episodic_aif.agents.navigator.prospects.ways import AHEAD_BONUS

LIKELY, OUT_OF_REACH = 0.4, 0.6  # of a sphere that is worth going to
RADIAN = 3.0  # units of progress for turning that far towards the way
OVERSHOOT = 8.0  # units of progress that are lost by running far past a bend
TRACE = 0.6


def hinted_bearing(situation: Situation) -> np.ndarray:
    """[N], as the situation counts it: along the route to the best sphere, or else to the most prospect."""
    ways, targets = situation.ways.view(WAY)[..., 0], situation.targets.view(TARGET)[..., 0]
    first = targets[:, :1]
    prospect = ways["near_prospect"] + ways["far_prospect"] + ways["doubtful_prospect"] / 2
    prospect += (ways["slope_by_route"] + ways["prospect_above"]) * first["wanted"] * (first["above"] > 0)
    beside = np.roll(prospect, 1, 1) + np.roll(prospect, -1, 1)
    prospect = prospect + beside / 4 + AHEAD_BONUS * ways["ahead"]
    wanted = (targets["wanted"] > 0) & (targets["chance"] > LIKELY) & (targets["out_of_reach"] < OUT_OF_REACH)
    lasting = wanted & (targets["ends"] == 0)
    wanted = np.where(lasting.any(1, keepdims=True), lasting, wanted)
    best = targets[np.arange(len(targets)), wanted.argmax(1)]
    to_sphere = np.arctan2(best["route_aside"], best["route_ahead"])
    bearing = np.where(wanted.any(1), to_sphere, prospect.argmax(1) * WAY_ANGLE)
    return (bearing + np.pi) % (2 * np.pi) - np.pi


def progress(bearing: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Units gained along that bearing [N], from one BODY [N] to the next."""
    bearing = bearing * before["side"]
    yaw = before["yaw"] + bearing
    gained = (after["x"] - before["x"]) * np.sin(yaw) + (after["z"] - before["z"]) * np.cos(yaw)
    left = np.abs(bearing - (after["yaw"] - before["yaw"]))
    facing = np.where(gained > 0, (1 + np.cos(bearing)) / 2, 1)  # backing towards a thing does not show it
    return gained * facing + RADIAN * (np.abs(bearing) - np.minimum(left, 2 * np.pi - left))


def overshoot(situation: Situation, jumps: np.ndarray) -> np.ndarray:
    """Units of progress [N] that each of int [N] `jumps` is going to cost, beyond the other jumps."""
    past = situation.jumps.view(JUMP)["overshoot"][..., 0]  # [N, A]
    return OVERSHOOT * (past[np.arange(len(jumps)), jumps] - past.mean(1))


def credit(gained: np.ndarray, ended: np.ndarray) -> np.ndarray:
    """[T, N] each: the progress soon after each decision, beyond going on at the pace that it had before."""
    change = np.diff(gained, axis=0, prepend=gained[:1]) * ~ended
    change[1:] *= ~ended[:-1]
    for t in reversed(range(len(change) - 1)):
        change[t] += TRACE * change[t + 1] * ~ended[t]
    return change / (1 - TRACE)
