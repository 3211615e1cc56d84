"""What each object is. The facts are those of the prefabs of Animal-AI's Unity player, version 4.3.1."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from episodic_aif.arena.engine.models import DOOR_HEIGHT, KNOB_TRAVEL
from episodic_aif.arena.engine.records import Change, Effect, Motion, Role, Shape
from episodic_aif.arena.rule_sets import CURRENT, RULE_SETS, Rules
from episodic_aif.arena.spec import Triple

RANDOM: Triple = (-1, -1, -1)
_COLOURS = CURRENT.look.colours
GREEN, YELLOW = _COLOURS["GoodGoal"], _COLOURS["GoodGoalMulti"]
GREY: Triple = (168, 168, 168)
WHITE: Triple = (255, 255, 255)
LAUNCH_SPEED = 10.0
FLAT_ZONE_DEPTHS = {"DeathZone": 1.001, "HotZone": 1.0}  # sunk, so that only their tops show


@dataclass(frozen=True)
class Piece:
    """One colour of an object that has a model."""

    shape: Shape
    colour: Triple | None = None  # None for the object's own
    opacity: float = 1.0
    solid: bool = False
    slide: Triple = (0, 0, 0)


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
    bounce: float = 0.0
    tag: str = ""  # what rays take it for; most of the later objects are none of their twelve
    zone_centre: float = -0.15
    effect: Effect = Effect.NONE
    lone: bool = False  # touching it completes the arena, though it vanishes
    launch_speed: float = 0.0
    random_yaw: bool = True  # if not, a yaw left to chance is 0
    change: Change = Change.NONE
    rises: bool = False  # which way it changes
    role: Role = Role.NONE
    pieces: tuple[Piece, ...] = ()
    lift: float = 0.0  # it appears this share of its height above its position
    birth_height: float = 0.0  # of a dispenser's balls


def _ball(effect: Effect, colour: Triple, shading: float = 0.0, tag: str = "") -> Kind:
    return Kind(
        Shape.BALL,
        Motion.FREE,
        (0.5, 0.5, 0.5),
        (5, 5, 5),
        colour,
        True,
        shading=shading,
        tag=tag,
        effect=effect,
        random_yaw=False,
    )


def _zone(effect: Effect, colour: Triple, opacity: float) -> Kind:
    return Kind(Shape.BOX, Motion.ZONE, (1, 0.5, 1), (40, 10, 40), colour, False, opacity, 0.0, effect=effect)


def _block(mass: float, colour: Triple) -> Kind:
    limits = (0.5, 0.5, 0.5), (10, 10, 10)
    return Kind(Shape.BOX, Motion.FREE, *limits, colour, True, mass=mass, friction=0.25, tag="Movable")


def _stick(shape: Shape) -> Kind:
    limits = (1, 0.3, 3), (5, 2, 20)
    return Kind(shape, Motion.FREE, *limits, _COLOURS["UBlock"], True, mass=180, tag="Movable")


def _glass(kind: Kind) -> Kind:
    return replace(kind, colour=WHITE, takes_colour=False, opacity=0.416)


def _model(shape: Shape, colour: Triple, tag: str, role: Role, *pieces: Piece) -> Kind:
    """It is of one size. Its solid shape is not drawn, and its pieces are."""
    one = (1, 1, 1)
    return Kind(
        shape,
        Motion.FIXED,
        one,
        one,
        colour,
        opacity=0.0,
        tag=tag,
        random_yaw=False,
        role=role,
        pieces=pieces,
    )


def _dispenser(chute: Shape, frame: Shape, glass: Shape, birth_height: float) -> Kind:
    door = Piece(Shape.DOOR, WHITE, 0.25, solid=True, slide=(0, -DOOR_HEIGHT - 0.05, 0))
    pieces = Piece(frame), door, Piece(glass, WHITE, 0.25)
    kind = _model(chute, (69, 116, 163), "GoalSpawner", Role.DISPENSER, *pieces)
    return replace(kind, takes_colour=True, birth_height=birth_height)


_GREEN, _YELLOW = _ball(Effect.GREEN, GREEN), _ball(Effect.YELLOW, YELLOW)
_DECOY = _ball(Effect.DECOY, (209, 217, 227), 1.0)
_WALL = Kind(
    Shape.BOX, Motion.HEAVY, (0.1, 0.1, 0.1), (40, 10, 40), RANDOM, True, mass=10_000, tag="Immovable"
)
_TUNNEL = Kind(
    Shape.ARCH, Motion.FIXED, (2.5, 2.5, 2.5), (10, 10, 10), (130, 132, 135), True, tag="Immovable"
)

KINDS = {
    "Agent": Kind(Shape.BALL, Motion.AGENT, (1, 1, 1), (1, 1, 1), (40, 90, 200), opacity=0.0, mass=100),
    "GoodGoal": replace(_GREEN, tag="goodGoal"),
    "GoodGoalMulti": replace(_YELLOW, random_yaw=True, tag="goodGoalMulti"),
    "BadGoal": _ball(Effect.RED, _COLOURS["BadGoal"], 1.0, "badGoal"),
    "BadGoalMulti": _ball(Effect.ORANGE, (255, 117, 0)),
    "DecoyGoal": replace(_DECOY, lone=True),
    "DecoyGoalMulti": _DECOY,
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
    "DeathZone": replace(
        _zone(Effect.DEATH, _COLOURS["DeathZone"], CURRENT.look.zone_opacity), tag="DeathZone"
    ),
    "HotZone": replace(_zone(Effect.HEAT, _COLOURS["HotZone"], CURRENT.look.zone_opacity), tag="HotZone"),
    "DataZone": replace(
        _glass(_zone(Effect.NONE, WHITE, 0)), largest=(30, 10, 30), shading=1.0, role=Role.DATA_ZONE
    ),
    "LightBlock": _block(220, _COLOURS["LightBlock"]),
    "HeavyBlock": _block(420, _COLOURS["HeavyBlock"]),
    "UBlock": _stick(Shape.U),
    "LBlock": _stick(Shape.L),
    "JBlock": _stick(Shape.J),
}
KINDS |= {
    f"{name}Bounce": replace(KINDS[name], launch_speed=LAUNCH_SPEED, random_yaw=True)
    for name in ("GoodGoal", "GoodGoalMulti", "BadGoal", "BadGoalMulti", "DecoyGoal", "DecayGoal")
}
_TREE = Piece(Shape.CROWN), Piece(Shape.TRUNK, (131, 83, 59))
_BUTTON = Piece(Shape.PILLAR), Piece(Shape.KNOB, (35, 194, 233), slide=(-KNOB_TRAVEL, 0, 0))
KINDS |= {
    "SpawnerTree": _model(Shape.TREE, (108, 164, 36), "GoalSpawner", Role.TREE, *_TREE),
    "SpawnerDispenserTall": _dispenser(Shape.TALL_CHUTE, Shape.TALL_FRAME, Shape.TALL_GLASS, 3.65),
    "SpawnerContainerShort": _dispenser(Shape.SHORT_CHUTE, Shape.SHORT_FRAME, Shape.SHORT_GLASS, 0.72),
    "SpawnerButton": replace(
        _model(Shape.POST, (223, 224, 134), "Pillar_Button", Role.BUTTON, *_BUTTON),
        motion=Motion.HEAVY,
        mass=100_000,
    ),
    "SignBoard": Kind(
        Shape.BOARD,
        Motion.FIXED,
        (0.5, 0.5, 0.5),
        (2.5, 2.5, 2.5),
        (139, 105, 84),
        tag="SignPoster",
        pieces=(Piece(Shape.PAPER, WHITE),),
    ),
    "HollowBox": Kind(
        Shape.TRAY,
        Motion.FREE,
        (0.5, 0.5, 0.5),
        (5, 5, 5),
        (251, 233, 216),
        takes_colour=True,
        opacity=0.0,
        mass=500,
        pieces=(Piece(Shape.OPEN_BOX),),
        lift=0.5,
    ),
}
NAMES = tuple(KINDS)  # saved states and perception's labels hold places in this, so it may only grow


def kinds_under(rules: Rules) -> Mapping[str, Kind]:
    if RULE_SETS.get(rules.name) is rules:
        return _KINDS_UNDER[rules.name]
    return _all_under(rules)


def _all_under(rules: Rules) -> dict[str, Kind]:
    return {name: _under(rules, name, kind) for name, kind in KINDS.items()}


def _under(rules: Rules, name: str, kind: Kind) -> Kind:
    if rules.early_placement and kind.motion == Motion.FREE and not kind.pieces:
        kind = replace(kind, takes_colour=False)
    if rules.early_placement and name == "CylinderTunnel":
        kind = replace(kind, colour=RANDOM)
    if name in FLAT_ZONE_DEPTHS:
        kind = replace(kind, opacity=rules.look.zone_opacity)
        if rules.flat_zones:
            depth = FLAT_ZONE_DEPTHS[name]
            kind = replace(kind, smallest=(1, depth, 1), largest=(40, depth, 40), zone_centre=-0.5)
    red, green, blue = rules.look.colours.get(name.removesuffix("Bounce"), kind.colour)
    return replace(
        kind,
        colour=(red, green, blue),
        mass=rules.masses.get(name, kind.mass),
        friction=rules.frictions.get(name, kind.friction),
        bounce=rules.bounces.get(name, kind.bounce),
    )


_KINDS_UNDER = {name: _all_under(rules) for name, rules in RULE_SETS.items()}
