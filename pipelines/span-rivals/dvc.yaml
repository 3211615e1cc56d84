# `eaif run` keeps the `eaif` stages here up to date, and leaves any of your own alone.
stages:
  plan:
    cmd: eaif stage plan
    always_changed: true
    deps:
    - params.yaml
    params:
    - params.yaml: null
    outs:
    - outputs/plan:
        persist: true
  collect:
    cmd: eaif stage collect
    deps:
    - outputs/plan/collect.json
    outs:
    - outputs/collect
  pretrain_online:
    cmd: eaif stage pretrain_online
    deps:
    - outputs/plan/pretrain_online.json
    - outputs/collect
    outs:
    - outputs/pretrain_online
  pretrain_prb:
    cmd: eaif stage pretrain_prb
    deps:
    - outputs/plan/pretrain_prb.json
    - outputs/collect
    outs:
    - outputs/pretrain_prb
  accumulate:
    cmd: eaif stage accumulate
    deps:
    - outputs/plan/accumulate.json
    - outputs/pretrain_prb
    outs:
    - outputs/accumulate
  train_tem:
    cmd: eaif stage train_tem
    deps:
    - outputs/plan/train_tem.json
    - outputs/collect
    - outputs/pretrain_prb
    - outputs/accumulate
    outs:
    - outputs/train_tem
  train_value:
    cmd: eaif stage train_value
    deps:
    - outputs/plan/train_value.json
    outs:
    - outputs/train_value
  train_ppo:
    cmd: eaif stage train_ppo
    deps:
    - outputs/plan/train_ppo.json
    outs:
    - outputs/train_ppo
  train_dqn:
    cmd: eaif stage train_dqn
    deps:
    - outputs/plan/train_dqn.json
    outs:
    - outputs/train_dqn
  train_navigator:
    cmd: eaif stage train_navigator
    deps:
    - outputs/plan/train_navigator.json
    outs:
    - outputs/train_navigator
  train_choice:
    cmd: eaif stage train_choice
    deps:
    - outputs/plan/train_choice.json
    outs:
    - outputs/train_choice
  replay_perception:
    cmd: eaif stage replay_perception
    deps:
    - outputs/plan/replay_perception.json
    - outputs/train_navigator
    - outputs/train_choice
    outs:
    - outputs/replay_perception
  train_own:
    cmd: eaif stage train_own
    deps:
    - outputs/plan/train_own.json
    outs:
    - outputs/train_own
  evaluate:
    cmd: eaif stage evaluate
    deps:
    - outputs/plan/evaluate.json
    - outputs/collect
    - outputs/pretrain_online
    - outputs/pretrain_prb
    - outputs/accumulate
    - outputs/train_tem
    - outputs/train_value
    - outputs/train_ppo
    - outputs/train_dqn
    - outputs/train_navigator
    - outputs/train_choice
    - outputs/replay_perception
    - outputs/train_own
    outs:
    - outputs/evaluate
    - outputs/agents
  report:
    cmd: eaif stage report
    deps:
    - outputs/plan/report.json
    - outputs/collect
    - outputs/pretrain_online
    - outputs/pretrain_prb
    - outputs/accumulate
    - outputs/train_tem
    - outputs/train_value
    - outputs/train_ppo
    - outputs/train_dqn
    - outputs/train_navigator
    - outputs/train_choice
    - outputs/replay_perception
    - outputs/train_own
    - outputs/evaluate
    outs:
    - outputs/report
  discrete:
    cmd: eaif stage discrete
    deps:
    - outputs/plan/discrete.json
    outs:
    - outputs/discrete
metrics:
- outputs/report/metrics.json
- outputs/discrete/metrics.json
plots:
- Cumulative reward:
    x: steps
    y:
      outputs/report/reward_curves.csv:
      - online-mpc
      - prb-mpc
      - prb-mcts
      - tem-mcts
      - tem-value
      - random
      - follower
    y_label: reward
    template: linear
- outputs/report/figures
