"""Animal-AI's rules: rewards, health, changing goals, blackouts, and the order of the arenas."""

import numpy as np

from episodic_aif.arena.engine.blueprints import FULL_HEALTH, SIZE_FACTOR
from episodic_aif.arena.engine.catalogue import GREEN, GREY, YELLOW
from episodic_aif.arena.engine.geometry import bound_ball, distance_to_part, near
from episodic_aif.arena.engine.placement import uniform
from episodic_aif.arena.engine.records import FLOOR, TOUCH, Change, Effect, Motion, Record
from episodic_aif.arena.engine.vectors import compiled, get, inlined, length, sub

HEAT_FACTOR = 10.0  # a hot zone costs ten times what time does
ROUNDING = 1e-9


@inlined
def pay(world: Record, rules: Record, outcome: Record, reward: float) -> None:
    outcome.reward += reward
    world.total += reward
    health = min(world.health + rules.health_per_reward * reward, FULL_HEALTH)
    world.health = health if health > ROUNDING else 0.0


@compiled
def _wake_around(ball: Record, bodies: np.ndarray) -> None:
    for index in range(1, len(bodies)):
        other = bodies[index]
        if other.motion <= Motion.HEAVY and near(ball, other, 2 * TOUCH):
            other.awake, other.still_ticks = True, 0


@inlined
def _is_last(eaten: Record, world: Record, bodies: np.ndarray) -> bool:
    """Whether a ball that has just vanished completes the arena.

    The player keeps one count of all that have vanished. For a yellow ball, it must reach the number of green
    and yellow ones placed; for an orange ball, the number of orange ones; and for any other, 1.
    """
    if eaten.effect != Effect.ORANGE:
        return eaten.effect != Effect.YELLOW or eaten.change != Change.NONE or world.goals_left <= 0
    wanting = 0
    for index in range(1, len(bodies)):
        body = bodies[index]
        wanting += int(body.effect == Effect.ORANGE) - int(body.effect != Effect.NONE and not body.present)
    return wanting <= 0


@inlined
def touch(
    world: Record,
    rules: Record,
    tick_cost: float,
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
                return True
        elif length(sub(get(agent.position), get(body.position))) < agent.radius + body.radius + TOUCH:
            if body.effect <= Effect.YELLOW:
                pay(world, rules, outcome, body.value)
                outcome.eaten[0 if body.effect == Effect.GREEN else 1] += 1
            elif body.effect <= Effect.ORANGE:
                pay(world, rules, outcome, -body.value)
                outcome.eaten[2] += 1
            if body.effect == Effect.GREEN or body.effect == Effect.RED:
                return True
            body.present = False
            world.goals_left -= 1
            completed |= _is_last(body, world, bodies)
            _wake_around(body, bodies)
    return completed


@inlined
def judge(world: Record, layout: Record, completed: bool, outcome: Record) -> bool:
    """Say how a step ended. Returns whether the episode has moved on into a merged arena."""
    world.steps += 1
    reached = world.total >= layout.pass_mark - ROUNDING
    merges = completed and layout.merge_next and world.layout + 1 < world.layouts
    merges = merges and world.health > 0 and (reached or layout.pass_mark == 0)
    outcome.terminated = (
        completed or world.health == 0 or 0 < layout.last_tick <= world.ticks
    ) and not merges
    outcome.truncated = not outcome.terminated and world.steps == world.max_steps
    outcome.passed = (outcome.terminated or outcome.truncated) and reached and not merges
    if merges and not outcome.truncated:
        world.layout += 1
        return True
    return False


@compiled
def _is_cramped(ball: Record, bodies: np.ndarray, parts: np.ndarray) -> bool:
    """Whether a growing ball has run out of room, and presses into a wall."""
    for index in range(1, len(bodies)):
        other = bodies[index]
        if other.present and other.motion >= Motion.HEAVY and other.motion != Motion.ZONE:
            for k in range(other.first_part, other.first_part + other.parts):
                if distance_to_part(get(ball.position), parts[k], ball.radius)[0] < ball.radius - 0.05:
                    return True
    return False


@compiled
def change_goals(world: Record, recipes: np.ndarray, bodies: np.ndarray, parts: np.ndarray) -> None:
    """Decay, ripen, grow and shrink."""
    for index in range(1, len(bodies)):
        ball = bodies[index]
        if ball.change == Change.NONE or not ball.present:
            continue
        recipe = recipes[ball.recipe]
        lowest, highest = min(recipe.initial, recipe.final), max(recipe.initial, recipe.final)
        if ball.change == Change.VALUE:
            elapsed = max(world.ticks - recipe.delay, 0)
            ball.value = min(max(recipe.initial + recipe.rate * elapsed, lowest), highest)
            ripeness = (ball.value - lowest) / (highest - lowest) if highest > lowest else 1.0
            ripe = GREEN if ball.effect == Effect.GREEN else YELLOW
            for channel in range(3):
                ball.colour[channel] = GREY[channel] + ripeness * (ripe[channel] - GREY[channel])
        elif world.ticks > recipe.delay:
            diameter = min(max(ball.value + recipe.rate, lowest * SIZE_FACTOR), highest * SIZE_FACTOR)
            if diameter == ball.value or (recipe.rate > 0 and _is_cramped(ball, bodies, parts)):
                continue
            _wake_around(ball, bodies)
            ball.position[1] = max(ball.position[1], FLOOR + diameter / 2)
            ball.value, ball.radius, ball.reach = diameter, diameter / 2, diameter / 2
            for axis in range(3):
                ball.size[axis] = diameter
                ball.inverse_inertia[axis] = 10 * ball.inverse_mass / max(diameter**2, 1e-3)
            bound_ball(ball)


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
