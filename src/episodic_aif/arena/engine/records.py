"""The records that the compiled kernels work on.

A `LAYOUT` is one arena of a file, and a `RECIPE` one object in it, with its random parts still to be drawn.
A `WORLD` is one running arena. It owns a slice of `BODY` records, the agent first, and a slice of `PART`
records: the convex pieces of every body that is not a ball. If anything in it acts by itself, it also has
`TALLY` records. Checkpoints hold the bytes of these four, so their fields, and the numbers of the
enumerations, must stay as they are.
"""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

Record: TypeAlias = Any  # one element of a structured array, whose fields Numba exposes as attributes

ARENA_SIZE = 40.0
FLOOR = -0.01
GRAVITY = 9.81
TICK = 0.02  # seconds
TICKS_PER_STEP = 3
TOUCH = 0.0199  # Unity reports contact below a gap of 0.02, which is exactly the gap at the spawn
GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)  # of SplitMix64's counter
CLOSING = 0.8  # the share of a gap that may close in one tick, as in the player's recordings


class Shape(IntEnum):
    BALL = 0
    BOX = 1
    WEDGE = 2
    ARCH = 3
    U = 4
    L = 5
    J = 6
    TREE = 7  # this and the rest are in models.py
    TRUNK = 8
    CROWN = 9
    TALL_CHUTE = 10
    TALL_FRAME = 11
    TALL_GLASS = 12
    SHORT_CHUTE = 13
    SHORT_FRAME = 14
    SHORT_GLASS = 15
    DOOR = 16
    POST = 17
    PILLAR = 18
    KNOB = 19
    BOARD = 20
    PAPER = 21
    TRAY = 22
    OPEN_BOX = 23


STICKS = (Shape.U, Shape.L, Shape.J)


class Motion(IntEnum):
    AGENT = 0  # slides, and never rolls
    FREE = 1  # a rigid body
    HEAVY = 2  # a rigid body that, once at rest, moves only if what it lies on does
    FIXED = 3
    ZONE = 4  # not solid
    SCENERY = 5  # seen by the camera, and by nothing else


class Effect(IntEnum):
    """What touching a thing does."""

    NONE = 0
    GREEN = 1  # pays, and completes the arena
    YELLOW = 2  # pays, and vanishes
    RED = 3  # costs, and completes the arena
    ORANGE = 4  # costs, and vanishes
    DECOY = 5  # vanishes
    DEATH = 6
    HEAT = 7


class Change(IntEnum):
    NONE = 0
    VALUE = 1
    SIZE = 2


class Role(IntEnum):
    """What a thing does by itself."""

    NONE = 0
    DATA_ZONE = 1
    BUTTON = 2
    TREE = 3
    DISPENSER = 4


class Act(IntEnum):
    """What an operation does."""

    NOTHING = 0
    PAY = 1
    END = 2  # pays, and completes the arena
    KEEP_PAYING = 3  # at each tick, until the agent leaves the zone
    FREEZE = 4
    TOGGLE = 5
    SPAWN = 6
    CHOOSE = 7
    LIMIT = 8


class Cell(IntEnum):
    """One square of a picture."""

    CLEAR = 0
    INK = 1
    BLACK = 2
    EITHER = 3  # drawn afresh in each episode


