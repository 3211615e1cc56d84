# `tem-mcts` plays among pillars with no reward, and is then shown one picture. `make goals` writes layouts/.
seeds: [0, 1, 2]
agents:
  tem-mcts: {suites: [blue, orange, purple]}
  random: {suites: [blue-by-chance]}
arena: {arenas: pillars.yaml}
suites:
  blue: {arenas: layouts/blue.yaml, goal: layouts/blue.png}
  orange: {arenas: layouts/orange.yaml, goal: layouts/orange.png}
  purple: {arenas: layouts/purple.yaml, goal: layouts/purple.png}
  blue-by-chance: {arenas: layouts/blue.yaml}
