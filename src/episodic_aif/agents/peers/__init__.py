"""Stable-Baselines3's PPO and DQN, with `tem-value`'s senses and priors, to compare it with."""
