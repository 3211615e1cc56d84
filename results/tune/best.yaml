# Trial 5 of 24 won the final. To use it: eaif apply THIS-FILE
accumulate.memory.decay: 0.5017848975469175
accumulate.memory.threshold: 4.117875706778403
replay.alpha: 1.366799842374948
replay.beta: 0.44536110105959714
