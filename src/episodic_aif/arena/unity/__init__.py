"""The real Animal-AI player."""
