# `tem-mcts` over alpha, beta and the memory's threshold, in the thesis's world.
# The agent is slower there: a decision of 6 steps goes about as far as one of 4 does today.
arena: {rules: 2020, action_repeat: 6}
pretrain: {updates: 2000}
suites:
  random: {rules: 2020}
tune:
  trials: 24
  budget: {pretrain.updates: 1000, accumulate.steps: 60000, train_tem.updates: 600, evaluate.steps: 30000}
