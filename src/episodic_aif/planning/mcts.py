"""Monte-Carlo tree search with a habit prior (eq. 25), growing N trees at once."""

import numpy as np
from pydantic import Field

from episodic_aif.planning.world import NO_ACTION, Plan, World, branch, sample, softmax
from episodic_aif.settings import Settings

UNEXPANDED = -1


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


class _Forest:
    """N trees of up to K nodes. Statistics belong to edges, so every array is [N, K, A, ...]."""

    def __init__(self, world: World, root: np.ndarray, settings: MCTSSettings, rng: np.random.Generator):
        self.world, self.settings, self.rng = world, settings, rng
        self.horizon = settings.horizon or settings.loops + settings.depth
        self.trees = np.arange(len(root))
        edges = (len(root), settings.loops, world.num_actions)
        self.child = np.full(edges, UNEXPANDED)
        self.latent = np.zeros((*edges, root.shape[1]), root.dtype)  # where the edge leads
        self.step_g = np.zeros(edges)  # G of the edge's own step
        self.habit = np.zeros(edges)  # Q(a|s)
        self.visits = np.ones(edges)  # N(s, a); the expansion is the first
        self.path_g = np.zeros(edges)  # G of the best path known from the edge onwards
        self.path_steps = np.ones(edges)  # and its length: paths differ in it, so they compare per step
        self.expand(self.trees, 0, root, np.zeros(len(root), int))

    def value(self, trees: np.ndarray, node: np.ndarray) -> np.ndarray:
        """-G scaled to [0, 1] among siblings, [B, A], so that c means the same in every model."""
        mean_g = self.path_g[trees, node] / self.path_steps[trees, node]
        worst = mean_g.max(-1, keepdims=True)
        return (worst - mean_g) / (worst - mean_g.min(-1, keepdims=True) + 1e-12)

    def expand(self, trees: np.ndarray, node: int, latent: np.ndarray, level: np.ndarray) -> None:
        """Try every action from latents [B, L], `level` [B] steps down, and let the habit carry on."""
        actions = self.world.num_actions
        self.habit[trees, node] = self.world.habit(latent)
        latent, step_g = self.world.step(*branch(latent, actions))
        self.latent[trees, node] = latent.reshape(len(trees), actions, -1)
        self.step_g[trees, node] = step_g.reshape(-1, actions)

        steps = np.minimum(1 + self.settings.depth, self.horizon - level)
        total, latent = step_g.astype(float), latent.copy()
        for taken in range(1, steps.max()):
            going = (steps > taken).repeat(actions)
            action = sample(self.world.habit(latent[going]), self.rng)
            latent[going], step_g = self.world.step(latent[going], action)
            total[going] += step_g
        self.path_g[trees, node] = total.reshape(-1, actions)
        self.path_steps[trees, node] = steps[:, None]

    def grow(self, new_node: int) -> None:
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
            leaf = (trees, leaf_node[trees], leaf_action[trees])
            self.child[leaf] = new_node
            self.expand(trees, new_node, self.latent[leaf], level[trees])
        for trees, node, action in reversed(path):
            self.back_up(trees, node, action)

    def back_up(self, trees: np.ndarray, node: np.ndarray, action: np.ndarray) -> None:
        """An edge is worth its best continuation. A mean would blame it for actions that are only tried."""
        self.visits[trees, node, action] += 1
        child = self.child[trees, node, action]
        inner = child != UNEXPANDED
        trees, child = trees[inner], child[inner]
        edge, best = (trees, node[inner], action[inner]), (trees, child, self.value(trees, child).argmax(-1))
        self.path_g[edge] = self.step_g[edge] + self.path_g[best]
        self.path_steps[edge] = 1 + self.path_steps[best]

    def most_visited_path(self, longest: int) -> np.ndarray:
        path = np.full((len(self.trees), longest), NO_ACTION)
        trees, node = self.trees, np.zeros(len(self.trees), int)
        for level in range(longest):
            action = (self.visits[trees, node] + 0.5 * self.value(trees, node)).argmax(
                -1
            )  # value breaks ties
            path[trees, level] = action
            child = self.child[trees, node, action]
            trees, node = trees[child != UNEXPANDED], child[child != UNEXPANDED]
            if not len(trees):
                break
        return path


def search(world: World, root: np.ndarray, settings: MCTSSettings, rng: np.random.Generator) -> Plan:
    """Plan a path from each of the latents [N, L]."""
    probabilities = world.habit(root).astype(float)
    longest = min(settings.loops, settings.horizon or settings.loops)
    path = np.full((len(root), longest), NO_ACTION)
    path[:, 0] = probabilities.argmax(-1)

    unsure = ~(settings.habit_shortcut & (probabilities.max(-1) > settings.decision_threshold))
    if unsure.any():
        forest = _Forest(world, root[unsure], settings, rng)
        for node in range(1, settings.loops):
            forest.grow(node)
        path[unsure] = forest.most_visited_path(longest)
        probabilities[unsure] = forest.visits[:, 0] / forest.visits[:, 0].sum(-1, keepdims=True)
    return Plan(path, probabilities)
