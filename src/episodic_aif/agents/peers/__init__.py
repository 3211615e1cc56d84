"""Stable-Baselines3's PPO and DQN, with `tem-value`'s senses and priors. They need the `peers` extra."""
