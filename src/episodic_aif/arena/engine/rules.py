"""Animal-AI's rules: rewards, health, changing goals, blackouts, and the order of the arenas."""

import numpy as np

from episodic_aif.arena.engine.blueprints import FULL_HEALTH
from episodic_aif.arena.engine.catalogue import GREEN, GREY, YELLOW
from episodic_aif.arena.engine.geometry import bound_ball, distance_to_part, near
from episodic_aif.arena.engine.placement import uniform
from episodic_aif.arena.engine.recipes import SIZE_FACTOR
from episodic_aif.arena.engine.records import FLOOR, TICK, TOUCH, Change, Effect, Motion, Record
from episodic_aif.arena.engine.vectors import compiled, get, inlined, length, sub

HEAT_FACTOR = 10.0  # a hot zone costs ten times what time does
ROUNDING = 1e-9
NOTIFICATION_TICKS = round(2.5 / TICK)

GOES_ON, MERGES, ENDS = range(3)  # what becomes of an arena


@inlined
def pay(world: Record, rules: Record, outcome: Record, reward: float) -> None:
    outcome.reward += reward
    world.total += reward
    health = min(world.health + rules.health_per_reward * reward, FULL_HEALTH)
    world.health = health if health > ROUNDING else 0.0


@compiled
def wake_around(body: Record, bodies: np.ndarray) -> None:
    for index in range(1, len(bodies)):
        other = bodies[index]
        if other.motion <= Motion.HEAVY and near(body, other, 2 * TOUCH):
            other.awake, other.still_ticks = True, 0


@inlined
def touch(
    world: Record,
    rules: Record,
    tick_cost: float,
    recipes: np.ndarray,
    bodies: np.ndarray,
    parts: np.ndarray,
    outcome: Record,
) -> bool:
    """Apply whatever the agent touches. Returns whether that completes the arena."""
    agent, completed = bodies[0], False
    for index in range(1, len(bodies)):
        body = bodies[index]
        if body.effect == Effect.NONE or not body.present or not near(agent, body, TOUCH):
            continue
        if body.parts:
            if distance_to_part(get(agent.position), parts[body.first_part], agent.radius)[0] >= agent.radius:
                continue
            deadly = body.effect == Effect.DEATH
            pay(world, rules, outcome, -1.0 if deadly else -max(HEAT_FACTOR * tick_cost, rules.least_heat))
            if deadly:
                outcome.touched, body.effect = body.recipe, Effect.NONE  # spent, should the episode go on
                return True
        elif length(sub(get(agent.position), get(body.position))) < agent.radius + body.radius + TOUCH:
            outcome.touched = body.recipe
            if body.effect <= Effect.YELLOW:
                pay(world, rules, outcome, body.value)
                outcome.eaten[0 if body.effect == Effect.GREEN else 1] += 1
            elif body.effect <= Effect.ORANGE:
                pay(world, rules, outcome, -body.value)
                outcome.eaten[2] += 1
            if body.effect == Effect.GREEN or body.effect == Effect.RED:
                body.effect = Effect.NONE
                return True
            body.present = False
            completed |= recipes[body.recipe].lone
            if body.effect == Effect.YELLOW:  # the player counts only the balls that pay
                world.goals_left -= 1
                completed |= body.change != Change.NONE or world.goals_left <= 0
            wake_around(body, bodies)
    return completed


@inlined
def fate(world: Record, layout: Record, tallies: np.ndarray, completed: bool) -> int:
    """What becomes of the arena at this tick. While a notification shows, the episode goes on."""
    if layout.notifies and tallies[0].ending_at:
        return ENDS if world.ticks >= tallies[0].ending_at else GOES_ON
    if not completed and world.health > 0:
        return GOES_ON
    succeeded = world.health > 0 and (world.total >= layout.pass_mark - ROUNDING or layout.pass_mark == 0)
    if succeeded and layout.merge_next and world.layout + 1 < world.layouts:
        return MERGES
    if not layout.notifies:
        return ENDS
    tallies[0].ending_at, tallies[0].succeeded = world.ticks + NOTIFICATION_TICKS, succeeded
    return GOES_ON


