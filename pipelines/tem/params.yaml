# `tem-mcts` with the defaults, and without G's two information terms. Seed 0 ships as `tem`.
seeds: [0, 1, 2, 3, 4]
agents:
  tem-mcts:
  no-information:
    like: tem-mcts
    change:
      expected_free_energy.state_information_weight: 0
      expected_free_energy.parameter_information_weight: 0
    suites: [random, exploring]
  follower: {suites: [random, maps]}
  random: {suites: [exploring]}
suites:
  random: {}
  maps: {}
  red: {arenas: random, steps: 10000, prefer: {green: -1, yellow: -1, red: 1}}
  exploring: {arenas: random, steps: 10000, prefer: {green: 0, yellow: 0, red: 0}}
