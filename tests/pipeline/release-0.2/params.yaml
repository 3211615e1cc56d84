seeds: [0]
agents:
  online-mpc:
  prb-mpc:
  prb-mcts:
  tem-mcts:
  tem-value:
  random:
  follower:
  navigator: {"suites": ["generated"]}
suites:
  random:
  maps:
  generated: {"trials": 1, "rules": "2019"}
arena:
  resolution: 32
  action_repeat: 4
  side_by_side: 50
  rules: "current"
  player: null
collect:
  warm_up_steps: 40000
  held_out_steps: 8000
  longest_hold: 8
model:
  state_size: 16
  hidden_size: 128
  dropout: 0.1
  likelihood_precision: 4.0
  rarity_exponent: 0.5
  top_down_precision:
    a: 2.0
    b: 0.5
    c: 0.1
    d: 5.0
expected_free_energy:
  extrinsic_weight: 1.0
  state_information_weight: 0.02
  parameter_information_weight: 0.02
  dropout_samples: 4
  sample_rollouts: false
  fitted: true
  preference:
    kind: "colours"
    green: 1.0
    yellow: 1.0
    red: -1.0
    tolerance: 0.07
    focus: 0.15
  fit:
    interval: 100
    samples: 512
    updates: 100
    final_rounds: 16
mpc:
  horizon: 5
  precision: 1.0
  sample_action: true
pretrain:
  updates: 3000
  batch_size: 50
  autoencoder_learning_rate: 0.001
  transition_learning_rate: 0.001
  habit_learning_rate: 0.001
  final_prior_mix: 0.8
replay:
  capacity: 100000
  priority: "transition"
  alpha: 0.6
  beta: 0.0
  anneal_beta: false
accumulate:
  steps: 200000
  precision: 0.2
  memory:
    threshold: 15.0
    decay: 0.7
    floor: 0.0
    rule: null
train_tem:
  updates: 2000
  batch_size: 64
  sequence_length: 6
  learning_rate: 0.002
  habit_learning_rate: 0.001
  habit_precision: 4.0
  action_summary: "dead_reckoning"
  network: null
mcts:
  loops: 30
  depth: 1
  horizon: 3
  exploration: 0.1
  sharpness: 1.0
  habit_shortcut: false
  decision_threshold: 0.8
tem_mcts:
  loops: 15
  depth: 3
  horizon: 3
  exploration: 0.1
  sharpness: 1.0
  habit_shortcut: false
  decision_threshold: 0.8
  jump_decisions: 1
train_value:
  steps: 50000
  task:
    arenas: "random"
    recursive: false
    lenient: false
    rules: null
    actions: "basic"
    gymnasium_id: null
    gymnasium_options: {}
    gymnasium_turns: null
    resolution: 32
    action_repeat: 2
    endless: true
    side_by_side: 10
  validate_every: 2500
  validation_steps: 20000
  model:
    palette_size: 12
    palette_radius: 45.0
    columns: 16
    rows: 1
    colour_channels: 4
    state_size: 24
    hidden_size: 128
    context: "none"
    action_codes: 0
    separate_jump_model: false
  jumps:
    threshold: 60.0
    decay: 0.7
    floor: 0.0
    rule: null
    longest: 8
    fixed_length: null
  search:
    jumps: 1
    trust: 0.3
    forbid_reversal: true
  exploration:
    state_information_weight: 0.0
    parameter_information_weight: 1.0
    fading_steps: 4000
    random_share: 0.1
    other_preferences: 0.5
  mirror: true
  imagine_in_the_dark: true
  discount: 0.96
  trace: 0.8
  priority_exponent: 0.5
  updates_per_step: 0.1
  batch_size: 64
  learning_rate: 0.001
train_ppo:
  steps: 200000
  task:
    arenas: "random"
    recursive: false
    lenient: false
    rules: null
    actions: "basic"
    gymnasium_id: null
    gymnasium_options: {}
    gymnasium_turns: null
    resolution: 32
    action_repeat: 2
    endless: true
    side_by_side: 10
  validate_every: 2500
  validation_steps: 20000
  view: "tallies"
  palette:
    palette_size: 12
    palette_radius: 45.0
    columns: 16
    rows: 1
    colour_channels: 4
  stack: 1
  mirror: true
  forbid_reversal: true
  learning_rate: 0.0005321028166517832
  discount: 0.9232736148433605
  rollout: 20
  minibatches: 2
  epochs: 6
  entropy_weight: 0.0010136855645785782
  trace: 0.9782500145326423
  clip_range: 0.21091543582657515
  greedy: true
