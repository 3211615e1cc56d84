# `package` is where the source of episodic_aif lies: a stage reruns when its part of it changes.
vars:
- package: ../../src/episodic_aif
stages:
  tune:
    cmd: eaif tune
    params:
    - tune
    - accumulate
    - arena
    - collect
    - evaluate
    - expected_free_energy
    - model
    - mpc
    - pretrain
    - replay
    - tem_mcts
    - train_tem
    deps:
    - ${package}/agents
    - ${package}/arena
    - ${package}/evaluation/play.py
    - ${package}/memory/action_summary.py
    - ${package}/memory/episodic.py
    - ${package}/memory/replay.py
    - ${package}/memory/sum_tree.py
    - ${package}/model
    - ${package}/planning
    - ${package}/seeds.py
    - ${package}/stages/accumulate.py
    - ${package}/stages/collect.py
    - ${package}/stages/evaluate.py
    - ${package}/stages/pretrain.py
    - ${package}/stages/train_tem.py
    - ${package}/stages/tuning
    - ${package}/stages/value_scores.py
    - ${package}/training/accumulation.py
    - ${package}/training/experience.py
    - ${package}/training/fitting.py
    - ${package}/training/learner.py
    - ${package}/training/model_learner.py
    - ${package}/training/modules.py
    - ${package}/training/pretraining.py
    - ${package}/training/subjective.py
    - ${package}/training/trainer.py
    - ${package}/training/value_tasks.py
    outs:
    - outputs/tune
metrics:
- outputs/tune/metrics.json
plots:
- outputs/tune/history.png
- outputs/tune/importance.png
