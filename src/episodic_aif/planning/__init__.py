"""MPC and MCTS over a step function. Axes: N searches, B rows, A actions, L latent size."""
