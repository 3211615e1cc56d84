# `eaif run` keeps the `eaif` stages here up to date, and leaves any of your own alone.
stages:
  tune:
    cmd: eaif tune
    always_changed: true
    params:
    - params.yaml: null
    outs:
    - outputs/tune
metrics:
- outputs/tune/metrics.json
plots:
- outputs/tune/history.png
- outputs/tune/importance.png
