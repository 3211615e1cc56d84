"""Monte-Carlo tree search with a habit prior (eq. 25), growing N trees at once."""

from typing import Protocol

import numpy as np
from pydantic import Field

from episodic_aif.planning.world import NO_ACTION, Plan, World, beyond, sample, softmax
from episodic_aif.settings import Settings

UNEXPANDED = -1

Edges = tuple[np.ndarray, np.ndarray, np.ndarray]  # the tree, the node and the action of each, int [B]


class MCTSSettings(Settings):
    loops: int = Field(30, ge=1, le=10_000)
    """Rounds of select, expand, roll out and back up. Each adds a node to the tree."""
    depth: int = Field(1, ge=0, le=100)
    """Steps of the habit's rollout beyond a leaf."""
    horizon: int | None = Field(3, ge=1)
    """The most steps that a path and its rollout may take together. Null sets no limit."""
    exploration: float = Field(0.1, ge=0)
    """c in eq. 25, the weight of the habit's bonus for rarely tried actions."""
    sharpness: float = Field(1.0, gt=0)
    """Actions in the tree are drawn from softmax(sharpness x U), with values scaled to [0, 1].
    Higher finds the best path more surely, but an agent that always takes it dithers."""
    habit_shortcut: bool = False
    """Take the habit's best action without a search when it passes the decision threshold."""
    decision_threshold: float = Field(0.8, ge=0, le=1)
    """T_dec, the probability that the habit needs for its shortcut."""
    whole_levels: bool = False
    """The loops first go to as many whole levels of the tree as they cover, each in one batch. The path of
    least G is then chosen, where otherwise it is the most visited."""
    commit: int | None = Field(None, ge=1)
    """Steps of the chosen path that are carried out before it plans again. Null: all of them."""
    trust: float = Field(1.0, ge=0, le=1)
    """Weight of an imagined step against a learned remainder for the same action."""


class HabitualWorld(World, Protocol):
    @property
    def has_remainder(self) -> bool:
        """Without one, a longer path gathers more G, so paths compare by their G per step."""

    def habit(self, latent: np.ndarray) -> np.ndarray:
        """Q(a|s), [B, L] -> [B, A]."""


