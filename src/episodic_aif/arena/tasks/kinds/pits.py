"""From a hill, food is seen to fall into one of several pits. There is no climbing out of the wrong one."""

from episodic_aif.arena.tasks.scene import GREEN, HALF, SIDE, Scene


def build(scene: Scene) -> None:
    columns, rows = scene.graded_count(2, 5), scene.whole(1, scene.graded_count(1, 3))
    ground, hill = scene.pick((1, 2, 3)), scene.between(2, 5.5)
    first = scene.graded(12, 22)
    pit, path = scene.graded(5.5, 4), scene.graded(3.5, 2)
    rows = min(rows, int((SIDE - first) / (pit + path)))
    pitch = pit + min(scene.between(path, 5), (SIDE - 2) / columns - pit)
    lefts = [(column - columns / 2) * pitch + (pitch - pit) / 2 for column in range(columns)]
    nears = [first + row * (pit + path) for row in range(rows)]

    for south, north in zip([0, *(near + pit for near in nears)], [*nears, SIDE], strict=True):
        scene.platform((-HALF, HALF), (south, north), ground)
    for near in nears:
        for west, east in zip([-HALF, *(left + pit for left in lefts)], [*lefts, HALF], strict=True):
            scene.platform((west, east), (near, near + pit), ground)
    foot = first - 2
    scene.ramp(0, foot / 2, SIDE, foot, hill, up=180, y=ground)
    scene.start(0, 2, y=ground + hill, astray=4)

    near = scene.pick(nears)
    left = scene.pick([left for left in lefts if abs(left + pit / 2) < 0.55 * near] or lefts)  # within view
    size = min(scene.pick((0.5, 1, 1, 1.5, 2) if scene.twist(1) else (1.5, 2)), ground)
    scene.sphere(GREEN, left + pit / 2, near + pit / 2, size, ground + scene.between(1, hill + 0.3 * near))
    scene.require(size, 60)
