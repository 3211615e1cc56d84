# `tem-mcts` on an environment of pictures, with the default settings for learning.
seeds: [0, 1, 2]
agents: {tem-mcts: }
arena: {gymnasium_id: "quick:Empty-Random-6x6-v0"}
evaluate: {steps: 10000}