def _record(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


_REAL, _WHOLE, _FLAG = np.float64, np.int64, np.bool_
_VECTOR = (_REAL, (3,))

RULES = _record(  # what the kernel needs of rule_sets.Rules, beside what the recipes and layouts hold
    thrust=_REAL,
    drag=_REAL,
    brake=_REAL,
    health_per_reward=_REAL,
    least_heat=_REAL,
    bouncy=_FLAG,
)

RECIPE = _record(
    kind=_WHOLE,  # its place in the catalogue
    line=_WHOLE,
    tag=_WHOLE,  # what rays take it for; if none of their tags, the number of those plus its kind
    shape=_WHOLE,
    motion=_WHOLE,
    effect=_WHOLE,
    change=_WHOLE,
    position=_VECTOR,
    zone_centre=_REAL,  # the height of a death zone's or hot zone's centre, whatever its position
    yaw=_REAL,
    smallest=_VECTOR,  # the size is drawn between these two
    largest=_VECTOR,
    colour=_VECTOR,
    opacity=_REAL,
    shading=_REAL,
    mass=_REAL,
    friction=_REAL,
    bounce=_REAL,
    launch_speed=_REAL,
    initial=_REAL,  # a changing goal goes from `initial` to `final` at `rate` per tick
    final=_REAL,
    rate=_REAL,
    delay=_WHOLE,  # ticks until a goal starts to change, a spawner starts, or the agent may move
    lift=_REAL,  # it appears this share of its height above its position
    # An object with a model is one solid body, followed by pieces that it carries.
    pieces=_WHOLE,
    is_piece=_FLAG,
    slide=_VECTOR,  # how far a door or a knob moves
    # What a spawner or an operation makes has its body set aside.
    level=_WHOLE,  # how many makers deep it is
    waits=_FLAG,  # it is absent at the start
    lone=_FLAG,  # touching it completes the arena, whatever the count of yellow balls
    role=_WHOLE,
    label=_WHOLE,  # a data zone's, in the gallery
    first_operation=_WHOLE,  # counted from its layout's first
    operations=_WHOLE,
    sink_ticks=_WHOLE,  # a button's
    return_ticks=_WHOLE,
    first_ball=_WHOLE,  # a spawner's bodies; each ripens from `initial` to `final`
    balls=_WHOLE,
    crop=_WHOLE,  # how many it makes; negative for no end
    period=_WHOLE,
    ripen_ticks=_WHOLE,
    birth_height=_REAL,
    door_delay=_WHOLE,
    open_ticks=_WHOLE,
    shut_ticks=_WHOLE,
    first_cell=_WHOLE,
    picture_width=_WHOLE,  # 0 if it has no picture
    picture_height=_WHOLE,
    ink=_VECTOR,
)

OPERATION = _record(
    act=_WHOLE,
    amount=_REAL,  # a reward, a number of ticks, or the most times that it may run
    weight=_REAL,  # the chance that a CHOOSE picks it
    first=_WHOLE,  # of the operations that it hands on to, or of the bodies set aside for it
    count=_WHOLE,  # of those operations, or of the bodies in one slot
    slots=_WHOLE,
)

TALLY = _record(  # what a body or an operation remembers. All start at 0
    since=_WHOLE,  # the tick at which it appeared
    count=_WHOLE,  # the balls that have fallen due, or the times that it has run
    released=_WHOLE,  # balls
    pressed_at=_WHOLE,
    share=_REAL,  # of its slide, that a door or a knob has moved
    inside=_FLAG,  # the agent is in the zone, or at the button
    reward_per_tick=_REAL,
    frozen_until=_WHOLE,  # this and the rest are the agent's
    ending_at=_WHOLE,  # the tick until which a notification puts the ending off
    succeeded=_FLAG,  # what that notification says
)

LAYOUT = _record(
    first_recipe=_WHOLE,  # the agent's possible starts come first, then the objects
    starts=_WHOLE,
    objects=_WHOLE,
    agent_listed=_FLAG,
    first_operation=_WHOLE,
    notifies=_FLAG,
    tallies=_WHOLE,  # 0 if nothing in it acts by itself
    merge_next=_FLAG,
    must_complete=_FLAG,
    opener=_WHOLE,  # the layout that begins its episode, and so sets the cost of time
    tick_cost=_REAL,
    last_tick=_WHOLE,  # 0 if the clock does not cut the episode
    pass_mark=_REAL,
    first_blackout=_WHOLE,
    blackouts=_WHOLE,
    random_seed=np.uint64,
)

WORLD = _record(
    random=np.uint64,
    first_layout=_WHOLE,
    layouts=_WHOLE,
    shuffle=_FLAG,
    first_played=_WHOLE,  # into the flags of layouts played in this round of the shuffle
    first_body=_WHOLE,
    first_part=_WHOLE,
    max_steps=_WHOLE,
    layout=_WHOLE,  # the current one, counted from `first_layout`
    bodies=_WHOLE,
    steps=_WHOLE,  # in this episode
    ticks=_WHOLE,  # in this layout
    goals_left=_WHOLE,
    grounded=_FLAG,
    health=_REAL,
    total=_REAL,
)

BODY = _record(
    present=_FLAG,
    awake=_FLAG,
    visited=_FLAG,  # by this tick's search for contacts
    bears=_FLAG,  # something heavy has come to lie on it
    crowded_out=_FLAG,  # it found no free place
    motion=_WHOLE,
    effect=_WHOLE,
    change=_WHOLE,
    low=_VECTOR,  # bounds, in world axes
    high=_VECTOR,
    position=_VECTOR,  # of the centre of mass
    radius=_REAL,  # 0 unless it is a ball
    first_part=_WHOLE,
    parts=_WHOLE,
    colour=_VECTOR,
    opacity=_REAL,
    shading=_REAL,
    velocity=_VECTOR,
    spin=_VECTOR,  # radians per second
    axes=(_REAL, (3, 3)),  # rows: its right, up and forward, in world axes
    inverse_mass=_REAL,
    inverse_inertia=_VECTOR,  # about its own axes
    friction=_REAL,
    reach=_REAL,  # from the centre of mass to the farthest corner
    speed=_REAL,  # of its fastest point, a tick ago
    still_ticks=_WHOLE,
    recipe=_WHOLE,
    shape=_WHOLE,
    size=_VECTOR,
    yaw=_REAL,  # degrees; kept up to date for the agent alone
    value=_REAL,  # a ball's worth, or the seed of a sign's random cells
    remembered=_WHOLE,  # contacts, in its first part
)

REMEMBERED_CONTACTS = 16

PART = _record(
    low=_VECTOR,
    high=_VECTOR,
    corners=(_REAL, (8, 3)),
    planes=(_REAL, (6, 4)),  # outward normal n and offset c; the inside has n . p <= c
    # The last tick's contacts of the body whose first part this is: the arm, then the impulse.
    memory=(np.float32, (REMEMBERED_CONTACTS, 6)),
)

CONTACT = _record(
    a=_WHOLE,
    b=_WHOLE,  # negative for whatever cannot be moved
    b_falls=_FLAG,  # it is a free body in the player, even if it rests here
    normal=_VECTOR,  # from b to a
    gap=_REAL,
    slip=_VECTOR,  # the first axis of the agent's friction
    arm_a=_VECTOR,  # from each centre of mass to the point of contact
    arm_b=_VECTOR,
    yields=(_REAL, (2,)),  # the share of an impulse that a and b respond to
    least_speed=_REAL,  # along the normal
    mass=_REAL,  # as felt along the normal
    friction=_REAL,
    push=_REAL,  # the impulses so far
    rub=_VECTOR,
)

LOOK = _record(  # see rule_sets.Look
    **dict.fromkeys(("sun", "fence", "fence_by_x", "fence_by_z", "tile", "joint", "sheen"), _VECTOR),
    **dict.fromkeys(("side_light", "light_by_x", "light_by_z"), _VECTOR),
    **dict.fromkeys(("light_from_above", "light_from_below", "sunlight"), _VECTOR),
    **dict.fromkeys(("sun_glow", "fence_lines", "tile_tones", "joint_width"), _REAL),
    tile_size=(_REAL, (2,)),
)

MOST_BIRTHS = 8  # that one outcome reports

OUTCOME = _record(
    reward=_REAL,
    eaten=(_WHOLE, (3,)),
    terminated=_FLAG,
    truncated=_FLAG,
    passed=_FLAG,
    pressed=_FLAG,  # a button
    granted=_FLAG,  # an operation has paid once, or ended the arena
    touched=_WHOLE,  # the recipe of the last ball or death zone; -1 for none
    births=_WHOLE,  # how many rows of the next three are filled
    maker=(_WHOLE, (MOST_BIRTHS,)),  # the recipe of a spawner, button or zone that made something
    made=(_WHOLE, (MOST_BIRTHS,)),  # and of that thing
    made_at=(_REAL, (MOST_BIRTHS, 3)),  # where the maker is
)


def filled(dtype: np.dtype, **fields: Any) -> np.ndarray:
    """A field that is not given is 0."""
    return np.array(tuple(fields.get(name, 0) for name in dtype.names or ()), dtype)
