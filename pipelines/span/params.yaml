# `eaif init --preset memory`, beside the same agent keeping its moments evenly.
agents:
  tem-mcts:
  evenly: {like: tem-mcts, change: {train_tem.context.keeps: evenly}, suites: [span]}
suites:
  span: {arenas: "span:match,delay=10-1000", trials: 100}
  long: {arenas: "span:match,delay=3000-10000", trials: 20}
arena: {arenas: "span:match"}
train_tem: {steps_per_update: 500, context: {moments: 32}, remainder: {other_preferences: 0}}
tem_mcts: {loops: 1}
