# `tem-mcts` learns generated tasks, with no labels, and takes the competition's. docs/navigator.md says what
# `public/` has to hold.
agents: {tem-mcts: }
arena: {arenas: generated, rules: 2019}
model: {state_size: 96}
pretrain: {updates: 7000, autoencoder_learning_rate: 0.003}
replay: {alpha: 0} # priorities favour frames that a coloured wall fills
train_tem:
  updates: 13000
  rounds: 40
  random_share: 0.05
  remainder: {hidden_size: 256, discount: 0.985, other_preferences: 0}
tem_mcts: {loops: 4}
suites:
  competition:
    arenas: public/competition
    rules: 2019
    published: public/published.csv
    published_agents: [Trrrrr, DreamerV3]
    published_labels: {Trrrrr: the winner}
    published_source: Voudouris et al., arXiv:2312.11414
