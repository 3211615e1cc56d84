# `eaif init --preset memory` with half its updates, in two tests, beside even spacing and recurrent PPO.
seeds: [0, 1, 2]
agents:
  match: {like: tem-mcts, suites: [match, longest, among-24, among-36, among-48, among-64]}
  match-longer: {like: match, change: {train_tem: {updates: 2000, rounds: 12}}, suites: [match]} # the preset
  response:
    like: tem-mcts
    change: {arena.arenas: "span:response,delay=10-300,distractors=64"}
    suites: [response]
  evenly: {like: match, change: {train_tem.context.keeps: evenly}, suites: [match]}
  recurrent-ppo:
    like: recurrent_ppo.py:Player
    train: recurrent_ppo.py:train
    settings: {task: {arenas: "span:match,delay=10-300,distractors=64", action_repeat: 4}}
    suites: [match, longest]
suites:
  match: {arenas: "span:match,delay=10-3000"}
  response: {arenas: "span:response,delay=10-3000"}
  longest: {arenas: "span:match,delay=10000", trials: 24}
  among-24: {arenas: "span:match,delay=1000,distractors=24", trials: 32}
  among-36: {arenas: "span:match,delay=1000,distractors=36", trials: 32}
  among-48: {arenas: "span:match,delay=1000,distractors=48", trials: 32}
  among-64: {arenas: "span:match,delay=1000,distractors=64", trials: 32}
arena: {arenas: "span:match,delay=10-300,distractors=64"}
expected_free_energy: {forbid_reversal: false}
pretrain: {updates: 300}
train_tem:
  updates: 1000
  steps_per_update: 360
  rounds: 6
  random_share: 0.15
  context: {moments: 32}
  remainder: {other_preferences: 0}
tem_mcts: {loops: 1}
