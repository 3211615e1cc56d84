"""Building an arena: Animal-AI's rules for drawing sizes, colours and free places."""

import numpy as np

from episodic_aif.arena.engine.geometry import (
    distance_to_part,
    face_towards,
    near,
    pose,
    pose_part,
    separation,
)
from episodic_aif.arena.engine.records import (
    ARENA_SIZE,
    FLOOR,
    GOLDEN_STEP,
    Change,
    Effect,
    Motion,
    Record,
    Shape,
)
from episodic_aif.arena.engine.shapes import EXTENT, FIRST_PART, MASS_CENTRE, MASS_SPREAD, PART_COUNT
from episodic_aif.arena.engine.vectors import (
    ZERO,
    add,
    along,
    compiled,
    get,
    length,
    put,
    put_row,
    row,
    scramble,
    sub,
    times,
    to_world,
)

OBJECT_TRIES, AGENT_TRIES = 20, 100
SPAWN_LIFT = 0.01
SLACK = 1e-4  # things may touch
BOX_TEMPLATE = FIRST_PART[Shape.BOX]


@compiled
def uniform(world: Record) -> float:
    """The world's next random number in [0, 1)."""
    world.random += GOLDEN_STEP
    return scramble(world.random)


@compiled
def _draw(world: Record, body: Record, recipe: Record, yaw: float, box: Record) -> None:
    """Draw a size, place and yaw, and make `box` the bounding box that the player would test."""
    share = uniform(world)
    for axis in range(3):
        share = share if recipe.shape == Shape.BALL else uniform(world)
        body.size[axis] = recipe.smallest[axis] + share * (recipe.largest[axis] - recipe.smallest[axis])
    extent = times(get(body.size), row(EXTENT, recipe.shape))
    for axis in range(0, 3, 2):
        drawn = extent[axis] / 2 + uniform(world) * (ARENA_SIZE - extent[axis])
        body.position[axis] = drawn if recipe.position[axis] < 0 else min(recipe.position[axis], ARENA_SIZE)
    if recipe.effect >= Effect.DEATH:
        body.position[1] = recipe.zone_centre
    elif recipe.shape == Shape.ARCH:
        body.position[1] = FLOOR
        extent = (extent[0], body.size[1], extent[2])
    else:
        underside = min(max(recipe.position[1], 0.0), 1e4) + recipe.lift * extent[1]
        body.position[1] = (
            underside + extent[1] / 2 + (FLOOR if recipe.motion == Motion.FIXED else SPAWN_LIFT)
        )
    face_towards(body, 360 * uniform(world) if yaw < 0 else yaw % 360)
    pose_part(box, BOX_TEMPLATE, body, get(body.position), extent)
    if recipe.shape >= Shape.TREE:  # a model is drawn from its foot
        body.position[1] -= extent[1] / 2


@compiled
def _is_free(box: Record, body: Record, bodies: np.ndarray, parts: np.ndarray) -> bool:
    if min(box.low[0], box.low[2]) < -SLACK or max(box.high[0], box.high[2]) > ARENA_SIZE + SLACK:
        return False
    if body.motion == Motion.ZONE:
        return True
    for index in range(len(bodies)):
        other = bodies[index]
        if not other.present or other.motion == Motion.SCENERY or not near(box, other, 0.0):
            continue
        if other.motion == Motion.ZONE and body.motion != Motion.AGENT:
            continue
        radius = other.radius
        if other.parts == 0 and distance_to_part(get(other.position), box, radius)[0] < radius - SLACK:
            return False
        for k in range(other.first_part, other.first_part + other.parts):
            if separation(box, parts[k], 0.0, 0.0)[0] < -SLACK:
                return False
    return True


@compiled
def finish(world: Record, body: Record, recipe: Record) -> None:
    """Give a placed body its looks and its mechanics."""
    size = get(body.size)
    body.effect, body.change, body.friction = recipe.effect, recipe.change, recipe.friction
    body.opacity, body.shading = recipe.opacity, recipe.shading
    for channel in range(3):
        body.colour[channel] = 255 * uniform(world) if recipe.colour[channel] < 0 else recipe.colour[channel]
    body.radius = size[0] / 2 if body.parts == 0 else 0.0
    body.reach = size[0] / 2 if body.parts == 0 else length(times(size, row(EXTENT, body.shape))) / 2
    body.value = 2.0**52 * uniform(world) if recipe.is_piece and recipe.picture_width else size[0]
    put(body.position, add(get(body.position), to_world(body, times(size, row(MASS_CENTRE, body.shape)))))
    put(body.velocity, ZERO)
    put(body.spin, ZERO)
    body.speed, body.bears = 0.0, False
    body.inverse_mass = 1 / recipe.mass
    spread = times(times(size, size), row(MASS_SPREAD, body.shape))
    for axis in range(3):
        inertia = recipe.mass * max(spread[0] + spread[1] + spread[2] - spread[axis], 1e-4)
        body.inverse_inertia[axis] = 0.0 if body.motion == Motion.AGENT else 1 / inertia
    body.awake, body.visited, body.still_ticks, body.remembered = body.motion <= Motion.HEAVY, False, 0, 0