@inlined
def judge(world: Record, layout: Record, its_fate: int, outcome: Record) -> bool:
    """Say how a step ended. Returns whether the episode has moved on into a merged arena."""
    world.steps += 1
    reached, merges = world.total >= layout.pass_mark - ROUNDING, its_fate == MERGES
    outcome.terminated = (its_fate == ENDS or 0 < layout.last_tick <= world.ticks) and not merges
    outcome.truncated = not outcome.terminated and world.steps == world.max_steps
    finished = not layout.merge_next and (not layout.must_complete or (its_fate == ENDS and world.health > 0))
    outcome.passed = (outcome.terminated or outcome.truncated) and reached and finished
    if merges and not outcome.truncated:
        world.layout += 1
        return True
    return False


@compiled
def _is_cramped(ball: Record, bodies: np.ndarray, parts: np.ndarray) -> bool:
    """Whether a growing ball has run out of room, and presses into a wall."""
    for index in range(1, len(bodies)):
        other = bodies[index]
        if other.present and Motion.HEAVY <= other.motion <= Motion.FIXED:
            for k in range(other.first_part, other.first_part + other.parts):
                if distance_to_part(get(ball.position), parts[k], ball.radius)[0] < ball.radius - 0.05:
                    return True
    return False


@compiled
def resize(ball: Record, diameter: float) -> None:
    ball.position[1] = max(ball.position[1], FLOOR + diameter / 2)
    ball.value, ball.radius, ball.reach = diameter, diameter / 2, diameter / 2
    for axis in range(3):
        ball.size[axis] = diameter
        ball.inverse_inertia[axis] = 10 * ball.inverse_mass / max(diameter**2, 1e-3)
    bound_ball(ball)


@compiled
def change_goals(
    world: Record, recipes: np.ndarray, bodies: np.ndarray, parts: np.ndarray, tallies: np.ndarray
) -> None:
    """Decay, ripen, grow and shrink."""
    for index in range(1, len(bodies)):
        ball = bodies[index]
        if ball.change == Change.NONE or not ball.present:
            continue
        recipe = recipes[ball.recipe]
        age = world.ticks - (tallies[index].since if len(tallies) else 0)
        lowest, highest = min(recipe.initial, recipe.final), max(recipe.initial, recipe.final)
        if ball.change == Change.VALUE:
            elapsed = max(age - recipe.delay, 0)
            ball.value = min(max(recipe.initial + recipe.rate * elapsed, lowest), highest)
            ripeness = (ball.value - lowest) / (highest - lowest) if highest > lowest else 1.0
            ripe = GREEN if ball.effect == Effect.GREEN else YELLOW
            for channel in range(3):
                ball.colour[channel] = GREY[channel] + ripeness * (ripe[channel] - GREY[channel])
        elif age > recipe.delay:
            diameter = min(max(ball.value + recipe.rate, lowest * SIZE_FACTOR), highest * SIZE_FACTOR)
            if diameter == ball.value or (recipe.rate > 0 and _is_cramped(ball, bodies, parts)):
                continue
            wake_around(ball, bodies)
            resize(ball, diameter)


@inlined
def is_dark(world: Record, layout: Record, blackouts: np.ndarray) -> bool:
    switches = 0
    for k in range(layout.first_blackout, layout.first_blackout + layout.blackouts):
        switches += world.ticks // -blackouts[k] if blackouts[k] < 0 else int(world.ticks >= blackouts[k])
    return switches % 2 == 1


@compiled
def choose_layout(world: Record, layouts: np.ndarray, played: np.ndarray) -> None:
    """Pick the layout that opens the next episode: never one that is merged into the one before it."""
    if not world.shuffle:
        while 0 <= world.layout < world.layouts and layouts[world.layout].merge_next:
            world.layout += 1
        world.layout = world.layout + 1 if world.layout + 1 < world.layouts else 0
        return
    for _ in range(2):
        candidates = 0
        for k in range(world.layouts):
            if not played[k] and (k == 0 or not layouts[k - 1].merge_next):
                candidates += 1
                if uniform(world) * candidates < 1:  # a reservoir of one
                    world.layout = k
        if candidates:
            break
        for k in range(world.layouts):
            played[k] = False
    played[world.layout] = True
