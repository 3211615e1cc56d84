# `eaif init --preset thesis`, as its changes.
seeds: [0, 1, 2, 3, 4]
arena: {action_repeat: 1, side_by_side: 50}
model: {state_size: 10, likelihood_precision: 1.0, rarity_exponent: 0.0, columns: false,
  body: false, consequences: false, linear_paths: false, unroll: 1, variance_weighting: 0.0}
expected_free_energy:
  state_information_weight: 1.0
  parameter_information_weight: 1.0
  sight_weight: 1.0
  discount: null
  forbid_reversal: false
  sample_rollouts: true
  fitted: false
  preference: {kind: image}
mpc: {sample_action: false}
pretrain: {optimiser: adam, updates: 750000, batch_size: 50, autoencoder_learning_rate: 0.001,
  transition_learning_rate: 0.0001, habit_learning_rate: 0.0001}
replay: {beta: 0.4, anneal_beta: true}
accumulate:
  steps: 200000
  precision: 1.0
  hold: false
  random_share: 0.0
  memory: {threshold: 5.0, decay: 1.0, shortest: 1, longest: 1000000}
train_tem:
  optimiser: adam
  updates: 200000
  batch_size: 15
  sequence_length: 50
  priority_exponent: 0.0
  learning_rate: 0.0005
  habit_learning_rate: 0.0001
  habit_every: 1
  steps_per_update: 0.0
  remainder: {learned: false}
mcts: {loops: 30, depth: 1, horizon: null, whole_levels: false, commit: null}
tem_mcts: {depth: 3, horizon: null, whole_levels: false, commit: null, jump_decisions: 1,
  repetition_cost: 0.0}
runtime: {checkpoint_seconds: 300.0}
