# `tem-mcts` over alpha, beta and the memory's threshold and decay, in a small study with no final.
agents: {tem-mcts: }
tune: {trials: 8, random_trials: 5, batch: 1, rounds: 1, finalists: 0}
