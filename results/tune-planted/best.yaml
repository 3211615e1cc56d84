# Trial 3 of 8 won the final. To use it: eaif apply THIS-FILE
train_value.learning_rate: 0.0012218746374624354
