"""One episode in the navigator's head: feel, perceive, remember, choose a jump, and steer."""

import math

import numpy as np

from episodic_aif.agents.navigator import spheres
from episodic_aif.agents.navigator.body import FRICTION, GRAVITY, RADIUS, STEP, TICK, Body, between
from episodic_aif.agents.navigator.evidence import CELL
from episodic_aif.agents.navigator.free_energy import Jump, choose
from episodic_aif.agents.navigator.frustration import Frustration
from episodic_aif.agents.navigator.jumps import Survey, Wants
from episodic_aif.agents.navigator.memory import Impression, Memory, Moment
from episodic_aif.agents.navigator.perception.sight import RESOLUTION, Sight
from episodic_aif.agents.navigator.settings import MindSettings
from episodic_aif.agents.navigator.steering import ARRIVED, BACKWARD, FORWARD, Course, legs_of, locate, steer
from episodic_aif.arena.rule_sets import Rules

USUAL_TIME_COST = 1 / 250  # until a step's reward has shown it
CRUISING = 0.6  # of its top speed
LONGEST_SHOVE = 70  # steps


class Mind:
    def __init__(self, settings: MindSettings, rules: Rules, preference: np.ndarray) -> None:
        self.settings, self.preference, self._food_restores = settings, preference, rules.health
        self.body, self.memory = Body(rules, RESOLUTION), Memory()
        thrust, drag, _ = self.body.motion
        self._pace = CELL / (CRUISING * STEP * (thrust - FRICTION * GRAVITY * TICK) * drag / (1 - drag))
        self.steps, self.action, self.kept = 0, 0, False
        self.present: Impression
        self.jump: Jump | None = None
        self._frustration = Frustration()
        self._time_cost, self._time_left = math.inf, 1.0
        self._kept_at = self._planned_at = self._leg = self._dark_for = 0

    @property
    def glances(self) -> bool:
        """Whether the next step's frame is perceived."""
        return self.steps % self.settings.glance_every == 0

    @property
    def planned(self) -> bool:
        """Whether the latest step chose a jump."""
        return self._planned_at == self.steps

    def step(self, sight: Sight | None, velocity: np.ndarray, reward: float) -> int:
        body = self.body
        if self.steps:
            body.feel(self.action, velocity)
            self._count_time(reward)
            self.memory.pass_time(body.eye, self._dark_for > 0)
        dark = not sight if self.glances else self._dark_for > 0
        self._dark_for = (self._dark_for + 1) * dark
        if sight:
            body.judge_height(sight)
        if self.settings.memory == "none" and self.glances:
            self.memory = Memory()
        shoving = self._shoving()
        struck = barred = None
        if self.jump and not shoving:
            struck, barred = body.struck, self._frustration.barred(body, self.jump.path[self._leg + 1 :, :2])
        ate = self.steps > 0 and reward > 0.1
        self.present = present = self.memory.read(Moment(body.eye, sight, dark, struck, barred, ate))
        finished = bool(sight) and self._has_looked()
        self.kept, self.steps = self._keeps(present, finished), self.steps + 1
        if self.kept:
            self._keep()
        if not body.free:
            self.action = FORWARD if self.steps % 4 < 2 else BACKWARD
            return self.action
        waited = self.steps - self._planned_at
        urgent = struck or ate or (waited > 2 and present.surprise > self.settings.threshold)
        due = finished or waited >= self.settings.plan_every or (self.kept and (urgent or waited > 5))
        if not self.jump or (due and not (shoving and waited < LONGEST_SHOVE)):
            self.jump = self._plan(None if finished else self.jump)
        self.action = self._steer(self.jump)
        return self.action

    def _keep(self) -> None:
        self.memory.keep(self.present)
        self.kept, self._kept_at = True, self.steps - 1

    def _plan(self, begun: Jump | None) -> Jump:
        path = begun.path if begun else np.zeros((0, 3))
        survey = Survey(self.memory, self.present, self.kept, self._wants, path)
        jump = choose(survey, self._wants, self.settings, begun)
        self._planned_at, self._leg = self.steps, 0
        # A sight that changes its mind has surprised it. Were that forgotten, it would change its mind back.
        swerved = begun and self.present.moment.sight and math.dist(path[-1, :2], jump.path[-1, :2]) > 3
        if swerved and not self.kept and self.settings.memory == "surprise":
            self._keep()
        return jump

    def _count_time(self, reward: float) -> None:
        """The smallest loss in a step is the cost of time, and an episode lasts until that adds up to 1."""
        if reward < 0:
            self._time_cost = min(self._time_cost, -reward) if self.steps > 2 else math.inf
        change = reward if self._food_restores else -self._wants.time_cost
        self._time_left = min(self._time_left + change, 1.0)

    @property
    def _wants(self) -> Wants:
        cost = self._time_cost if self._time_cost < 0.1 else USUAL_TIME_COST
        return Wants(
            self.preference,
            max(cost, 1e-3),
            self._time_left / cost,
            self._pace,
            min(1.0, 2 * 0.985**self._dark_for),
        )

    def _shoving(self) -> bool:
        """What it sees and feels then is no reason to stop."""
        if not (self.jump and self.jump.shove):
            return False
        (start, end), here = self.jump.path[-2:, :2], np.array(self.body.state[:2])
        return (end - here) @ (end - start) > 0.7 * math.dist(start, end)

    def _has_looked(self) -> bool:
        eye, jump = self.body.eye, self.jump
        if jump is None or math.isnan(jump.gaze):
            return False
        there = math.hypot(jump.path[-1, 0] - eye.x, jump.path[-1, 1] - eye.z) < 2 * ARRIVED
        return there and abs(between(eye.yaw, jump.gaze)) < 0.15

    def _keeps(self, present: Impression, finished: bool) -> bool:
        settings, since = self.settings, self.steps - self._kept_at
        if settings.memory == "none":
            return self.glances
        if settings.memory == "even":
            return self.glances and len(self.memory.poses) * settings.interval <= self.steps
        # A look that showed nothing has also belied a prediction: that it would show something.
        surprise = present.surprise + 0.3 * settings.threshold * finished
        return surprise > settings.threshold * max(settings.decay ** (since - 1), 0.1) or not self.steps

    def _steer(self, jump: Jump) -> int:
        body, path, believed, steps_a_unit = self.body, jump.path, self.present.spheres, self._pace / CELL
        if math.isnan(jump.gaze) and not jump.shove and self.present.moment.sight and len(believed.odds):
            coming = spheres.forecast(believed, self.memory.cells, body.eye, steps_a_unit)
            places = spheres.likeliest(coming)[:, [spheres.X, spheres.Z]]  # the present frame refines the aim
            gaps = np.where(
                self.preference[believed.colour] > 0, np.hypot(*(places - path[-1, :2]).T), np.inf
            )
            if gaps.min() < 1 + 0.2 * math.dist(path[-1, :2], body.state[:2]):
                path[-1, :2] = places[gaps.argmin()]
        self._leg = locate(path, self._leg, *body.state[:2])[0]
        legs = legs_of(path, stops=jump.shove or not math.isnan(jump.gaze))
        course = Course(
            path, legs, self._leg, jump.on_ramp, jump.gaze, body.motion, self._wants.time_cost, steps_a_unit
        )
        return steer(body.state, body.height - RADIUS, course, jump.terrain)
