# `package` is where the source of episodic_aif lies: a stage reruns when its part of it changes.
vars:
- package: ../../src/episodic_aif
stages:
  tune:
    cmd: eaif tune
    params:
    - tune
    - arena
    - arena.player
    - evaluate
    - train_value
    deps:
    - ${package}/agents
    - ${package}/arena
    - ${package}/evaluation/play.py
    - ${package}/memory/sum_tree.py
    - ${package}/memory/value_jumps.py
    - ${package}/memory/value_stream.py
    - ${package}/model
    - ${package}/planning
    - ${package}/seeds.py
    - ${package}/stages/evaluate.py
    - ${package}/stages/train_value.py
    - ${package}/stages/tuning
    - ${package}/stages/value_scores.py
    - ${package}/training/learner.py
    - ${package}/training/modules.py
    - ${package}/training/trainer.py
    - ${package}/training/value_consolidation.py
    - ${package}/training/value_explorer.py
    - ${package}/training/value_learner.py
    - ${package}/training/value_recall.py
    - ${package}/training/value_tasks.py
    outs:
    - outputs/tune
metrics:
- outputs/tune/metrics.json
plots:
- outputs/tune/history.png
- outputs/tune/importance.png
