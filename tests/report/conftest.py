import numpy as np
import pytest


@pytest.fixture(scope="session")
def result():
    """A made-up evaluation of one agent with one seed."""

    def make(agent, seed, reward=0.0, meals=(10, 10, 5), imagined=1000, pass_rate=0.5):
        totals = {"steps": 1000, "episodes": 4, "reward": float(reward)}
        totals |= dict(zip(("green", "yellow", "red"), meals, strict=True))
        curve = {"steps": [500, 1000], "reward": [reward / 2, float(reward)]}
        suites = {"random": totals | {"imagined_steps": imagined, "seconds": 1.5, "curve": curve}}
        if pass_rate is not None:
            maps = dict.fromkeys(("near/a", "near/b", "far/a"), pass_rate)
            suites["maps"] = totals | {"pass_rate": pass_rate, "maps": maps}
        return {"agent": agent, "seed": seed, "train_steps": 70, "suites": suites}

    return make


@pytest.fixture(scope="session")
def painted():
    """Grey frames [..., side, side, 3], each with its given number of green sphere pixels."""
    from episodic_aif.arena.interface import SPHERE_RGB

    def make(pixels, side=32):
        green = np.arange(side * side).reshape(side, side) < np.asarray(pixels)[..., None, None]
        return np.where(green[..., None], SPHERE_RGB[0], np.uint8(120))

    return make
