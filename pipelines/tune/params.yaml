# `tem-mcts` over alpha, beta and the memory's threshold and decay, with the default study.
agents: {tem-mcts: }
