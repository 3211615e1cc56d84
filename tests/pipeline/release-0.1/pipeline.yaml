# `package` is where the source of episodic_aif lies: a stage reruns when its part of it changes.
vars:
- package: /opt/venv/lib/python3.11/site-packages/episodic_aif
stages:
  collect:
    cmd: eaif stage collect
    params:
    - seeds
    - arena
    - collect
    deps:
    - ${package}/stages/collect.py
    - ${package}/arena
    - ${package}/seeds.py
    - ${package}/training/experience.py
    outs:
    - outputs/collect
  pretrain_online:
    cmd: eaif stage pretrain_online
    params:
    - seeds
    - arena
    - model
    - expected_free_energy
    - mpc
    - pretrain
    deps:
    - outputs/collect
    - ${package}/stages/pretrain.py
    - ${package}/arena
    - ${package}/seeds.py
    - ${package}/training/experience.py
    - ${package}/model/autoencoder.py
    - ${package}/model/expected_free_energy.py
    - ${package}/model/files.py
    - ${package}/model/gaussian.py
    - ${package}/model/generative.py
    - ${package}/model/habit.py
    - ${package}/model/pictures.py
    - ${package}/model/preference.py
    - ${package}/model/settings.py
    - ${package}/model/transition.py
    - ${package}/planning/world.py
    - ${package}/planning/mpc.py
    - ${package}/agents/imagination.py
    - ${package}/agents/planning_agent.py
    - ${package}/training/learner.py
    - ${package}/training/model_learner.py
    - ${package}/training/modules.py
    - ${package}/training/fitting.py
    - ${package}/training/trainer.py
    - ${package}/training/pretraining.py
    outs:
    - outputs/pretrain_online
  pretrain_prb:
    cmd: eaif stage pretrain_prb
    params:
    - seeds
    - arena
    - model
    - expected_free_energy
    - mpc
    - pretrain
    - replay
    deps:
    - outputs/collect
    - ${package}/stages/pretrain.py
    - ${package}/arena
    - ${package}/seeds.py
    - ${package}/training/experience.py
    - ${package}/model/autoencoder.py
    - ${package}/model/expected_free_energy.py
    - ${package}/model/files.py
    - ${package}/model/gaussian.py
    - ${package}/model/generative.py
    - ${package}/model/habit.py
    - ${package}/model/pictures.py
    - ${package}/model/preference.py
    - ${package}/model/settings.py
    - ${package}/model/transition.py
    - ${package}/planning/world.py
    - ${package}/planning/mpc.py
    - ${package}/agents/imagination.py
    - ${package}/agents/planning_agent.py
    - ${package}/training/learner.py
    - ${package}/training/model_learner.py
    - ${package}/training/modules.py
    - ${package}/training/fitting.py
    - ${package}/training/trainer.py
    - ${package}/training/pretraining.py
    - ${package}/memory/replay.py
    - ${package}/memory/sum_tree.py
    outs:
    - outputs/pretrain_prb
  accumulate:
    cmd: eaif stage accumulate
    params:
    - seeds
    - arena
    - mpc
    - accumulate
    deps:
    - outputs/pretrain_prb
    - ${package}/stages/accumulate.py
    - ${package}/arena
    - ${package}/seeds.py
    - ${package}/training/experience.py
    - ${package}/model/autoencoder.py
    - ${package}/model/expected_free_energy.py
    - ${package}/model/files.py
    - ${package}/model/gaussian.py
    - ${package}/model/generative.py
    - ${package}/model/habit.py
    - ${package}/model/pictures.py
    - ${package}/model/preference.py
    - ${package}/model/settings.py
    - ${package}/model/transition.py
    - ${package}/planning/world.py
    - ${package}/planning/mpc.py
    - ${package}/agents/imagination.py
    - ${package}/agents/planning_agent.py
    - ${package}/memory/episodic.py
    - ${package}/training/accumulation.py
    outs:
    - outputs/accumulate
  train_tem:
    cmd: eaif stage train_tem
    params:
    - seeds
    - arena
    - train_tem
    deps:
    - outputs/collect
    - outputs/pretrain_prb
    - outputs/accumulate
    - ${package}/stages/train_tem.py
    - ${package}/model/autoencoder.py
    - ${package}/model/expected_free_energy.py
    - ${package}/model/files.py
    - ${package}/model/gaussian.py
    - ${package}/model/generative.py
    - ${package}/model/habit.py
    - ${package}/model/pictures.py
    - ${package}/model/preference.py
    - ${package}/model/settings.py
    - ${package}/model/transition.py
    - ${package}/seeds.py
    - ${package}/training/learner.py
    - ${package}/training/model_learner.py
    - ${package}/training/modules.py
    - ${package}/training/fitting.py
    - ${package}/training/trainer.py
    - ${package}/memory/episodic.py
    - ${package}/memory/action_summary.py
    - ${package}/training/subjective.py
    outs:
    - outputs/train_tem
  train_value:
    cmd: eaif stage train_value
    params:
    - seeds
    - arena.player
    - train_value
    deps:
    - ${package}/stages/train_value.py
    - ${package}/arena
    - ${package}/seeds.py
    - ${package}/model/gaussian.py
    - ${package}/model/value_model.py
    - ${package}/model/value_palette.py
    - ${package}/model/value_recurrence.py
    - ${package}/memory/sum_tree.py
    - ${package}/memory/value_jumps.py
    - ${package}/memory/value_stream.py
    - ${package}/planning/world.py
    - ${package}/planning/value_search.py
    - ${package}/agents/value_agent.py
    - ${package}/training/learner.py
    - ${package}/training/modules.py
    - ${package}/training/trainer.py
    - ${package}/training/value_consolidation.py
    - ${package}/training/value_explorer.py
    - ${package}/training/value_learner.py
    - ${package}/training/value_recall.py
    - ${package}/training/value_tasks.py
    outs:
    - outputs/train_value
  evaluate:
    cmd: eaif stage evaluate
    params:
    - seeds
    - arena
    - evaluate
    - mpc
    - mcts
    - tem_mcts
    deps:
    - outputs/pretrain_online
    - outputs/pretrain_prb
    - outputs/train_tem
    - outputs/train_value
    - ${package}/stages/evaluate.py
    - ${package}/arena
    - ${package}/seeds.py
    - ${package}/model
    - ${package}/planning
    - ${package}/agents
    - ${package}/evaluation/play.py
    - ${package}/stages/value_scores.py
    - ${package}/training/value_tasks.py
    outs:
    - outputs/evaluate
    - outputs/agents
  report:
    cmd: eaif stage report
    params:
    - seeds
    - report
    deps:
    - outputs/collect
    - outputs/accumulate
    - outputs/pretrain_online
    - outputs/pretrain_prb
    - outputs/train_tem
    - outputs/train_value
    - outputs/evaluate
    - ${package}/stages/report.py
    - ${package}/model/autoencoder.py
    - ${package}/model/expected_free_energy.py
    - ${package}/model/files.py
    - ${package}/model/gaussian.py
    - ${package}/model/generative.py
    - ${package}/model/habit.py
    - ${package}/model/pictures.py
    - ${package}/model/preference.py
    - ${package}/model/settings.py
    - ${package}/model/transition.py
    - ${package}/arena/palette.py
    - ${package}/seeds.py
    - ${package}/evaluation/report
    - ${package}/evaluation/statistics.py
    outs:
    - outputs/report
  discrete:
    cmd: eaif stage discrete
    params:
    - discrete
    deps:
    - ${package}/stages/discrete.py
    - ${package}/discrete
    - ${package}/evaluation/discrete_examples.py
    - ${package}/evaluation/discrete_figures.py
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
