"""What an agent keeps of its experience: the gate, episodic memories and prioritised replay."""
