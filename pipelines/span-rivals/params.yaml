# One seed of the context's other rivals and other tests, with the settings of ../span.
agents:
  latest:
    like: tem-mcts
    change:
      arena.arenas: "span:match,delay=10-300,distractors=64"
      expected_free_energy.forbid_reversal: false
      pretrain.updates: 300
      train_tem: {updates: 1000, steps_per_update: 360, rounds: 6, random_share: 0.15}
      train_tem.context: {moments: 32, keeps: latest}
      train_tem.remainder.other_preferences: 0
      tem_mcts.loops: 1
    suites: [match]
  change: {like: latest, change: {train_tem.context.keeps: change}}
  attention: # every decision is a memory, and all are kept
    like: latest
    change: {accumulate.memory.longest: 2, train_tem.context.moments: 1000}
  lstm: {like: attention, change: {train_tem.context.reader: lstm}}
  order:
    like: latest
    change: {arena.arenas: "span:order,delay=10-300,distractors=64", train_tem.context.keeps: surprise}
    suites: [order]
  moving: # what it sees as it wanders must stop surprising it, so it learns longer, on longer delays
    like: order
    change:
      arena.arenas: "span:match,delay=10-600,moving"
      pretrain.updates: 1200
      train_tem: {updates: 2800, rounds: 14, context: {moments: 96}}
    suites: [moving]
  t-maze:
    like: order
    change:
      arena.gymnasium_id: "t_maze:TMaze-v0"
      train_tem: {updates: 2000, rounds: 12, random_share: 0.03}
      evaluate.steps: 10143
  t-maze-ppo:
    like: ../span/recurrent_ppo.py:Player
    train: ../span/recurrent_ppo.py:train
    # At its usual step size it found the cue, and then lost it again.
    settings: {task: {gymnasium_id: "t_maze:TMaze-v0"}, discount: 0.99, rollouts: 380, learning_rate: 0.0007}
    change: {arena.gymnasium_id: "t_maze:TMaze-v0", evaluate.steps: 10143} # 483 whole episodes
  with-context: {like: tem-mcts, change: {train_tem.context.moments: 32}, suites: [random]}
suites:
  match: {arenas: "span:match,delay=10-1000"}
  order: {arenas: "span:order,delay=10-1000"}
  moving: {arenas: "span:match,delay=10-1000,moving"}
  random: {}
