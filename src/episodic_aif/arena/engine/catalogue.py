"""What each object is. The facts are those of the prefabs of Animal-AI's Unity player, version 4.3.1."""

from dataclasses import dataclass, replace

from episodic_aif.arena.engine.records import Change, Effect, Motion, Shape
from episodic_aif.arena.spec import Triple

RANDOM: Triple = (-1, -1, -1)
GREEN: Triple = (188, 224, 138)
YELLOW: Triple = (245, 221, 104)
GREY: Triple = (168, 168, 168)
LAUNCH_SPEED = 10.0


@dataclass(frozen=True)
class Kind:
    shape: Shape
    motion: Motion
    smallest: Triple
    largest: Triple
    colour: Triple  # a ball's or a zone's as it appears; anything else's before it is lit
    takes_colour: bool = False  # from the arena file
    opacity: float = 1.0
    shading: float = 1.0  # how far the sky's light shows on it
    mass: float = 1.0
    friction: float = 0.6
    effect: Effect = Effect.NONE
    launch_speed: float = 0.0
    random_yaw: bool = True  # if not, a yaw left to chance is 0
    change: Change = Change.NONE
    rises: bool = False  # which way it changes


def _ball(effect: Effect, colour: Triple, shading: float = 0.0) -> Kind:
    return Kind(
        Shape.BALL,
        Motion.FREE,
        (0.5, 0.5, 0.5),
        (5, 5, 5),
        colour,
        True,
        shading=shading,
        effect=effect,
        random_yaw=False,
    )


def _zone(effect: Effect, colour: Triple, opacity: float) -> Kind:
    return Kind(Shape.BOX, Motion.ZONE, (1, 0.5, 1), (40, 10, 40), colour, False, opacity, 0.0, effect=effect)


def _block(mass: float, colour: Triple) -> Kind:
    return Kind(Shape.BOX, Motion.FREE, (0.5, 0.5, 0.5), (10, 10, 10), colour, mass=mass, friction=0.25)


def _stick(shape: Shape) -> Kind:
    return Kind(shape, Motion.FREE, (1, 0.3, 3), (5, 2, 20), (219, 204, 190), mass=180)


def _glass(kind: Kind) -> Kind:
    return replace(kind, colour=(255, 255, 255), takes_colour=False, opacity=0.416)


_GREEN, _YELLOW = _ball(Effect.GREEN, GREEN), _ball(Effect.YELLOW, YELLOW)
_DECOY = _ball(Effect.NONE, (209, 217, 227), 1.0)
_WALL = Kind(Shape.BOX, Motion.HEAVY, (0.1, 0.1, 0.1), (40, 10, 40), RANDOM, takes_colour=True, mass=10_000)
_TUNNEL = Kind(Shape.ARCH, Motion.FIXED, (2.5, 2.5, 2.5), (10, 10, 10), (130, 132, 135), takes_colour=True)

KINDS = {
    "Agent": Kind(Shape.BALL, Motion.AGENT, (1, 1, 1), (1, 1, 1), (40, 90, 200), opacity=0.0, mass=100),
    "GoodGoal": _GREEN,
    "GoodGoalMulti": replace(_YELLOW, random_yaw=True),
    "BadGoal": _ball(Effect.RED, (242, 109, 114), 1.0),
    "BadGoalMulti": _ball(Effect.ORANGE, (255, 117, 0)),
    "DecoyGoal": _DECOY,
    "DecoyGoalMulti": replace(_DECOY, effect=Effect.VANISH),
    "DecayGoal": replace(_YELLOW, change=Change.VALUE),
    "DecayGoalEpEnding": replace(_GREEN, change=Change.VALUE),
    "RipenGoal": replace(_YELLOW, change=Change.VALUE, rises=True),
    "RipenGoalEpEnding": replace(_GREEN, change=Change.VALUE, rises=True),
    "GrowGoal": replace(_YELLOW, random_yaw=True, change=Change.SIZE, rises=True),
    "ShrinkGoal": replace(_YELLOW, random_yaw=True, change=Change.SIZE),
    "Wall": _WALL,
    "WallTransparent": _glass(_WALL),
    "Ramp": replace(_WALL, shape=Shape.WEDGE, smallest=(0.5, 0.1, 0.5), mass=1000),
    "CylinderTunnel": _TUNNEL,
    "CylinderTunnelTransparent": _glass(_TUNNEL),
    "DeathZone": _zone(Effect.DEATH, (133, 20, 30), 0.64),
    "HotZone": _zone(Effect.HEAT, (179, 112, 60), 0.64),
    "DataZone": replace(_zone(Effect.NONE, (120, 160, 210), 0.4), largest=(30, 10, 30)),
    "LightBlock": _block(220, (135, 135, 136)),
    "HeavyBlock": _block(420, (107, 114, 123)),
    "UBlock": _stick(Shape.U),
    "LBlock": _stick(Shape.L),
    "JBlock": _stick(Shape.J),
}
KINDS |= {
    f"{name}Bounce": replace(KINDS[name], launch_speed=LAUNCH_SPEED, random_yaw=True)
    for name in ("GoodGoal", "GoodGoalMulti", "BadGoal", "BadGoalMulti", "DecoyGoal", "DecayGoal")
}
NAMES = tuple(KINDS)
