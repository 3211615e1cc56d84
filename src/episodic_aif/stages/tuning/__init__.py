"""Searching for better settings with Optuna, and checking them on fresh seeds."""
