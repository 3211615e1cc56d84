# `tem-mcts` with the defaults. Seed 0 ships as `tem`.
seeds: [0, 1, 2, 3, 4]
agents: {tem-mcts: , follower: {suites: [random, maps]}}
suites:
  random: {}
  maps: {}
  red: {arenas: random, steps: 10000, prefer: {green: -1, yellow: -1, red: 1}}
