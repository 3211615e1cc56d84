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
    - ${package}/networks
    - ${package}/planning
    - ${package}/seeds.py
    - ${package}/stages/accumulate.py
    - ${package}/stages/collect.py
    - ${package}/stages/evaluate.py
    - ${package}/stages/own_task.py
    - ${package}/stages/pretrain.py
    - ${package}/stages/train_tem.py
    - ${package}/stages/tuning
    - ${package}/training/experience.py
    - ${package}/training/learner.py
    - ${package}/training/tasks.py
    - ${package}/training/trainer.py
    outs:
    - outputs/tune
metrics:
- outputs/tune/metrics.json
plots:
- outputs/tune/history.png
- outputs/tune/importance.png
