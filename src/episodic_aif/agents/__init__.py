"""Things that act: a model joined to a planner, and the baselines."""
