"""Animal-AI's rules and looks in three of its players, as data that one kernel reads.

`2019` is the competition's player (version 1), `2020` the thesis's (2.0.1), and `current` today's (4.3.1).
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from episodic_aif.arena.spec import Triple
from episodic_aif.errors import UserError

_NONE: Triple = (0, 0, 0)


@dataclass(frozen=True)
class Look:
    """Colours are sRGB, from 0 to 255, and lights are factors on them. A normal is (x, y, z), with y up."""

    sky: tuple[Triple, ...]  # from the horizon to the zenith
    sun: Triple  # the direction towards it
    sun_glow: float  # how much it brightens the sky; 1 is today's
    ground: Triple  # below the horizon, outside the fence
    fence: Triple
    fence_by_x: Triple  # added for each unit of its normal's x
    fence_by_z: Triple
    fence_lines: float  # how dark its gaps and rails are; 1 is today's
    tile: Triple
    joint: Triple
    tile_size: tuple[float, float]  # along x and z
    tile_tones: int  # the range of the tiles' random brightness
    joint_width: float
    side_light: Triple  # on an upright face. The next five are added, in proportion to its normal
    light_by_x: Triple
    light_by_z: Triple
    light_from_above: Triple
    light_from_below: Triple
    sunlight: Triple
    sheen: Triple  # added at the top of a shaded sphere, and taken away at the bottom
    zone_opacity: float
    colours: Mapping[str, Triple] = field(hash=False)  # by object; its Bounce variant has the same
    sky_elevations: tuple[float, ...] = ()  # of the sky's colours, in degrees; used if there is one for each


@dataclass(frozen=True)
class Rules:
    name: str
    thrust: float  # the speed that the agent gains in a tick
    drag: float  # its speed is multiplied by this at every tick
    brake: float  # and by this when it is not told to move
    field_of_view: float  # degrees
    ticks_per_time_unit: int  # the unit of `timeLimit` and `blackouts`
    health: bool  # whether an episode lasts as long as its health, or is cut at the time limit
    least_heat: float  # what a tick in a hot zone costs at least
    flat_zones: bool  # patches of the floor, and not boxes
    early_placement: bool  # the agent takes its first position as it is; each channel of a colour is drawn
    look: Look
    # By object, where they differ from today's. Bounce is the share of its speed that survives a hard impact.
    masses: Mapping[str, float] = field(default_factory=dict, hash=False)
    frictions: Mapping[str, float] = field(default_factory=dict, hash=False)
    bounces: Mapping[str, float] = field(default_factory=dict, hash=False)


# Measured from the player's frames. It lights things with the sky alone; the light from below is the least
# well known, and so is the sky under 10 degrees and over 50.
_LOOK_TODAY = Look(
    sky=(
        *((180, 205, 214), (172, 200, 218), (154, 185, 213), (141, 171, 205), (125, 155, 193)),
        *((113, 142, 181), (105, 132, 171), (95, 120, 159), (88, 112, 150), (78, 100, 137)),
    ),
    sky_elevations=(0, 5, 10, 14, 19, 25, 32, 40, 50, 90),
    sun=(0.3214, 0.7660, -0.5567),  # pitch 50, yaw -30
    sun_glow=1.0,
    ground=(107, 99, 94),
    fence=(168.0, 188.8, 206.0),
    fence_by_x=(0.5, 1.0, 2.5),
    fence_by_z=(-3.5, -5.5, -8.5),
    fence_lines=1.0,
    tile=(131, 125, 98),
    joint=(97, 83, 48),
    tile_size=(1.07, 0.7),
    tile_tones=16,
    joint_width=0.018,
    side_light=(0.680, 0.770, 0.845),
    light_by_x=(0.005, 0.003, 0.015),
    light_by_z=(-0.014, -0.023, -0.035),
    light_from_above=(-0.040, 0.000, 0.115),
    light_from_below=(-0.100, -0.200, -0.320),
    sunlight=_NONE,
    sheen=(4, 5, 11),
    zone_opacity=0.64,
    colours={
        "GoodGoal": (188, 224, 138),
        "GoodGoalMulti": (245, 221, 104),
        "BadGoal": (242, 109, 114),
        "DeathZone": (133, 20, 30),
        "HotZone": (179, 112, 60),
        "LightBlock": (135, 135, 136),
        "HeavyBlock": (107, 114, 123),
        **dict.fromkeys(("UBlock", "LBlock", "JBlock"), (219, 204, 190)),
    },
)

# An ambient light of 0.537 and a sun of 0.9, of which Unity's standard material scatters 78%. The fence was
# measured on a side that faces away from the sun. Blocks and sticks have textures, for which these stand in.
_LOOK_2020 = replace(
    _LOOK_TODAY,
    sky=((49, 77, 121),),
    sky_elevations=(),
    sun=(-0.5, 0.7071, -0.5),  # pitch 45, yaw 45
    sun_glow=0.0,
    ground=(49, 77, 121),
    fence=(76.0, 60.5, 42.0),
    fence_by_x=(-22.0, -17.5, -12.0),
    fence_by_z=(-22.0, -17.5, -12.0),
    fence_lines=2.0,
    tile=(170, 148, 112),
    joint=(95, 78, 52),
    side_light=(0.42, 0.42, 0.42),
    light_by_x=_NONE,
    light_by_z=_NONE,
    light_from_above=_NONE,
    light_from_below=_NONE,
    sunlight=(0.70, 0.70, 0.70),
    sheen=_NONE,
    zone_opacity=1.0,
    colours={
        "GoodGoal": (129, 191, 65),
        "GoodGoalMulti": (232, 185, 35),
        "BadGoal": (159, 25, 25),
        "DeathZone": (159, 25, 25),
        "HotZone": (255, 144, 44),
        "LightBlock": (200, 160, 112),
        "HeavyBlock": (176, 136, 92),
        **dict.fromkeys(("UBlock", "LBlock", "JBlock"), (130, 130, 134)),
    },
)

_SPHERES = ("GoodGoal", "GoodGoalMulti", "BadGoal")
_LAUNCHED = tuple(f"{name}Bounce" for name in _SPHERES)

CURRENT = Rules(
    name="current",
    thrust=1.0,
    drag=1 - 1.6 * 0.02,
    brake=0.9,
    field_of_view=100.0,
    ticks_per_time_unit=5,
    health=True,
    least_heat=0.001,
    flat_zones=False,
    early_placement=False,
    look=_LOOK_TODAY,
)
_RULES_2020 = Rules(
    name="2020",
    thrust=0.6,
    drag=1 - 2 * 0.02,
    brake=1.0,
    field_of_view=100.0,
    ticks_per_time_unit=3,
    health=False,
    least_heat=0.00001,
    flat_zones=True,
    early_placement=True,
    look=_LOOK_2020,
    masses={"Agent": 1, "LightBlock": 1, "HeavyBlock": 2}
    | dict.fromkeys(("Wall", "WallTransparent", "Ramp"), 100)
    | dict.fromkeys(("UBlock", "LBlock", "JBlock"), 1.5),
    # A contact has the mean friction of its two sides, so 0 gives these spheres' 0.3 on the floor.
    frictions=dict.fromkeys(_LAUNCHED, 0.0),
    # The player averages a plain sphere's 0.4 with the floor's 0, but keeps a launched one's 0.8 whole.
    bounces=dict.fromkeys(_SPHERES, 0.2) | dict.fromkeys(_LAUNCHED, 0.8),
)
_RULES_2019 = replace(
    _RULES_2020,
    name="2019",
    thrust=1.0,
    field_of_view=60.0,
    frictions={**_RULES_2020.frictions, "LightBlock": 0.6, "HeavyBlock": 0.5},
    look=replace(_LOOK_2020, colours={**_LOOK_2020.colours, "GoodGoalMulti": (163, 114, 7)}),
)
RULE_SETS = {rules.name: rules for rules in (CURRENT, _RULES_2020, _RULES_2019)}

RulesLike: TypeAlias = Rules | str | int


def rule_set(rules: RulesLike) -> Rules:
    """The rules of that name, given as text or as a number; or these very rules."""
    if isinstance(rules, Rules):
        return rules
    if str(rules) not in RULE_SETS:
        raise UserError(f"the rules must be current, 2020 or 2019, not {rules!r}")
    return RULE_SETS[str(rules)]
