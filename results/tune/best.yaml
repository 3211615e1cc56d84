# The defaults stand: these are the project's own settings.
accumulate.memory.decay: 0.55
accumulate.memory.threshold: 16.0
replay.alpha: 0.6
replay.beta: 0.0
