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
    - ${package}/memory
    - ${package}/networks
    - ${package}/planning
    - ${package}/seeds.py
    - ${package}/stages/evaluate.py
    - ${package}/stages/own_task.py
    - ${package}/stages/train_value.py
    - ${package}/stages/tuning
    - ${package}/training
    outs:
    - outputs/tune
metrics:
- outputs/tune/metrics.json
plots:
- outputs/tune/history.png
- outputs/tune/importance.png
