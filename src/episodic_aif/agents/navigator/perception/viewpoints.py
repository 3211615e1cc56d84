"""The places from which an agent might look at a generated arena."""

import numpy as np

from episodic_aif.arena.tasks.clutter import PLATFORM, RAMP, SIDE, TUNNEL, ZONE, Layout

# For each role of a Thing.
INTEREST = np.array([0.5, 1.0, 3.0, 2.0, 1.5, 1.5])  # how often each is looked at
FOOTING = np.array([0.0, 1.0, 5.0, 1.0, 0.3, 0.0])  # and stood on, or in


def viewpoints(layout: Layout, count: int) -> np.ndarray:
    """[count, 4]: the eye's x, y, z and yaw. It is anywhere, or facing a thing, or on one."""
    rng, tries = layout.rng, 6 * count
    role, x, z, width, length, yaw, base, height, _, _ = np.array(layout.things).T
    role, sine, cosine = role.astype(int), np.sin(np.radians(yaw)), np.cos(np.radians(yaw))
    way = rng.random(tries)
    anywhere, upon = way < 0.2, (way > 0.65) & FOOTING[role].any()
    faced, stood = (
        rng.choice(len(role), tries, p=weights / weights.sum())
        for weights in (INTEREST[role], FOOTING[role] * (width * length) ** 0.75 + 1e-9)
    )
    k = np.where(upon, stood, faced)
    across, along = rng.uniform(-0.5, 0.5, (2, tries)) * (width[k], length[k])
    near_the_top = length[k] * (rng.random(tries) ** 1.6 - 0.5)
    along = np.where(upon & (role[k] == RAMP), near_the_top, along)
    heading = rng.uniform(0, 2 * np.pi, tries)
    back = np.where(upon, 0, 0.5 + 24 * rng.random(tries) ** 2)
    eye_x = x[k] + across * cosine[k] + along * sine[k] - back * np.sin(heading)
    eye_z = z[k] - across * sine[k] + along * cosine[k] - back * np.cos(heading)
    eye_x, eye_z = np.where(anywhere, rng.uniform(0, SIDE, (2, tries)), (eye_x, eye_z))
    towards = np.arctan2(x[faced] - eye_x, z[faced] - eye_z)
    heading = np.degrees(np.where(upon & (rng.random(tries) < 0.6), towards, heading))
    square = rng.random(tries) < 0.1
    heading = np.where(square, np.round(heading / 90) * 90, heading + rng.normal(0, 18, tries))

    dx, dz = eye_x[:, None] - x, eye_z[:, None] - z  # [tries, things]
    across, along = dx * cosine - dz * sine, dx * sine + dz * cosine
    outside = np.hypot(np.maximum(abs(across) - width / 2, 0), np.maximum(abs(along) - length / 2, 0))
    top = base + height * np.where(role == RAMP, np.clip(0.5 - along / length, 0, 1), 1)
    radius = np.where(role == RAMP, 0.5 * np.hypot(1, height / length), 0.5)
    eye = np.where((outside == 0) & np.isin(role, (PLATFORM, RAMP)), top + radius, 0.5).max(1)
    within = (role == TUNNEL) & (abs(across) < 0.4 * width - 0.5)
    at_its_height = abs(eye[:, None] - (base + top) / 2) < (top - base) / 2 + 0.2
    blocked = (outside < 0.5) & (role != ZONE) & ~within & at_its_height
    free = ~blocked.any(1) & (np.maximum(abs(eye_x - 20), abs(eye_z - 20)) < SIDE / 2 - 0.5)
    eye += (rng.random(tries) < 0.03) * rng.uniform(0, 2, tries) - 0.01  # falling; and the floor's level
    eye_x, eye_z = np.clip((eye_x, eye_z), 0.5, SIDE - 0.5)  # in case too few places are free
    return np.stack([eye_x, eye, eye_z, heading % 360], 1)[np.argsort(~free, kind="stable")[:count]]
