"""What an agent keeps of its experience: the replay buffer and the episodic bank."""
