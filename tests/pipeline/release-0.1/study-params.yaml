arena: {resolution: 16, side_by_side: 10}
collect: {warm_up_steps: 200, held_out_steps: 100}
model: {hidden_size: 16}
expected_free_energy:
  dropout_samples: 2
  fit: {interval: 20, samples: 10, updates: 2, final_rounds: 1}
pretrain: {batch_size: 10}
accumulate: {steps: 400, memory: {threshold: 0.0}}
train_tem: {batch_size: 16}
tem_mcts: {loops: 3, depth: 1}
evaluate: {steps: 400}
tune:
  batch: 2
  random_trials: 2
  rounds: 1
  budget: {pretrain.updates: 10, train_tem.updates: 5}
  space: {tem_mcts.sharpness: {low: 1, high: 8}}
