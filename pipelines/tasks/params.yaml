# `tem-mcts` on other tasks than the random suite.
seeds: [0, 1, 2]
agents:
  walls: {like: tem-mcts, change: {arena.arenas: walls.yaml}, suites: [walls, exploring]}
  walls-circling: {like: walls, change: {tem_mcts.repetition_cost: 0}, suites: [walls]}
  walls-no-information:
    like: walls
    change:
      expected_free_energy: {state_information_weight: 0, parameter_information_weight: 0}
  walls-longer:
    like: walls
    change:
      train_tem: {updates: 3400, rounds: 12, random_share: 0.05}
      train_tem.remainder: {discount: 0.98, other_preferences: 0}
    suites: [walls]
  cartpole: {like: tem-mcts, change: {arena.gymnasium_id: CartPole-v1, evaluate.steps: 50000}}
  follower: {suites: [walls]}
  random: {suites: [exploring-by-chance]}
suites:
  walls: {arenas: walls.yaml, steps: 100000}
  exploring: {arenas: walls.yaml, steps: 10000, prefer: {green: 0, yellow: 0, red: 0}}
  exploring-by-chance: {arenas: walls.yaml, steps: 10000}
