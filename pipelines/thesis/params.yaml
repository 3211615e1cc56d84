# `eaif init --preset thesis`, as its changes.
seeds: [0, 1, 2, 3, 4]
arena: {action_repeat: 1}
model: {state_size: 10, likelihood_precision: 1.0, rarity_exponent: 0.0}
expected_free_energy:
  state_information_weight: 1.0
  parameter_information_weight: 1.0
  sample_rollouts: true
  fitted: false
  preference: {kind: image}
mpc: {sample_action: false}
pretrain: {updates: 750000, transition_learning_rate: 0.0001, habit_learning_rate: 0.0001}
replay: {beta: 0.4, anneal_beta: true}
accumulate:
  precision: 1.0
  memory: {threshold: 5.0, decay: 1.0}
train_tem: {updates: 200000, batch_size: 15, sequence_length: 50, learning_rate: 0.0005,
  habit_learning_rate: 0.0001, habit_precision: 1.0}
mcts: {horizon: null}
tem_mcts: {horizon: null}
runtime: {checkpoint_seconds: 300.0}