train_dqn:
  steps: 200000
  task:
    arenas: "random"
    recursive: false
    lenient: false
    rules: null
    actions: "basic"
    gymnasium_id: null
    gymnasium_options: {}
    gymnasium_turns: null
    resolution: 32
    action_repeat: 2
    endless: true
    side_by_side: 10
  validate_every: 2500
  validation_steps: 20000
  view: "tallies"
  palette:
    palette_size: 12
    palette_radius: 45.0
    columns: 16
    rows: 1
    colour_channels: 4
  stack: 1
  mirror: true
  forbid_reversal: true
  learning_rate: 0.0011
  discount: 0.92
  return_decisions: 5
  gradient_steps: 2
  batch_size: 64
  target_every: 500
  exploration_steps: 4000
  first_decisions: 250
train_navigator:
  updates: 16384
  batch_size: 32
  pixels: 256
  learning_rate: 0.004
  validation_frames: 1024
  network:
    patch_width: 40
    column_width: 160
    column_layers: 4
    pixel_width: 64
train_choice:
  updates: 1300
  side_by_side: 96
  rollout: 64
  epochs: 3
  batch_size: 768
  learning_rate: 0.001
  discount: 0.993
  trace: 0.85
  clip_range: 0.25
  entropy_weight: 0.012
  guidance: 0.007
  information_weight: 1.0
  other_preferences: 0.06
  visits: 0.1
  network:
    way_width: 32
    target_width: 40
    jump_width: 24
    width: 256
replay_perception:
  updates: 7000
  batch_size: 48
  pixels: 256
  learning_rate: 0.002
  validation_frames: 1024
  capacity: 8192
  replays: 3.0
  alpha: 0.0
  beta: 0.5
  clutter: 0.4
navigator:
  threshold: 4.0
  decay: 0.6
  floor: 0.1
  rule: null
  memory: "surprise"
  interval: 6.0
  recall: true
  capacity: 2000
  forgetting: "least-surprising"
  planning: true
  information_weight: 1.0
  precision: 20.0
  temperature: 0.5
evaluate:
  steps: 100000
  map_trials: 10
report:
  resamples: 10000
  confidence: 0.95
  controls: {}
  about: {}
  level: null
discrete:
  seed: 0
  tmaze:
    reward_probability: 0.98
    utility: 3.0
    trials: 32
    context_count: 8.0
    precision_rate: 1.0
    alternating_trials: 4
    forced_loss_trial: 24
  mdp:
    failure_probability: 0.1
    restart_success: 0.4
    restart_cost: 0.5
    relocation_success: 0.95
    relocation_cost: 1.0
    discount: 0.9
    preference_strength: 16.0
    steps: 2000
  gaussian:
    true_mean: 2.0
    true_precision: 2.0
    samples: 20
    prior:
      mean: 0.0
      count: 2.0
      shape: 4.0
      rate: 4.0
tune:
  agent: "tem-mcts"
  suite: null
  trials: 20
  batch: 4
  random_trials: 8
  sampler_seed: 0
  seeds: [1000]
  rounds: 2
  prune: true
  finalists: 2
  final_seeds: 5
  budget:
    pretrain.updates: 1500
    accumulate.steps: 40000
    train_tem.updates: 600
    evaluate.steps: 20000
  fixed: {}
  space:
    replay.alpha: {"low": 0.0, "high": 1.5}
    replay.beta: {"low": 0.0, "high": 1.0}
    accumulate.memory.threshold: {"low": 2.0, "high": 80.0, "log": true}
    accumulate.memory.decay: {"low": 0.4, "high": 1.0}
runtime:
  device: "auto"
  threads: 1
  checkpoint_seconds: 30.0
  experiment: "episodic-aif"