class _Forest:
    """N trees of up to K nodes. Statistics belong to edges, so every array is [N, K, A, ...]."""

    def __init__(
        self,
        world: HabitualWorld,
        root: np.ndarray,
        settings: MCTSSettings,
        rng: np.random.Generator,
        log_prior: np.ndarray | float = 0,
    ) -> None:
        self.world, self.settings, self.rng = world, settings, rng
        self.horizon = settings.horizon or settings.loops + settings.depth
        self.trees = np.arange(len(root))
        self.size = np.ones(len(root), int)  # nodes in each tree
        edges = (len(root), settings.loops, world.num_actions)
        self.child = np.full(edges, UNEXPANDED)
        self.allowed = np.zeros(edges, bool)
        self.latent = np.empty((*edges, root.shape[1]), root.dtype)  # where the edge leads
        self.step_g = np.zeros(edges)  # G of the edge's own step
        self.discount = np.zeros(edges)  # of what follows that step
        self.learned_g = np.zeros(edges)  # what the remainder expects of the edge and all that follows
        self.habit = np.zeros(edges)  # Q(a|s)
        self.visits = np.ones(edges)  # N(s, a); the expansion is the first
        self.path_g = np.full(edges, np.inf)  # G of the best path known from the edge onwards
        self.path_steps = np.ones(edges)  # and its length
        self.log_prior = np.zeros(edges)  # of the policies that begin with a root's edge
        self.log_prior[:, 0] = log_prior
        self.loops = 1
        if settings.whole_levels:
            self.fill_levels(root)
        else:
            self.look_ahead(self.expand(self.trees, self.size - 1, root), np.zeros(len(root), int))

    def g(self, trees: np.ndarray, node: np.ndarray) -> np.ndarray:
        """What paths are compared by, [B, A]."""
        steps = 1 if self.world.has_remainder else self.path_steps[trees, node]
        return self.path_g[trees, node] / steps - self.log_prior[trees, node]

    def value(self, trees: np.ndarray, node: np.ndarray) -> np.ndarray:
        """-G scaled to [0, 1] among siblings, [B, A], so that c means the same in every model."""
        g = self.g(trees, node)
        worst = g.max(-1, keepdims=True, where=self.allowed[trees, node], initial=-np.inf)
        return (worst - g) / (worst - g.min(-1, keepdims=True) + 1e-12)

    def expand(self, trees: np.ndarray, node: np.ndarray, latent: np.ndarray) -> Edges:
        """Imagine every allowed action from the latents [B, L] of new nodes. Returns their edges."""
        self.allowed[trees, node] = allowed = ~self.world.forbidden(latent)
        if self.settings.trust < 1:
            self.learned_g[trees, node] = self.world.remainder(latent).sum(-1)
        self.habit[trees, node] = self.world.habit(latent)
        row, action = np.nonzero(allowed)
        edges = (trees[row], node[row], action)
        self.latent[edges], terms, self.discount[edges] = self.world.step(latent[row], action)
        self.step_g[edges] = terms.sum(-1)
        return edges

    def add_nodes(self, edges: Edges) -> Edges:
        """Expand the node that each edge leads to. The edges come tree after tree."""
        trees = edges[0]
        self.child[edges] = node = self.size[trees] + np.arange(len(trees)) - np.searchsorted(trees, trees)
        self.size += np.bincount(trees, minlength=len(self.size))
        return self.expand(trees, node, self.latent[edges])

    def look_ahead(self, leaves: Edges, level: np.ndarray) -> None:
        """Value new edges, `level` [N] steps down: the habit carries on, and then the remainder."""
        steps = np.minimum(self.settings.depth, self.horizon - 1 - level[leaves[0]])
        latent, total, weight = self.latent[leaves], np.zeros(len(steps)), np.ones(len(steps))
        for taken in range(steps.max()):
            going = steps > taken
            habit = np.where(self.world.forbidden(latent[going]), 0, self.world.habit(latent[going]) + 1e-12)
            action = sample(habit / habit.sum(-1, keepdims=True), self.rng)
            latent[going], terms, discount = self.world.step(latent[going], action)
            total[going] += weight[going] * terms.sum(-1)
            weight[going] *= discount
        self.settle(leaves, total + weight * beyond(self.world, latent), steps)

    def settle(self, edges: Edges, following_g: np.ndarray, following_steps: np.ndarray) -> None:
        planned, trust = self.step_g[edges] + self.discount[edges] * following_g, self.settings.trust
        self.path_g[edges] = trust * planned + (1 - trust) * self.learned_g[edges]
        self.path_steps[edges] = 1 + following_steps

    def fill_levels(self, root: np.ndarray) -> None:
        levels = [self.expand(self.trees, self.size - 1, root)]
        while len(levels) < self.horizon:
            if self.loops + (wide := self.world.num_actions ** len(levels)) > self.settings.loops:
                break
            levels.append(self.add_nodes(levels[-1]))
            self.loops += wide
        self.look_ahead(levels[-1], np.full(len(root), len(levels) - 1))
        for edges in reversed(levels[:-1]):
            self.back_up(*edges)
        if len(levels) == self.horizon:  # nothing is left to expand
            self.loops = self.settings.loops

    def grow(self) -> None:
        """One loop: walk down each tree, expand the leaf, and back its G up the path."""
        count = len(self.trees)
        trees, node = self.trees, np.zeros(count, int)
        leaf_node, leaf_action, level = (np.zeros(count, int) for _ in range(3))
        path = []
        while len(trees):
            bonus = self.habit[trees, node] / (self.visits[trees, node] + 1)
            upper_bound = self.value(trees, node) + self.settings.exploration * bonus  # U, eq. 25
            action = sample(softmax(self.settings.sharpness * upper_bound), self.rng)
            path.append((trees, node, action))
            leaf_node[trees], leaf_action[trees], level[trees] = node, action, len(path)
            child = self.child[trees, node, action]
            trees, node = trees[child != UNEXPANDED], child[child != UNEXPANDED]

        if len(trees := self.trees[level < self.horizon]):
            self.look_ahead(self.add_nodes((trees, leaf_node[trees], leaf_action[trees])), level)
        for edges in reversed(path):
            self.back_up(*edges)
        self.loops += 1

    def back_up(self, trees: np.ndarray, node: np.ndarray, action: np.ndarray) -> None:
        """An edge is worth its best continuation. A mean would blame it for actions that are only tried."""
        self.visits[trees, node, action] += 1
        child = self.child[trees, node, action]
        inner = child != UNEXPANDED
        trees, child = trees[inner], child[inner]
        best = (trees, child, self.g(trees, child).argmin(-1))
        self.settle((trees, node[inner], action[inner]), self.path_g[best], self.path_steps[best])

    def chosen_path(self, longest: int) -> np.ndarray:
        path = np.full((len(self.trees), longest), NO_ACTION)
        trees, node = self.trees, np.zeros(len(self.trees), int)
        for level in range(longest):
            visits = 0 if self.settings.whole_levels else self.visits[trees, node]
            action = (visits + 0.5 * self.value(trees, node)).argmax(-1)  # value only breaks ties of visits
            path[trees, level] = action
            child = self.child[trees, node, action]
            trees, node = trees[child != UNEXPANDED], child[child != UNEXPANDED]
            if not len(trees):
                break
        return path

    def action_probabilities(self) -> np.ndarray:
        if self.settings.whole_levels:
            return softmax(-self.g(self.trees, np.zeros_like(self.trees)))
        visits = self.visits[:, 0] * self.allowed[:, 0]
        return visits / visits.sum(-1, keepdims=True)


def search(
    world: HabitualWorld,
    root: np.ndarray,
    settings: MCTSSettings,
    rng: np.random.Generator,
    log_prior: np.ndarray | None = None,
) -> Plan:
    """Plan a path from each of the latents [N, L]. A prior over first actions [N, A] is no part of G."""
    probabilities = world.habit(root).astype(float)
    longest = min(filter(None, (settings.loops, settings.horizon, settings.commit)))
    path, g = np.full((len(root), longest), NO_ACTION), np.full(probabilities.shape, np.nan)
    path[:, 0] = probabilities.argmax(-1)

    unsure = ~(settings.habit_shortcut & (probabilities.max(-1) > settings.decision_threshold))
    if unsure.any():
        forest = _Forest(world, root[unsure], settings, rng, 0 if log_prior is None else log_prior[unsure])
        while forest.loops < settings.loops:
            forest.grow()
        path[unsure], g[unsure] = forest.chosen_path(longest), forest.path_g[:, 0]
        probabilities[unsure] = forest.action_probabilities()
    return Plan(path, probabilities, g)
