# Trial 12 of 20. To use it: eaif apply THIS-FILE
accumulate.memory.decay: 0.7776645591570309
accumulate.memory.threshold: 2.6688888404214643
replay.alpha: 1.0238120379200424
replay.beta: 0.952963065128822
tem_mcts.decision_threshold: 0.9366629595979593
tem_mcts.habit_shortcut: true
