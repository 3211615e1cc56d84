# `eaif init --preset smoke`, as its changes.
arena: {side_by_side: 10}
collect: {warm_up_steps: 1000, held_out_steps: 400}
model: {hidden_size: 64}
expected_free_energy:
  dropout_samples: 2
  fit: {interval: 40, samples: 60, updates: 20, final_rounds: 2}
mpc: {horizon: 2}
pretrain: {updates: 60, batch_size: 10}
replay: {capacity: 1000}
accumulate: {steps: 1000}
train_tem:
  updates: 30
  batch_size: 16
  steps_per_update: 20.0
  rounds: 2
  remainder: {batch_size: 16}
mcts: {loops: 1}
tem_mcts: {loops: 4}
train_value: {steps: 600, validate_every: 300, validation_steps: 60}
evaluate: {steps: 300, map_trials: 1}
discrete:
  mdp: {steps: 200}
tune:
  trials: 6
  random_trials: 4
  finalists: 1
  final_seeds: 2
  budget: {pretrain.updates: 30, train_tem.updates: 15}
runtime: {checkpoint_seconds: 0.5}
