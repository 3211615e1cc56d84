# The default study: `tem-mcts` over alpha, beta and the thresholds.
tune: {agent: tem-mcts}
