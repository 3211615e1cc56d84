"""`tem-value`: preferences over outcomes, and planning over episodic jumps."""
