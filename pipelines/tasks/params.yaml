# `tem-mcts` on other tasks than the random suite, with the default settings for learning.
seeds: [0, 1, 2]
agents:
  walls: {like: tem-mcts, change: {arena.arenas: walls.yaml}}
  cartpole: {like: tem-mcts, change: {arena.gymnasium_id: CartPole-v1, evaluate.steps: 50000}}
  follower:
suites:
  walls: {arenas: walls.yaml, steps: 100000}
