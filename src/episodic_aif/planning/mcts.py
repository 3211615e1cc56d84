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
    horizon: int | None = Field(None, ge=1)
    """The most steps that a path and its rollout may take together. Null sets no limit."""
    exploration: float = Field(0.1, ge=0)
    """c in eq. 25, the weight of the habit's bonus for rarely tried actions."""
    sharpness: float = Field(4.0, gt=0)
    """Actions in the tree are drawn from softmax(sharpness x U), with values scaled to [0, 1]."""
    steps_carried_out: int | None = Field(None, ge=1)
    """How much of the chosen path the agent follows before it plans again. Null is all of it."""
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
        self.summed_g = np.zeros(edges)  # over visits: mean G per step, from the edge onwards
        self.expand(self.trees, 0, root, np.zeros(len(root), int))

    def value(self, trees: np.ndarray, node: np.ndarray) -> np.ndarray:
        """-G scaled to [0, 1] among siblings, [B, A], so that c means the same in every model."""
        mean_g = self.summed_g[trees, node] / self.visits[trees, node]
        worst = mean_g.max(-1, keepdims=True)
        return (worst - mean_g) / (worst - mean_g.min(-1, keepdims=True) + 1e-12)

    def expand(
        self, trees: np.ndarray, node: int, latent: np.ndarray, level: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Try every action and let the habit carry on. Returns the best G [B] and its steps [B]."""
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
        total = total.reshape(-1, actions)
        self.summed_g[trees, node] = total / steps[:, None]
        return total.min(-1), steps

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

        total, steps = np.zeros(count), np.zeros(count)
        if len(trees := self.trees[level < self.horizon]):
            leaf = (trees, leaf_node[trees], leaf_action[trees])
            self.child[leaf] = new_node
            total[trees], steps[trees] = self.expand(trees, new_node, self.latent[leaf], level[trees])

        # Paths differ in length, so they are compared by G per step.
        for edge in reversed(path):
            trees = edge[0]
            total[trees] += self.step_g[edge]
            steps[trees] += 1
            self.summed_g[edge] += total[trees] / steps[trees]
            self.visits[edge] += 1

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
    longest = min(longest, settings.steps_carried_out or longest)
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
