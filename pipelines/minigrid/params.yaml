# `tem-mcts` on an environment of pictures, with the default settings for learning. Rendering it is slow.
agents: {tem-mcts: }
arena: {gymnasium_id: "minigrid:MiniGrid-Empty-Random-6x6-v0"}
evaluate: {steps: 10000}
