"""Food falls out of sight behind some of a row of screens. A bay with none may be a trap."""

from episodic_aif.arena.tasks.parts import hump
from episodic_aif.arena.tasks.scene import GREEN, HALF, RED, SIDE, YELLOW, Scene


def build(scene: Scene) -> None:
    bays = scene.pick((2, 3, 3, 4)) if scene.twist(1) else 2
    front, pitch = scene.graded(14, 31), SIDE / bays
    humps, walled = scene.twist(0.4), scene.chance(0.7)
    size, crest = scene.food_size(2 if humps else 3), scene.between(1.1, 2.2)
    crest = max(crest, size + 0.1)
    baited = scene.whole(1, bays - 1) if scene.chance(0.6) else bays - 1
    name = YELLOW if baited > 1 or scene.chance(0.3) else GREEN
    height = size + scene.pick((0, 0, 0.2, 1, 2))
    centred = scene.chance(0.5)  # a door on each side of each screen
    scene.start(scene.around(2), scene.between(1, 2), astray=6)
    for line in range(1, bays) if walled or humps else ():
        scene.wall(
            line * pitch - HALF, (front - 3 + SIDE) / 2, 0.8, SIDE - front + 3, max(height, 2, crest + 1)
        )
    # Those nearest the line of sight are baited in easy tasks, since the rest fall outside a narrow view.
    places = [(index + 0.5) * pitch - HALF for index in range(bays)]
    for rank, middle in enumerate(scene.shuffled(places)):
        in_view = min(abs(middle), front * 0.5)
        x = (
            max(in_view, abs(middle) - pitch / 2 + (5 if centred else 2.5)) * (1 if middle > 0 else -1)
            - middle
        )
        with scene.at(middle, front):
            if not humps:
                door = scene.graded(4, 1.9)
                reach = max(pitch / 2 - door - 0.4, 2)
                inner = (-1 if middle > 0 else 1) * (pitch / 2 - 0.4)
                xs = (inner, -inner + door * (1 if inner > 0 else -1))
                scene.slab(xs if abs(middle) > 1 and not centred else (-reach, reach), (0, 0.6), height)
            elif (rank >= baited or baited == 1) and scene.chance(0.7):
                scene.ramp(0, -crest, pitch - 1, 2 * crest, crest)
            else:
                hump(scene, 0, pitch - 1, crest, 2 * crest, 2 * crest)
            if rank < baited or scene.twist(0.15):
                behind = (
                    min(2 * crest + scene.between(1.2, 5), SIDE - front - size)
                    if humps
                    else size / 2 + scene.between(1, 3)
                )
                y = scene.between(height + 2, min(height + 9, 0.5 * front))
                scene.sphere(name if rank < baited else RED, x, behind, size, y)
    if name == GREEN and size >= 2 and scene.twist(0.6):
        scene.sphere(GREEN, *scene.spot(1, gap=1.5, xs=(-10, 10), zs=(7, front - 4)), 1)
    scene.require(baited * size, front + 22 * baited + 10)
