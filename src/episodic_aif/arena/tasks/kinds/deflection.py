"""Food rolls at a corner that will turn it, and the lights go out. Only one side could hide it."""

from episodic_aif.arena.tasks.parts import bearing, poor_hide
from episodic_aif.arena.tasks.scene import DEATH, GREEN, HALF, SIDE, Scene

CORNER = 38.0


def build(scene: Scene) -> None:
    half = scene.between(4.5, 5.5)
    end, walk = scene.between(17, 21), scene.pick((0.5, 0.5, 1))
    pad = scene.between(5, scene.graded(end - 2, 5))
    scene.platform((-1, 1), (0, end), walk)
    scene.platform((-1, 1), (0, pad), 0.5, walk)
    held = 0 if scene.twist(0.6) else scene.between(1, 10)  # so that it sees how things end before it chooses
    scene.start(0, pad - 3, y=walk + 0.5, astray=3, held=held)
    scene.zone(DEATH, (-half, half), (end, SIDE))
    scene.wall(0, CORNER, 2, 2, 2, yaw=45, colour=scene.pick(((255, 0, 0), scene.any_colour())))
    scene.wall(0, SIDE - 0.1, 2 * half, 0.1, 2)
    size = scene.pick((1.5, 2, 2, 2.5))
    food = 0, end + scene.between(1.5, 3)
    scene.sphere(GREEN, *food, size, launch=bearing(food, (scene.between(0.26, 0.29) * size, CORNER)))

    if scene.twist(0.12):
        _falling_screens(scene, half)
    else:
        _screen(scene, half, size)
    if scene.chance(0.3 + 0.7 * scene.difficulty):
        scene.blackouts = (round(scene.graded(30, 10) + scene.around(3)), scene.whole(45, 70))
    if scene.twist(0.4):
        x = scene.between(8, 12)
        for side in (-1, 1):
            scene.sphere(GREEN, side * x, end, scene.pick((0.5, 0.5, size - 1)))
    scene.require(size, 120)


def _screen(scene: Scene, half: float, size: float) -> None:
    z, reach, height = scene.between(28.5, 31), HALF - scene.between(4, 5.5), scene.between(3.5, 6)
    scene.slab((half, reach), (z - 0.5, z + 0.5), height)
    scene.wall(reach, z + 2.5, 1, 2, 0.5)  # it stops the food from rolling back into view
    with scene.at(-(half + reach) / 2, z):
        if not scene.twist(0.35):
            poor_hide(scene, reach - half, height)
        elif scene.chance(0.5):  # half as high as the food, or half as wide
            scene.wall(0, 0, reach - half, 1, size / 2)
        else:
            scene.wall(0, 0, size / 2, 1, height)


def _falling_screens(scene: Scene, half: float) -> None:
    """Both topple backwards. One comes to lean on tall props, and the other lies too low to hide food."""
    width, z = scene.between(9, 10.5), scene.between(29.7, 30.3)
    for side, prop in ((1, scene.between(4.5, 5.5)), (-1, 1)):
        with scene.at(side * (half + width / 2), z):
            scene.ramp(0, 0, 0.5, 0.5, 0.1, up=180)
            scene.wall(0, 0, width, 1, 9, 0.1)
            for end in (-1, 1):
                scene.wall(end * width / 2, 8, 1, 1, prop)
