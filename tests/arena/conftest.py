import numpy as np
import pytest

from episodic_aif.arena.embedded import EmbeddedArenas
from episodic_aif.arena.spec import Arena, ArenaConfig, Item


class Trial:
    """One embedded arena, driven a step at a time."""

    def __init__(self, config, seed=0, **options):
        self.arenas = EmbeddedArenas([config], seed=seed, **options)
        self.seen = self.arenas.reset()
        self.total, self.steps, self.last = 0.0, 0, None

    @staticmethod
    def item(name, x=-1, y=0, z=-1, size=(1, 1, 1), yaw=0, colour=None, **options):
        size = (size,) * 3 if np.isscalar(size) else size
        return Item(name, ((x, y, z),), (yaw,), (size,), (colour,) if colour else (), options)

    @classmethod
    def of(cls, *items, seed=0, **settings):
        """Settings are those of the `Arena`, or else of `EmbeddedArenas`."""
        own = {key: settings.pop(key) for key in vars(Arena()).keys() & settings.keys()}
        return cls(ArenaConfig((Arena(items, **own),)), seed, **settings)

    def hold(self, action, steps, ticks=3):
        """Stops early if the episode ends."""
        for _ in range(steps):
            self.last = self.arenas.step(np.array([action]), ticks=ticks)
            self.seen = self.last.final
            self.total += self.last.reward[0]
            self.steps += 1
            if self.ended:
                break
        return self

    def find(self, name):
        return next(thing for thing in self.arenas.objects(0) if thing.name == name)

    @property
    def ended(self):
        return self.last is not None and bool(self.last.ended[0])

    @property
    def position(self):
        return self.seen.position[0]

    @property
    def frame(self):
        return self.seen.frames[0].astype(int)


@pytest.fixture(scope="session")
def trial():
    return Trial


@pytest.fixture(scope="session")
def item():
    return Trial.item


@pytest.fixture(scope="session")
def wall_clearance():
    """The least distance from a path [T, 3], taken as straight between its points, to any upright wall."""

    def clearance(path, walls):
        shares = np.linspace(0, 1, 9)[:, None, None]
        points = (path[:-1] + shares * np.diff(path, axis=0)).reshape(-1, 3)
        least = np.inf
        for wall in walls:
            sine, cosine = np.sin(np.radians(wall.yaw)), np.cos(np.radians(wall.yaw))
            local = (points - wall.centre) @ np.array([(cosine, 0, sine), (0, 1, 0), (-sine, 0, cosine)])
            outside = np.maximum(np.abs(local) - np.array(wall.size) / 2, 0)
            least = min(least, np.linalg.norm(outside, axis=1).min())
        return least

    return clearance