@compiled
def carry(index: int, share: float, recipes: np.ndarray, bodies: np.ndarray, parts: np.ndarray) -> None:
    """Bring a body's pieces to where it is, with a door or a knob moved by `share` of its slide."""
    owner = bodies[index]
    for k in range(index + 1, index + 1 + recipes[owner.recipe].pieces):
        piece = bodies[k]
        offset = sub(row(MASS_CENTRE, piece.shape), row(MASS_CENTRE, owner.shape))
        offset = times(get(owner.size), along(offset, get(recipes[piece.recipe].slide), share))
        put(piece.position, add(get(owner.position), to_world(owner, offset)))
        put(piece.size, get(owner.size))
        for axis in range(3):
            put_row(piece.axes, axis, row(owner.axes, axis))
        pose(piece, parts)


@compiled
def place(
    world: Record,
    index: int,
    yaw: float,
    recipes: np.ndarray,
    bodies: np.ndarray,
    parts: np.ndarray,
    box: Record,
) -> None:
    """Find a free place for one body and its pieces, or leave them out."""
    body = bodies[index]
    recipe = recipes[body.recipe]
    for _ in range(AGENT_TRIES if index == 0 else OBJECT_TRIES):
        _draw(world, body, recipe, yaw, box)
        body.crowded_out = not _is_free(box, body, bodies, parts)
        if not body.crowded_out:
            break
    if index == 0 and body.crowded_out:  # there is no episode without an agent
        for axis in range(0, 3, 2):
            body.position[axis] = min(max(body.position[axis], 0.5), ARENA_SIZE - 0.5)
    for k in range(index, index + 1 + recipe.pieces):
        finish(world, bodies[k], recipes[bodies[k].recipe])
        bodies[k].present = index == 0 or not body.crowded_out
    pose(body, parts)
    carry(index, 0.0, recipes, bodies, parts)


@compiled
def build(
    world: Record, layout: Record, recipes: np.ndarray, bodies: np.ndarray, parts: np.ndarray, box: Record
) -> None:
    """Fill `bodies`, which has room for exactly the agent and the layout's objects."""
    world.ticks, world.goals_left, world.grounded = 0, 0, False
    next_part = 0
    for index in range(len(bodies)):
        body = bodies[index]
        body.recipe = layout.first_recipe + layout.starts + index - 1
        body.shape, body.motion = recipes[body.recipe].shape, recipes[body.recipe].motion
        body.first_part, body.parts = next_part, PART_COUNT[body.shape]
        body.present, body.awake, body.crowded_out = False, False, False
        body.effect, body.remembered = Effect.NONE, 0
        next_part += body.parts
    for turn in range(len(bodies)):
        index = turn if layout.agent_listed else (turn + 1) % len(bodies)
        body = bodies[index]
        if index == 0:
            body.recipe = layout.first_recipe + int(uniform(world) * layout.starts)
        recipe = recipes[body.recipe]
        if recipe.waits or recipe.is_piece:
            continue
        yaw = recipes[layout.first_recipe].yaw if index == 0 else recipe.yaw  # wherever the agent starts
        place(world, index, yaw, recipes, bodies, parts, box)
        if body.present and Effect.GREEN <= body.effect <= Effect.YELLOW and body.change == Change.NONE:
            world.goals_left += 1

    # Objects skip their first drop of 0.02, and so what stands on the floor can start asleep.
    for index in range(1, len(bodies)):
        body = bodies[index]
        if body.awake:
            raised = body.low[1] > SPAWN_LIFT + SLACK
            body.position[1] += FLOOR - (SPAWN_LIFT if raised else body.low[1])
            # A stick's arms reach outside the box that was tested, and may have to be pushed clear.
            body.awake = raised or Shape.U <= body.shape <= Shape.J or recipes[body.recipe].launch_speed > 0
            pose(body, parts)
            carry(index, 0.0, recipes, bodies, parts)
    if layout.random_seed:
        world.random = layout.random_seed


@compiled
def launch(body: Record, recipe: Record) -> None:
    """Set a bouncing ball off along its yaw. The player does so once the ball has had a tick at rest."""
    if recipe.launch_speed > 0:
        for axis in range(0, 3, 2):
            body.velocity[axis] = recipe.launch_speed * body.axes[2, axis]
        body.still_ticks = 0
